"""Nothing that Ollama takes is refused, or reaches the model worse. The upstream is scripted."""

import base64
import json

import httpx
import openai
import pytest

from lab import mutations
from ollama_fix.core import Client, OllamaFixError
from ollama_fix.gateway import Gateway, route_for
from ollama_fix.openai_compat import FixedOpenAI
from tests.support.interfaces import proxy_to
from tests.support.routes import asker, events
from tests.support.scripted import line, refuses, reply, says
from tests.support.tools import TIDES, TOOLS, bare, user

CHATS = ["/api/chat", "/v1/chat/completions", "/v1/messages", "/v1/responses"]
PNG = "data:image/png;base64,AAAA"


@pytest.fixture
def ask(scripted):
    scripted.use_parser("qwen3.5", "0.40.4")
    scripted.show["capabilities"] += ["thinking", "vision"]
    with asker(scripted) as ask:
        yield ask


def chat(path, *messages, **fields):
    return {"input" if path == "/v1/responses" else "messages": messages or [user()], **fields}


def shouted(value):
    if isinstance(value, list | tuple):
        return [shouted(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key if key in ("harbour", "days") else key.title(): shouted(item)
        for key, item in value.items()
    }


def tides(path):
    function = TIDES["function"]
    if path == "/v1/messages":
        return {"name": function["name"], "input_schema": function["parameters"]}
    return {"type": "function", **function} if path == "/v1/responses" else TIDES


@pytest.mark.parametrize("path", CHATS)
class TestEveryChat:
    def test_keys_match_in_any_case(self, scripted, ask, path):
        body = chat(path, tools=[tides(path)])
        ask(path, **body)
        ask(path, **shouted(body))
        usual, loud = ([sent["messages"], sent["tools"]] for sent in scripted.sent)
        assert (loud, "harbour" in json.dumps(loud)) == (usual, True)

    def test_half_an_emoji_is_replaced(self, scripted, ask, path):
        ask(path, **chat(path, user("🌊 \\ud83c cut \ud83c")))
        assert scripted.sent[0]["messages"] == [user("🌊 \\ud83c cut \ufffd")]

    def test_unknown_fields_are_passed_on_and_null_is_absent(self, scripted, ask, path):
        ask(path, **chat(path, runner="mlx", novelty={"a": 1}, tools=None, template="stray"))
        [sent] = scripted.sent
        assert (sent["runner"], sent["novelty"], "template" in sent) == ("mlx", {"a": 1}, False)

    def test_cached_tokens_are_counted(self, scripted, ask, path):
        scripted.chats = [reply(line("Hi", done=True, prompt_eval_cached_count=7))]
        expected = {
            "/api/chat": '"prompt_eval_cached_count": 7',
            "/v1/messages": '"input_tokens": 3, "output_tokens": 2, "cache_read_input_tokens": 7',
        }
        assert expected.get(path, '"cached_tokens": 7') in json.dumps(ask(path, **chat(path)))


@pytest.mark.parametrize(
    ("path", "fields", "think", "budget"),
    [
        ("/api/chat", {"think": "xhigh"}, "xhigh", None),
        ("/api/chat", {"think": ""}, None, None),
        ("/api/chat", {"thinking_budget": 9}, None, 9),
        ("/v1/chat/completions", {"reasoning_effort": "novel"}, "novel", None),
        ("/v1/chat/completions", {"thinking_token_budget": 9}, None, 9),
        ("/v1/chat/completions", {"thinking_budget_tokens": 9}, None, 9),
        ("/v1/chat/completions", {"reasoning_budget_tokens": -1}, None, -1),
        ("/v1/chat/completions", {"reasoning": {"max_tokens": 9}}, None, 9),
        ("/v1/chat/completions", {"enable_thinking": True, "reasoning_effort": "low"}, "low", None),
        ("/v1/chat/completions", {"chat_template_kwargs": {"enable_thinking": False}}, False, None),
        ("/v1/responses", {"enable_thinking": False, "reasoning": {"effort": "low"}}, False, None),
        ("/v1/messages", {"thinking": {"type": "enabled", "budget_tokens": 9}}, True, 9),
        ("/v1/messages", {"output_config": {"effort": "xhigh"}}, "xhigh", None),
        (
            "/v1/messages",
            {"thinking": {"type": "disabled"}, "output_config": {"effort": "high"}},
            False,
            None,
        ),
    ],
)
def test_each_spelling_of_thinking_is_read(path, fields, think, budget):
    body = {"model": "m"} | chat(path, **fields)
    request = route_for("POST", path).read(body, Gateway(Client().server)).request
    assert (request.think, request.thinking_budget, request.extra) == (think, budget, {})


@pytest.mark.parametrize(
    ("path", "choice"),
    [
        ("/v1/chat/completions", {"type": "allowed_tools", "allowed_tools": {"tools": [TIDES]}}),
        ("/v1/responses", {"type": "allowed_tools", "tools": [{"name": "tides"}]}),
    ],
)
def test_allowed_tools_without_a_mode_force_no_call(scripted, ask, path, choice):
    ask(path, **chat(path, tools=TOOLS, tool_choice=choice))
    assert [len(sent["tools"]) for sent in scripted.sent] == [1]


def test_a_stray_limit_does_not_cut_a_native_reply(scripted, ask):
    ask("/api/chat", messages=[user()], max_tokens=1, stop="e", options={"max_tokens": 1})
    options = scripted.sent[0]["options"]
    assert (options.get("num_predict") != 1, "stop" in options) == (True, False)


def test_a_messages_unknown_field_is_passed_on(scripted, ask):
    ask("/api/chat", messages=[user() | {"videos": ["AAAA"]}])
    assert scripted.sent[0]["messages"][0]["videos"] == ["AAAA"]


def test_half_an_emoji_in_a_past_calls_arguments(scripted, ask):
    call = {"id": "c", "function": {"name": "tides", "arguments": '{"harbour": "\\ud83c"}'}}
    ask("/v1/chat/completions", messages=[user(), {"role": "assistant", "tool_calls": [call]}])
    assert "\ufffd" in json.dumps(scripted.sent[0], ensure_ascii=False)


@pytest.mark.parametrize(
    ("path", "text", "image"),
    [
        ("/v1/chat/completions", "text", {"type": "image_url", "image_url": {"url": PNG}}),
        ("/v1/responses", "input_text", {"type": "input_image", "image_url": PNG}),
        ("/v1/messages", "text", {"type": "image", "source": {"type": "base64", "data": "AAAA"}}),
    ],
)
def test_images_keep_their_place(scripted, ask, path, text, image):
    before, after = ({"type": text, "text": words} for words in ("Before:", "After:"))
    ask(path, **chat(path, user([before, image, after, image])))
    places = [message["content"] or message["images"] for message in scripted.sent[0]["messages"]]
    assert places == ["Before:", ["AAAA"], "After:", ["AAAA"]]


def test_a_result_with_an_image_stays_with_its_call(scripted, ask):
    calls = [{"id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    parts = [{"type": "text", "text": "A"}, {"type": "image_url", "image_url": PNG}]
    results = [
        {"role": "tool", "tool_call_id": "a", "content": parts},
        {"role": "tool", "tool_call_id": "b", "content": "B"},
    ]
    history = [user(), {"role": "assistant", "tool_calls": calls}, *results]
    ask("/v1/chat/completions", messages=history)
    assert [m["tool_name"] for m in scripted.sent[0]["messages"][2:]] == ["a", "a", "b"]


class TestMessages:
    def test_message_start_estimates_the_input(self, ask):
        first, *_ = ask("/v1/messages", messages=[user("lighthouse " * 400)], stream=True)
        assert 500 < first["message"]["usage"]["input_tokens"] < 2000

    def test_tools_that_the_client_runs_are_offered_with_their_schemas(self, scripted, ask):
        scripted.chats = [says(bare("bash", command="ls"))]
        tools = [
            {"type": "bash_20250124", "name": "bash"},
            {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"},
            {"type": "novelty_20280101", "name": "novelty"},
            {"type": "code_execution_20250825", "name": "code_execution"},
        ]
        answer = ask("/v1/messages", messages=[user()], tools=tools)
        offered = [tool["function"] for tool in scripted.sent[0]["tools"]]
        assert [tool["name"] for tool in offered] == [tool["name"] for tool in tools[:3]]
        assert "old_str" in offered[1]["parameters"]["properties"]
        assert answer["content"][0]["input"] == {"command": "ls"}

    @pytest.mark.parametrize(
        ("damage", "shown"), [(0, "High water at noon"), (400, "no text that you can read")]
    )
    def test_a_pdf_becomes_its_text(self, scripted, ask, damage, shown):
        data = base64.b64encode(mutations.pdf("High water at noon")[damage:]).decode()
        source = {"type": "base64", "media_type": "application/pdf", "data": data}
        ask("/v1/messages", messages=[user([{"type": "document", "source": source}])])
        assert shown in scripted.sent[0]["messages"][0]["content"]


class TestHandover:
    """The stock answers here are made up."""

    NOVEL = '{"model": "m",  "input": [{"type": "novelty"}], "stream": %s}'

    def test_the_proxy_sends_the_bytes_untouched_and_reports_it(self, scripted):
        received = []
        stock = reply(lambda peer: received.append(peer.data), b'{"id": "r", "error": null}')
        scripted.routes["/v1/responses"] = stock
        with proxy_to(scripted.url) as url:
            answer = httpx.post(f"{url}/v1/responses", content=self.NOVEL % "false").json()
            metrics = httpx.get(f"{url}/metrics").text
        [finding] = answer["ollama_fix"]["findings"]
        assert (received, answer["id"]) == ([(self.NOVEL % "false").encode()], "r")
        assert (finding["kind"], "'novelty'" in finding["reason"]) == ("passed_through", True)
        assert 'ollama_fix_fixes_total{kind="passed_through"} 1.0' in metrics

    def test_a_stream_has_the_report_where_ours_would(self, scripted):
        stock = [{"type": "response.created"}, {"type": "response.completed", "response": {}}]
        frames = [f"event: {e['type']}\ndata: {json.dumps(e)}\n\n".encode() for e in stock]
        scripted.routes["/v1/responses"] = reply(*frames)
        with proxy_to(scripted.url) as url:
            first, last = events(
                httpx.post(f"{url}/v1/responses", content=self.NOVEL % "true").text
            )
        assert (first, list(last["response"])) == (stock[0], ["ollama_fix"])

    def test_a_body_that_we_cannot_even_decode_may_stream(self, scripted, ask):
        scripted.routes["/v1/completions"] = reply(b'data: {"a": 1}\n\ndata: {"a": 2}\n\n')
        stream = ask.send("/v1/completions", b' {"stream": true} and more')
        assert [chunk["a"] for chunk in stream] == [1, 2]

    def test_the_drop_in_does_the_same(self, scripted):
        chunk = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "novel"}]}
        stock = reply(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())
        scripted.routes["/v1/chat/completions"] = stock
        create = FixedOpenAI(base_url=scripted.url).chat.completions.create
        [last] = create(model="m", messages=[user()], n=2, stream=True)
        assert last.choices[0].delta.content == "Hi"
        assert "`n`" in last.ollama_fix["findings"][0]["reason"]

    def test_ollama_gets_its_turn_when_it_refuses_our_translation(self, scripted, ask):
        scripted.chats = [refuses(400, "top_logprobs must be between 0 and 20")]
        scripted.routes["/v1/responses"] = reply(b'{"id": "r"}')
        assert ask("/v1/responses", input="?")["id"] == "r"

    @pytest.mark.parametrize(
        ("keywords", "name"),
        [
            ({"input": [{"type": "item_reference", "id": "1"}]}, "item_reference"),
            ({"tools": TOOLS, "tool_choice": "absent"}, "not an offered tool"),
            ({"input": [user([{"type": "input_image", "image_url": "https://x/a"}])]}, "base64"),
            ({"tools": [None]}, r"\$.tools\[0\]"),
            ({"model": ["m"]}, r"\$.model"),
        ],
    )
    def test_what_ollama_refuses_too_is_refused_by_name(self, scripted, keywords, name):
        scripted.routes["/v1/responses"] = refuses(400, "invalid")
        with pytest.raises(openai.BadRequestError, match=name):
            FixedOpenAI(base_url=scripted.url).responses.create(
                **{"model": "m", "input": "?"} | keywords
            )

    def test_a_sick_server_is_not_blamed_on_the_request(self, scripted):
        scripted.routes["/v1/responses"] = refuses(503, "server busy")
        with pytest.raises(openai.InternalServerError, match="busy"):
            FixedOpenAI(base_url=scripted.url).responses.create(model="m", input=[3])


@pytest.mark.parametrize("path", mutations.SEEDS)
def test_no_malformed_request_gives_a_500(scripted, ask, path):
    vectors = b'{"embeddings": [[1.0]], "embedding": [1.0]}'
    scripted.routes |= dict.fromkeys(["/api/embed", "/api/embeddings"], reply(vectors))
    scripted.chats, statuses = [reply(line("Hi", done=True))], set()
    for body in mutations.mutants(path, "m", count=40):
        try:
            ask.send(path, body)
            statuses.add(200)
        except OllamaFixError as error:
            assert error.status < 500 or "embed" in str(error), body  # one vector for any input
    assert statuses == {200}
