"""What surrounds a model still works after the swap: handlers, hooks, mocks and copies.

Each test runs the stock class too, to show that it is how applications use it.
"""

import asyncio
import copy
import functools
import gc
import json
import threading
from unittest import mock

import httpx
import ollama
import openai
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, ToolMessage
from langchain_ollama import ChatOllama, OllamaEmbeddings, OllamaLLM
from llama_index.core import PromptTemplate
from llama_index.core.base.llms.types import DocumentBlock, TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.embeddings.ollama import OllamaEmbedding
from llama_index.llms.ollama import Ollama
from pydantic import BaseModel

from ollama_fix.core import InvalidRequestError, Reply, ToolCall
from ollama_fix.langchain import FixedChatOllama, FixedOllamaEmbeddings, FixedOllamaLLM
from ollama_fix.llamaindex import FixedOllama, FixedOllamaEmbedding
from ollama_fix.ollama import AsyncFixedClient, FixedClient
from ollama_fix.openai_compat import FixedOpenAI
from ollama_fix.testing import ScriptedOllama
from tests.support.scripted import line, reply
from tests.support.tools import OBAN, TOOLS, bare, user

both_chat_models = pytest.mark.parametrize("kind", [ChatOllama, FixedChatOllama])
both_llms = pytest.mark.parametrize("kind", [Ollama, FixedOllama])
CUT = Reply('{"degrees": 11, "sky": "gr', finish_reason="length")
MOCKED = json.loads(line("Mocked.", done=True))


class Forecast(BaseModel):
    degrees: int
    sky: str
    wind: str


@pytest.fixture
def server():
    with ScriptedOllama() as found:
        yield found


def said(body):
    return [message["content"] for message in body["messages"]]


@both_chat_models
@pytest.mark.parametrize("method", ["json_schema", "json_mode"])
def test_cut_output_is_caught_as_a_parsers_error(server, kind, method):
    server.add(CUT, CUT)
    chain = kind(model="m", num_predict=9).with_structured_output(Forecast, method=method)
    with pytest.raises(OutputParserException) as raised:
        chain.invoke("?")
    assert ("gr" in raised.value.llm_output, raised.value.send_to_llm) == (True, False)
    with pytest.raises(OutputParserException):
        asyncio.run(chain.ainvoke("?"))


@both_llms
def test_cut_output_is_caught_as_a_value_error(server, kind):
    server.add(CUT, CUT)
    llm = kind("m", server.url, additional_kwargs={"num_predict": 9})
    with pytest.raises(ValueError, match=r"cut|Invalid JSON"):
        llm.structured_predict(Forecast, PromptTemplate("?"))
    with pytest.raises(ValueError, match=r"cut|Invalid JSON"):
        asyncio.run(llm.astructured_predict(Forecast, PromptTemplate("?")))


def test_no_other_error_is_a_value_error(server):
    with pytest.raises(ollama.ResponseError, match="no reply left") as raised:
        FixedOllama("m").structured_predict(Forecast, PromptTemplate("?"))
    assert not isinstance(raised.value, ValueError)


@both_chat_models
@pytest.mark.parametrize("call", ["invoke", "stream", "ainvoke"])
def test_a_subclass_shapes_the_request(server, kind, call):
    class Redacting(kind):
        def _convert_messages_to_ollama_messages(self, messages):
            converted = super()._convert_messages_to_ollama_messages(messages)
            return [m | {"content": m["content"].replace("SECRET", "***")} for m in converted]

        def _chat_params(self, messages, stop=None, *, tenant, **kwargs):
            params = super()._chat_params(messages, stop, **kwargs)
            del params["options"]["seed"]
            return params | {"model": tenant}

    server.add("Hi.")
    result = getattr(Redacting(model="m", seed=1, top_k=2), call)("a SECRET", tenant="big")
    {"stream": list, "ainvoke": asyncio.run}.get(call, str)(result)
    [body] = server.requests
    assert (body["model"], said(body), body["options"]["top_k"]) == ("big", ["a ***"], 2)
    assert "seed" not in body["options"]


