"""Ollama 0.30 and later. These answers are written from its source, not recorded."""

import json

import pytest

from ollama_fix.core import ChatRequest, Client, PromptTooLargeError
from tests.support.interfaces import CORE
from tests.support.scripted import calls_line, line, refuses, reply, says
from tests.support.tools import OBAN, TOOLS, hermes, user

JINJA = "{%- for message in messages %}{{ message.content }}{% endfor %}"


@pytest.fixture
def native(scripted):
    scripted.version, scripted.show["template"] = "0.33.0-rc2", JINJA
    return scripted


@pytest.mark.parametrize("version", ["0.30.0", "0.33.0-rc2", "7.1.0", "0.0.0", "nightly"])
def test_truncate_is_off_and_shift_is_left_alone(scripted, version):
    scripted.version = version
    CORE.ask(scripted.url, "m")
    assert (scripted.sent[0]["truncate"], "shift" in scripted.sent[0]) == (False, False)


def test_the_native_path_gets_no_tap_and_no_late_system_message(native):
    native.chats = [reply(calls_line(OBAN, done=True, eval_count=25))]
    seen = CORE.ask(native.url, "m", [user(), {"role": "system", "content": "S"}], tools=TOOLS)
    assert (seen.calls, "logprobs" in native.sent[0]) == ([OBAN], False)
    assert [message["role"] for message in native.sent[0]["messages"]] == ["user", "user"]


def test_a_refused_tap_is_dropped_and_remembered(scripted):
    error = {"error": {"code": 400, "message": "logprobs is not supported with tools + stream"}}
    scripted.chats = [refuses(400, json.dumps(error)), says("Hi.")]
    client = Client(scripted.url)
    for _ in range(3):
        assert client.chat(ChatRequest("m", [user()], tools=TOOLS)).content == "Hi."
        scripted.running = []
    assert ["logprobs" in body for body in scripted.sent] == [True, False, False, False]


def overflow(tokens, window):
    error = {"type": "exceed_context_size_error", "n_prompt_tokens": tokens, "n_ctx": window}
    return refuses(400, json.dumps({"error": error}))


def test_the_count_in_an_overflow_picks_the_window_at_once(native):
    native.chats = [overflow(70000, 4096), says("Hi.")]
    assert CORE.ask(native.url, "m").report["window"] == 131072
    assert len(native.sent) == 2


@pytest.mark.parametrize(
    "answer",
    [
        overflow(200000, 131072),
        refuses(400, "input length (200000 tokens) exceeds the model's maximum context length"),
        refuses(400, "the prompt is longer than the context length currently available"),
    ],
)
def test_each_wording_of_overflow(native, answer):
    native.chats = [answer]
    with pytest.raises(PromptTooLargeError):
        CORE.ask(native.url, "m")


@pytest.mark.parametrize(
    "message",
    [
        "llama-server reported out-of-memory during startup: cudaMalloc failed",
        "llama-server process has terminated: failed to allocate buffer",
    ],
)
def test_each_wording_of_out_of_memory(native, message):
    native.chats = [refuses(500, message), says("Hi.")]
    assert "window_reduced" in CORE.ask(native.url, "m", [user("word " * 8000)]).kinds


def test_a_shifted_reply_is_asked_again_with_more_room(native):
    shifted = line("Lost.", done=True, prompt_eval_count=3000, eval_count=2000)
    native.chats = [reply(shifted), says("Hi.")]
    seen = CORE.ask(native.url, "m")
    assert (seen.content, seen.report["window"]) == ("Hi.", 16384)


def test_invalid_arguments_are_asked_again_without_an_unload(native):
    message = (
        'llama-server returned invalid tool call arguments for "tides": unexpected end of JSON'
    )
    native.chats = [refuses(500, message), says(hermes())]
    assert CORE.ask(native.url, "m", tools=TOOLS).calls == [OBAN]
    assert native.paths.count("/api/chat") == 2


def test_a_call_inside_an_open_quote_is_withdrawn(native):
    native.chats = [reply(line("Like so:\n```\n"), calls_line(OBAN, done=True))]
    seen = CORE.ask(native.url, "m", tools=TOOLS, stream=True)
    assert (seen.calls, "call_withdrawn" in seen.kinds) == ([], True)


def test_a_call_flushed_at_a_token_limit_is_not_delivered(native):
    last = calls_line(OBAN, ("tides", {"harbour": "Wi"}), done=True, done_reason="length")
    native.chats = [reply(last)]
    assert CORE.ask(native.url, "m", tools=TOOLS, max_tokens=2).calls == [OBAN]


def test_an_mlx_model_is_not_sized(scripted):
    scripted.show["details"] = {"format": "safetensors"}
    scripted.chats = [reply(line("Hi.", done=True, prompt_eval_count=4000, eval_count=2000))]
    seen = CORE.ask(scripted.url, "m", [user("word " * 4000)])
    assert (seen.finish, [body["options"] for body in scripted.sent]) == ("stop", [{}])


@pytest.mark.parametrize("model", ["big:120b-cloud", "big:cloud", "m"])
def test_cloud_models_are_left_alone(scripted, model):
    scripted.show["remote_host"] = "https://ollama.com" * (model == "m")
    CORE.ask(scripted.url, model, [user("word " * 9000)], tools=TOOLS)
    assert scripted.sent[0].keys() == {"model", "messages", "tools", "options", "stream"}
    assert scripted.sent[0]["options"] == {}
