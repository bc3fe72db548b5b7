"""Behaviour that the stock classes have, and that a fix could easily break. All is scripted."""

import json
import multiprocessing
import time

import httpx
import pytest
from langchain.agents import create_agent
from langchain_ollama import ChatOllama
from llama_index.core.llms import ChatMessage
from pydantic import BaseModel

from ollama_fix import core
from ollama_fix.core import ChatRequest, Client, Settings, TextDelta
from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.openai_compat import FixedOpenAI
from tests.support.interfaces import CORE
from tests.support.scripted import calls_line, line, refuses, reply, says
from tests.support.tools import OBAN, TOOLS, calls_of, hermes, tool, user, weather_tool

ASKED = ChatRequest("m", [user()], tools=TOOLS)


class Forecast(BaseModel):
    """The weather."""

    degrees: int


@pytest.fixture
def llm(scripted):
    return lambda **options: FixedChatOllama(model="m", base_url=scripted.url, **options)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("used", [False, True], ids=["built", "used"])
def test_a_child_process_has_its_own_connections(scripted, llm, used):
    scripted.chats = [lambda peer: says(str(peer.client_address[1]))(peer)]
    ports = []
    scripted.routes["/api/version"] = lambda peer: (
        ports.append(str(peer.client_address[1])),
        reply(b"{}")(peer),
    )
    model, context = llm(), multiprocessing.get_context("fork")
    ports += [model.invoke("?").text] if used else []
    parents, answers = set(ports), context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(model.invoke("?").text))
    child.start()
    child.join()
    assert (child.exitcode, answers.get() in parents) == (0, False)


def test_frameworks_are_told_the_true_limit(scripted, llm):
    assert llm().profile["max_input_tokens"] == 131072
    assert llm(num_ctx=9000).profile["max_input_tokens"] == 9000
    assert llm(profile={"max_input_tokens": 5}).profile == {"max_input_tokens": 5}
    assert 0.8 < FixedOllama("m", scripted.url).metadata.context_window / 131072 < 1


def test_a_model_that_is_pulled_later_gets_its_limit(scripted, llm):
    scripted.routes["/api/show"] = refuses(404, "model 'm' not found")
    langchain, llamaindex = llm(), FixedOllama("m", scripted.url)
    assert langchain.profile.get("max_input_tokens") is None
    assert llamaindex.metadata.context_window < 5000
    del scripted.routes["/api/show"]
    assert langchain.profile["max_input_tokens"] == 131072
    assert llamaindex.metadata.context_window > 100_000


def test_an_agent_keeps_the_stock_strategy_for_structured_output(scripted, llm):
    scripted.chats = [says(hermes("Forecast", degrees=11))]
    create_agent(llm(), [weather_tool([])], response_format=Forecast).invoke({"messages": ["?"]})
    assert [t["function"]["name"] for t in scripted.sent[0]["tools"]] == ["get_weather", "Forecast"]


@pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])
@pytest.mark.parametrize("schema", [Forecast, Forecast.model_json_schema()], ids=["class", "dict"])
@pytest.mark.parametrize("reason", ["length", "stop"])
def test_include_raw_returns_the_parsing_error(scripted, llm, method, schema, reason):
    text = '{"degrees": 1' if reason == "length" else "No."
    scripted.chats = [reply(line(text), line(done=True, done_reason=reason))]
    chain = llm(num_predict=2).with_structured_output(schema, method=method, include_raw=True)
    result = chain.invoke("?")
    assert (result["raw"].text, result["parsed"]) == (text, None)
    assert isinstance(result["parsing_error"], Exception)
    assert any(part.get("parsing_error") for part in chain.stream("?"))


@pytest.mark.parametrize(
    "message",
    [
        "llama runner process has terminated: exit status 2",
        "llama-server process has terminated: exit status 1: unknown model architecture: 'x'",
        "llama runner process has terminated: signal: killed",
    ],
)
def test_a_failed_load_is_not_called_out_of_memory_and_shrinks_nothing(scripted, message):
    scripted.chats = [refuses(500, message), says("Hi.")]
    client, request = Client(scripted.url), ChatRequest("m", [user("word " * 8000)])
    with pytest.raises(core.ServerError, match="terminated"):
        client.chat(request)
    assert client.chat(request).report.window == scripted.sent[0]["options"]["num_ctx"]


def test_the_servers_ids_are_kept(scripted):
    scripted.use_parser("qwen3")
    scripted.chats = [reply(calls_line(OBAN, OBAN), line(done=True))]
    assert [call.id for call in Client(scripted.url).chat(ASKED).tool_calls] == [
        "server0",
        "server1",
    ]


def test_a_pattern_that_runs_out_of_time_is_not_checked(scripted):
    scripted.use_parser("qwen3")
    call = ("f", {"x": "a" * 80 + "!"})
    scripted.chats = [reply(calls_line(call), line(done=True))]
    tools = [tool("f", x={"type": "string", "pattern": "^(a|aa)+$"})]
    assert calls_of(Client(scripted.url).chat(ChatRequest("m", [user()], tools=tools))) == [call]