def test_a_shaped_request_is_still_fixed(server):
    class Hooked(FixedChatOllama):
        def _chat_params(self, *args, **kwargs):
            return super()._chat_params(*args, **kwargs)

    server.add(bare(), '{"degrees": 1, "sky": "", "wind": ""}')
    llm = Hooked(model="m")
    message = llm.bind_tools(TOOLS, tool_choice="auto").invoke("?")
    assert [(call["name"], call["args"]) for call in message.tool_calls] == [OBAN]
    assert llm.with_structured_output(Forecast, include_raw=True).invoke("?")["parsed"].degrees == 1


@both_llms
def test_a_subclass_converts_the_messages(server, kind):
    class Redacting(kind):
        def _convert_to_ollama_messages(self, messages):
            return [m | {"content": "***"} for m in super()._convert_to_ollama_messages(messages)]

    server.add("Hi.")
    Redacting("m", server.url).complete("SECRET")
    assert said(server.requests[0]) == ["***"]


def chat_model(kind, **fields):
    return kind(model="m", **fields).invoke("?").text


def llm(kind, **fields):
    return kind("m", context_window=4096, **fields).complete("?").text


def client(kind):
    return kind().chat("m", [user()])["message"]["content"]


def async_client(kind):
    return asyncio.run(kind().chat("m", [user()]))["message"]["content"]


def completion(kind):
    return kind(model="m").invoke("?")


def embedding(kind):
    return kind(model="m").embed_query("?")


def index_embedding(kind):
    return kind("m").get_text_embedding("?")


def answering(method, result):
    return {f"return_value.{method}.return_value": result}


VECTORS = ollama.EmbedResponse(embeddings=[[1.0]])
CHAT_MODELS, LLMS = (chat_model, ChatOllama, FixedChatOllama), (llm, Ollama, FixedOllama)
PATCHES = [
    ("ollama.Client.chat", {"return_value": [MOCKED]}, *CHAT_MODELS),
    ("ollama.Client.chat", {"return_value": [MOCKED], "autospec": True}, *CHAT_MODELS),
    ("ollama.Client._request", {"return_value": [MOCKED]}, *CHAT_MODELS),
    ("langchain_ollama.chat_models.Client", answering("chat", [MOCKED]), *CHAT_MODELS),
    ("langchain_ollama.ChatOllama._create_chat_stream", {"return_value": [MOCKED]}, *CHAT_MODELS),
    ("ollama.Client.chat", {"return_value": MOCKED}, *LLMS),
    ("llama_index.llms.ollama.base.Client", answering("chat", MOCKED), *LLMS),
    ("ollama.Client.chat", {"return_value": MOCKED}, client, ollama.Client, FixedClient),
    (
        "ollama.AsyncClient.chat",
        {"return_value": MOCKED},
        *(async_client, ollama.AsyncClient, AsyncFixedClient),
    ),
    (
        "ollama.Client.generate",
        {"return_value": [{"response": "Mocked.", "done": True}]},
        *(completion, OllamaLLM, FixedOllamaLLM),
    ),
    (
        "langchain_ollama.embeddings.Client",
        answering("embed", VECTORS),
        *(embedding, OllamaEmbeddings, FixedOllamaEmbeddings),
    ),
    (
        "ollama.Client.embed",
        {"return_value": VECTORS},
        *(index_embedding, OllamaEmbedding, FixedOllamaEmbedding),
    ),
]


@pytest.mark.parametrize(
    ("target", "options", "use", "stock", "fixed"),
    PATCHES,
    ids=[f"{patch[0]}-{patch[-1].__name__}" for patch in PATCHES],
)
def test_a_mock_that_we_would_skip_stops_the_call(
    scripted, monkeypatch, target, options, use, stock, fixed
):
    monkeypatch.setenv("OLLAMA_HOST", scripted.url)
    with mock.patch(target, **options):
        assert use(stock) in ("Mocked.", [1.0])
        with pytest.raises(InvalidRequestError, match="ScriptedOllama"):
            use(fixed)
    assert scripted.requests == []


