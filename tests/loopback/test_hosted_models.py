"""MLX and cloud models, which cannot run here. These answers are made up from Ollama's source."""

import pytest

from ollama_fix.core import PromptTooLargeError, UnusableReplyError
from tests.support.interfaces import CORE
from tests.support.scripted import line, refuses, reply, says
from tests.support.tools import TOOLS, user

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
ANSWER = {"type": "object", "properties": {"ok": {"const": True}}, "required": ["ok"]}


@pytest.fixture
def mlx(scripted):
    scripted.version, scripted.show["details"] = "0.33.0", {"format": "safetensors"}
    return scripted


@pytest.mark.parametrize("version", ["0.30.0", "7.1.0", "0.0.0", "nightly"])
def test_an_unknown_version_is_taken_for_the_newest(scripted, version):
    scripted.version = version
    CORE.ask(scripted.url, "m")
    assert (scripted.sent[0]["truncate"], "shift" in scripted.sent[0]) == (False, False)


@pytest.mark.parametrize(
    "message",
    [
        "llama-server reported out-of-memory during startup: cudaMalloc failed",
        "llama-server process has terminated: failed to allocate buffer",
        "llama-server process has terminated: vk::Device::allocateMemory: ErrorOutOfDeviceMemory",
    ],
)
def test_each_wording_of_out_of_memory(scripted, message):
    scripted.chats = [refuses(500, message), says("Hi.")]
    assert "window_reduced" in CORE.ask(scripted.url, "m", [user("word " * 8000)]).kinds


def test_an_mlx_model_is_not_sized(mlx):
    mlx.chats = [reply(line("Hi.", done=True, prompt_eval_count=4000, eval_count=2000))]
    seen = CORE.ask(mlx.url, "m", [user("word " * 4000)])
    assert (seen.finish, [body["options"] for body in mlx.sent]) == ("stop", [{}])
    mlx.chats = [refuses(400, "input length (200000 tokens) exceeds the model's maximum")]
    with pytest.raises(PromptTooLargeError):
        CORE.ask(mlx.url, "m")


@both_ways
def test_stop_sequences_hold_on_mlx(mlx, stream):
    mlx.chats = [says("One O", "bs", "erved, Obs", "ervation", ": two")]
    assert CORE.ask(mlx.url, "m", stop="Observation:", stream=stream).content == "One Observed, "


@both_ways
def test_a_fenced_answer_that_meets_the_format_is_unwrapped(mlx, stream):
    mlx.chats = [says("```", "json\n", '{"ok": true}', "\n```")]
    seen = CORE.ask(mlx.url, "m", format=ANSWER, stream=stream)
    assert (seen.content, len(mlx.sent)) == ('{"ok": true}', 1)


@both_ways
def test_where_format_is_ignored_the_model_is_shown_the_schema(mlx, stream):
    mlx.chats = [says("Yes."), says('{"ok": true}')]
    assert CORE.ask(mlx.url, "m", format=ANSWER, stream=stream).content == '{"ok": true}'
    assert '"required": ["ok"]' in mlx.sent[1]["messages"][-1]["content"]


def test_a_call_that_cannot_be_forced_is_not_blamed_on_the_model(mlx):
    with pytest.raises(UnusableReplyError, match="cannot constrain MLX"):
        CORE.ask(mlx.url, "m", tools=TOOLS, tool_choice="required")


@pytest.mark.parametrize("model", ["big:120b-cloud", "big:cloud", "m"])
def test_cloud_models_are_left_alone(scripted, model):
    scripted.show["remote_host"] = "https://ollama.com" * (model == "m")
    CORE.ask(scripted.url, model, [user("word " * 9000)], tools=TOOLS)
    assert scripted.sent[0].keys() == {"model", "messages", "tools", "options", "stream"}
    assert scripted.sent[0]["options"] == {}


def test_gpt_oss_with_a_jinja_template_is_not_taken_for_harmony(scripted):
    scripted.version, scripted.show["details"] = "0.33.0", {"family": "gptoss"}
    scripted.show["template"] = "{% for m in messages %}<|start|>{{ m.content }}<|end|>{% endfor %}"
    call = {"id": "c1", "function": {"name": "tides", "arguments": {}}}
    result = {"role": "tool", "content": "R", "tool_name": "tides", "tool_call_id": "c1"}
    history = [user(), {"role": "assistant", "content": "", "tool_calls": [call]}, result]
    CORE.ask(scripted.url, "m", history, tools=TOOLS)
    assert (scripted.sent[0]["messages"], "raw" in scripted.sent[0]) == (history, False)