def test_none_overrides_the_instance(scripted, llm):
    scripted.show["capabilities"].append("thinking")
    llm(format="json", reasoning=True).invoke("?", format=None, reasoning=None)
    assert not scripted.sent[0].keys() & {"format", "think"}


@pytest.mark.skipif("logprobs" not in ChatOllama.model_fields, reason="this ChatOllama has none")
def test_logprobs_come_with_their_tokens_and_keep_their_attributes(scripted, llm):
    scripted.chats = [reply(line("A", token="A"), line("B", token="B"), line(done=True))]
    chunks = [chunk.response_metadata.get("logprobs") for chunk in llm(logprobs=True).stream("?")]
    assert [[item.token for item in chunk] for chunk in chunks if chunk] == [["A"], ["B"]]
    assert [
        item.token for item in llm(logprobs=True).invoke("?").response_metadata["logprobs"]
    ] == ["A", "B"]


def test_llamaindex_raw_message_keeps_its_attributes(scripted):
    model, asked = FixedOllama("m", scripted.url), [ChatMessage("?")]
    assert model.chat(asked).raw["message"].content == "Hello."
    assert next(model.stream_chat(asked)).raw["message"].content == "Hello."


def test_held_text_is_released_in_the_fragments_that_it_came_in(scripted):
    tokens = ["print(", "'<", "think", ">", "')", "<", "/", "think", ">", "."]
    scripted.chats = [says(*tokens)]
    texts = [e.text for e in Client(scripted.url).stream(ASKED) if isinstance(e, TextDelta)]
    assert "".join(texts) == "".join(tokens)
    assert all(any(text in token for token in tokens) for text in texts)


@pytest.mark.parametrize(("fix", "generations"), [({"retries": 0}, 1), ({"retries": 3}, 4)])
def test_with_options_takes_fix(scripted, monkeypatch, fix, generations):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    scripted.chats = [refuses(503, "server busy")]
    client = FixedOpenAI(base_url=scripted.url).with_options(fix=fix | {"min_ctx": 5000})
    with pytest.raises(core.ServerError):
        client.chat.completions.create(model="m", messages=[user()])
    assert [body["options"]["num_ctx"] for body in scripted.sent] == [5000] * generations


def test_headers_apply_beside_a_users_http_client(scripted):
    own = httpx.Client(headers={"x-own": "1"})
    Client(scripted.url, http_client=own, headers={"x-team": "blue"}).chat(ASKED)
    assert {(h["x-own"], h["x-team"]) for _, h, _ in scripted.requests} == {("1", "blue")}
    with pytest.raises(core.InvalidRequestError, match="verify"):
        Client(scripted.url, http_client=own, verify=False)


def test_settings_may_be_written_as_text():
    given = json.loads('{"strict": "false", "tap": " No", "min_ctx": "8192", "retries": "0"}')
    assert Settings.of(given) == Settings(min_ctx=8192, tap=False, retries=0)
    with pytest.raises(core.InvalidRequestError, match="True or False"):
        Settings.of({"strict": "maybe"})


@pytest.mark.parametrize(
    ("result", "preamble", "call", "runs"),
    [
        ("Done.", "It is set. Here is the call that did it:", OBAN, False),
        ("Done.", "Erledigt:", OBAN, False),
        ("Done.", "", OBAN, True),
        ("Done.", "Let me check again:", OBAN, True),
        ("Error: busy", "Hm.", OBAN, True),
        ('{"state": "pending"}', "Gleich.", OBAN, True),
        ("Done.", "For example, for Wick you can use:", ("tides", {"harbour": "Wick"}), False),
        ("Done.", "Take Wick, for example. Looking:", ("tides", {"harbour": "Wick"}), True),
        ("Done.", "And the other one:", ("tides", {"harbour": "Wick"}), True),
    ],
)
def test_a_leaked_call_that_is_only_talked_about_is_not_run(scripted, result, preamble, call, runs):
    made = {"function": {"name": OBAN[0], "arguments": OBAN[1]}}
    history = [
        user(),
        {"role": "assistant", "tool_calls": [made]},
        {"role": "tool", "content": result},
    ]
    scripted.use_parser("qwen3-coder")
    scripted.chats = [says(preamble, "\n", hermes(call[0], **call[1]))]
    for stream in False, True:
        seen = CORE.ask(scripted.url, "m", history, tools=TOOLS, stream=stream)
        assert (seen.calls, "call_rejected" in seen.kinds) == ([call] * runs, not runs)


def test_images_reach_a_model_that_sees(scripted):
    scripted.show["capabilities"].append("vision")
    parts = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,aGk="}}]
    CORE.ask(scripted.url, "m", [user(parts) | {"images": [b"yo"]}], tools=TOOLS)
    assert scripted.sent[-1]["messages"][0]["images"] == ["eW8=", "aGk="]


def test_a_thinking_tag_that_the_application_asks_for_stays_in_the_answer(scripted):
    answer = "<thinking>Hm.</thinking>Hi."
    scripted.chats = [says(answer)]
    assert CORE.ask(scripted.url, "m", [user("Reason in <thinking> tags.")]).content == answer
    assert CORE.ask(scripted.url, "m").content == "Hi."