@pytest.mark.parametrize(
    ("target", "use", "fixed"),
    [
        ("langchain_ollama.ChatOllama._generate", chat_model, FixedChatOllama),
        ("llama_index.llms.ollama.Ollama.chat", llm, FixedOllama),
    ],
)
def test_so_does_a_mock_of_the_parents_method(server, target, use, fixed):
    with mock.patch(target), pytest.raises(InvalidRequestError, match="patched"):
        use(fixed)


def test_so_does_a_given_client_with_a_chat_of_its_own(server):
    class Audited(ollama.Client):
        def chat(self, **_):
            return MOCKED

    assert llm(Ollama, client=Audited()) == "Mocked."
    with pytest.raises(InvalidRequestError, match="event_hooks"):
        llm(FixedOllama, client=Audited())


def test_a_client_that_changes_nothing_is_taken(server):
    class Named(ollama.Client):
        name = "ours"

    server.add("One.", "Two.")
    assert [llm(FixedOllama, client=kind()) for kind in (Named, FixedClient)] == ["One.", "Two."]


@pytest.mark.parametrize(("use", "fixed"), [CHAT_MODELS[::2], LLMS[::2], (client, FixedClient)])
def test_a_tracers_wrapper_does_not_stop_the_program(server, monkeypatch, use, fixed):
    stock = ollama.Client.chat
    traced = functools.wraps(stock)(lambda *args, **kwargs: stock(*args, **kwargs))
    monkeypatch.setattr(ollama.Client, "chat", traced)
    server.add("Hi.")
    with pytest.warns(RuntimeWarning, match="does not call the wrapper"):
        assert use(fixed) == "Hi."


@pytest.mark.parametrize("kind", [ChatOllama, FixedChatOllama, Ollama, FixedOllama])
def test_a_client_that_is_assigned_later_is_used(server, scripted, kind):
    server.add("Hi.")
    model = kind(model="m", base_url=scripted.url)
    model._client = ollama.Client(server.url)
    assert (model.invoke if isinstance(model, ChatOllama) else model.complete)("?").text == "Hi."


@both_llms
def test_a_subclass_may_make_the_client(server, scripted, kind):
    class Routed(kind):
        @property
        def client(self):
            return ollama.Client(server.url)

    server.add("Hi.")
    assert llm(Routed, base_url=scripted.url) == "Hi."


@pytest.mark.parametrize(
    "kind", [FixedChatOllama, FixedOllamaLLM, FixedOllamaEmbeddings, FixedOllama, ChatOllama]
)
def test_a_constructor_sends_nothing(scripted, kind):
    kind(model="m", base_url=scripted.url)
    assert scripted.requests == []


def test_the_profile_is_asked_for_when_it_is_read(server):
    reads = (lambda p: p["image_inputs"]), (lambda p: dict(p)["image_inputs"]), json.dumps
    facts = [read(FixedChatOllama(model="m").profile) for read in reads]
    assert facts[:2] == [True, True]
    assert json.loads(facts[2])["max_input_tokens"] > 0


@both_chat_models
def test_a_mock_of_the_chat_route_alone(kind):
    def answer(request):
        is_chat = request.url.path == "/api/chat"
        return httpx.Response(200, json=MOCKED) if is_chat else httpx.Response(404)

    assert chat_model(kind, client_kwargs={"transport": httpx.MockTransport(answer)}) == "Mocked."


def test_the_official_client_keeps_call_ids_both_ways(server):
    server.add(ToolCall(*OBAN, id="call_7"), "Done.", ToolCall(*OBAN, id="call_8"), "Done.")
    message = FixedClient().chat("m", [user()], tools=TOOLS).message
    [call] = message.tool_calls
    assert (call.id, message.model_dump()["tool_calls"][0]["id"]) == ("call_7", "call_7")
    history = [user(), message, {"role": "tool", "content": "High.", "tool_call_id": call.id}]
    FixedClient().chat("m", history, tools=TOOLS)
    _, asked, result = server.requests[1]["messages"]
    assert asked["tool_calls"][0]["id"] == result["tool_call_id"] == "call_7"
    parts = FixedClient().chat("m", [user()], tools=TOOLS, stream=True)
    assert [c.id for part in parts for c in part.message.tool_calls or ()] == ["call_8"]
    assert ollama.Client().chat("m", history).message.content == "Done."


@pytest.mark.parametrize("kind", [openai.OpenAI, FixedOpenAI])
def test_a_copy_outlives_its_original(scripted, kind):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Hello."}}
    scripted.routes["/v1/chat/completions"] = reply(json.dumps({"choices": [choice]}).encode())
    original = kind(base_url=f"{scripted.url}/v1", api_key="unused")
    copied = copy.copy(original)
    del original
    gc.collect()
    answer = copied.chat.completions.with_raw_response.create(model="m", messages=[user()])
    assert json.loads(answer.text)["choices"][0]["message"]["content"] == "Hello."


@pytest.mark.parametrize(
    ("block", "named"),
    [
        ({"type": "file", "base64": "aGk=", "mime_type": "application/zip"}, "application/zip"),
        ({"type": "file", "url": "file:///tides.csv"}, "file:///tides.csv"),
        ({"type": "image", "url": "https://example.com/a.png"}, "https://example.com/a.png"),
        ({"type": "audio", "base64": "aGk=", "mime_type": "audio/wav"}, "audio/wav"),
    ],
)
def test_a_file_in_a_tools_result_becomes_a_note(server, block, named):
    """The blocks are as langchain-mcp-adapters makes them. The stock class fails on most."""
    server.add("Noted.")
    asked = AIMessage("", tool_calls=[{"name": "tides", "args": {}, "id": "c1"}])
    result = ToolMessage([{"type": "text", "text": "Found."}, block], tool_call_id="c1")
    FixedChatOllama(model="m").invoke(["?", asked, result])
    text = said(server.requests[0])[-1]
    assert ("Found." in text, named in text, "aGk=" in text) == (True, True, False)


def test_so_does_a_document_in_llamaindex_but_not_in_a_question(server):
    server.add("Noted.")
    blocks = [TextBlock(text="Found."), DocumentBlock(data=b"hi", title="tides.zip")]
    asked = ChatMessage(role="assistant", blocks=[ToolCallBlock(tool_name="tides")])
    FixedOllama("m").chat([ChatMessage("?"), asked, ChatMessage(role="tool", blocks=blocks)])
    text = said(server.requests[0])[-1]
    assert ("Found." in text, "tides.zip" in text) == (True, True)
    with pytest.raises(InvalidRequestError, match="DocumentBlock"):
        FixedOllama("m").chat([ChatMessage(blocks=blocks)])


class Guard:
    def __init__(self):
        self.lock, self.reports = threading.Lock(), []  # a lock cannot be copied

    def check(self, report):
        self.reports.append(report)


def test_a_cache_does_not_get_past_a_callback(server):
    server.add("Unchecked.", "Checked.")
    cache, guard = InMemoryCache(), Guard()
    variants = {}, {"on_report": guard.check}, {"on_report": guard.check}
    texts = [chat_model(FixedChatOllama, cache=cache, fix=fix) for fix in variants]
    assert (texts, len(guard.reports)) == (["Unchecked.", "Checked.", "Checked."], 1)


@pytest.mark.parametrize("kind", [FixedOllama, FixedOllamaEmbedding])
def test_a_callback_is_stored_by_name_and_not_lost_on_loading(kind):
    stored = kind("m", fix={"on_report": Guard().check}).to_json()
    assert json.loads(stored)["fix"]["on_report"] == "Guard.check"
    with pytest.raises(InvalidRequestError, match="on_report"):
        kind.from_json(stored)
