"""The window on real servers. A puppet counts each byte as a token, so estimates start 4x low."""

import pytest

from lab import puppet
from ollama_fix.core import SHARED_STORE, ChatRequest, Client, PromptTooLargeError
from tests.support.interfaces import CORE, INTERFACES, LIBRARIES
from tests.support.stage import on_both
from tests.support.tools import tool, user

NOTED = {"role": "assistant", "content": "Noted."}
SYSTEM = {"role": "system", "content": "Be brief."}
VERSIONS = [
    pytest.param(version, marks=pytest.mark.ollama(version))
    for version in ("0.5.12", "0.9.6", "0.12.11", "0.24.0", "0.40.4")
]


def long(characters):
    return user(("lighthouses " * characters)[:characters])


def tokens_read(stage, model, messages, **keywords):
    with Client(stage.url, settings=keywords.pop("fix", None)) as client:
        return client.chat(ChatRequest(model, messages, **keywords)).input_tokens


def windows(stage):
    return list(dict.fromkeys(body["options"].get("num_ctx") for body in stage.sent))


def test_a_short_chat_keeps_the_servers_default(stage):
    model = stage.puppet()
    for _ in range(2):
        assert CORE.ask(stage.url, model).report == {"findings": [], "window": 4096, "attempts": 1}
    assert stage.window(model) == 4096


@pytest.mark.parametrize("stream", [False, True])
def test_an_overflow_grows_the_window(stage, stream):
    model = stage.puppet()
    for interface in stage.takes(INTERFACES[stream::2]):
        seen = interface.ask(stage.url, model, [long(6000), NOTED, user()], stream=stream)
        assert (seen.content, seen.report["window"]) == ("Hello.", 16384)
        assert seen.kinds == {"window_grown"}


@pytest.mark.parametrize("version", VERSIONS)
def test_a_growing_chat_is_never_cut_and_seldom_reloads(stage, version):
    model, messages = stage.puppet("Noted."), []
    for turn in range(1, 7):
        messages.append(long(1500))
        assert tokens_read(stage, model, messages) > turn * 1500
        messages.append(NOTED)
    assert set(windows(stage)) <= {None, 4096, 16384}


@pytest.mark.parametrize("version", VERSIONS[:2])
@pytest.mark.parametrize(
    "messages",
    [[long(6000), NOTED, user()], [long(6000)], [SYSTEM | {"content": "x" * 3000}, long(3000)]],
    ids=["old-message", "question", "system"],
)
def test_old_servers_cuts_are_detected(stage, version, messages):
    assert tokens_read(stage, stage.puppet(), messages) > 6000


@pytest.mark.parametrize("version", VERSIONS[1::2])
def test_an_explicit_window_is_kept_and_overflow_is_an_error(stage, version):
    model = stage.puppet()
    with pytest.raises(PromptTooLargeError, match=r"> 2048 maximum.* set by num_ctx"):
        CORE.ask(stage.url, model, [long(3000), NOTED, user()], num_ctx=2048)
    assert windows(stage) == [2048]


def test_tools_alone_can_need_a_larger_window(stage):
    tools = [tool(f"tool_{n}", **dict.fromkeys("abcdef", "string")) for n in range(20)]
    assert tokens_read(stage, stage.puppet(), [user()], tools=tools) > 4096


def test_the_models_maximum_gives_a_named_error_everywhere(stage):
    model = stage.puppet(context_length=4096)
    for interface in stage.takes(LIBRARIES):
        with pytest.raises(PromptTooLargeError, match="that it was trained for") as raised:
            interface.ask(stage.url, model, [long(6000)], stream=True)
        assert not isinstance(raised.value, ValueError | TypeError)


def test_a_hopeless_prompt_loads_nothing(stage):
    with pytest.raises(PromptTooLargeError):
        CORE.ask(stage.url, stage.puppet(context_length=4096), [long(600_000)])
    assert stage.sent == []


def test_minimum_and_maximum(stage):
    model = stage.puppet()
    assert CORE.ask(stage.url, model, fix={"min_ctx": 10000}).report["window"] == 10000
    with pytest.raises(PromptTooLargeError, match="set by max_ctx"):
        CORE.ask(stage.url, model, [long(6000)], fix={"max_ctx": 5000})


def test_a_modelfiles_window_is_not_shrunk(stage):
    model = stage.puppet(modelfile={"parameters": {"num_ctx": 20000}})
    for message in user(), long(9000):
        assert CORE.ask(stage.url, model, [message]).report["window"] == 20000


@pytest.mark.ollama(OLLAMA_CONTEXT_LENGTH="24000")
@pytest.mark.parametrize("first", [user(), long(9000)], ids=["small", "large"])
def test_the_servers_default_is_not_shrunk(stage, first):
    model = stage.puppet()
    for message in first, long(9000), user():
        CORE.ask(stage.url, model, [message])
        assert stage.window(model) == 24000


def test_a_loaded_window_is_kept_by_other_processes_and_names_until_it_unloads(stage):
    model, twin = stage.puppet(), stage.puppet()
    stage.post("/api/generate", model=model, options={"num_ctx": 12000})
    for name in model, twin, model.upper() + ":latest":
        SHARED_STORE.clear()
        assert CORE.ask(stage.url, name).report["window"] == 12000
    stage.unload(model)
    SHARED_STORE.clear()
    assert CORE.ask(stage.url, model).report["window"] == 4096


@on_both
def test_a_limit_on_the_reply_is_no_need(stage, version):
    model = stage.puppet(chat_template=puppet.template(thinking=True), context_length=131072)
    assert CORE.ask(stage.url, model, [user("Hi")], max_tokens=128000).report["window"] == 4096
    assert stage.window(model) == 4096


@on_both
def test_a_thinking_model_is_shared_with_a_stock_client(stage, version):
    model = stage.puppet("<think>Hm.</think>Hi.", chat_template=puppet.template(thinking=True))
    client = Client(stage.url)
    for _ in range(5):
        stage.post("/api/chat", model=model, messages=[user("Stock")], stream=False)
        assert client.chat(ChatRequest(model, [user()])).report.loads == 0
    assert {body.get("options", {}).get("num_ctx") for body in stage.sent} == {None}


@on_both
def test_a_warm_request_makes_no_probe(stage, version):
    client, request = Client(stage.url), ChatRequest(stage.puppet(), [user()])
    for _ in range(2):
        stage.requests.clear()
        client.chat(request)
    assert stage.paths == ["/api/chat"]


class TestAReplyThatRunsIntoTheWindow:
    SAYS = " ".join(f"word{n}" for n in range(30))
    QUESTION = (long(4050),)

    @pytest.mark.parametrize("version", VERSIONS[1::2])
    def test_whole_is_finished(self, stage, version):
        seen = CORE.ask(stage.url, stage.puppet(self.SAYS), self.QUESTION)
        assert (seen.content, seen.finish) == (self.SAYS, "stop")

    @on_both
    @pytest.mark.parametrize("stream", [False, True])
    def test_it_goes_on_in_a_larger_window(self, stage, version, stream):
        says = " ".join(f"w{n}" for n in range(1500))
        model = stage.puppet(says)
        CORE.ask(stage.url, model, [long(1500)], max_tokens=1)  # this teaches the token count
        seen = CORE.ask(stage.url, model, [long(3000)], stream=stream, max_tokens=128000)
        assert (seen.content, seen.finish, seen.report["attempts"]) == (says, "stop", 2)
        assert "w0 w1 w2" in stage.render()

    @on_both
    def test_a_loop_ends_in_its_first_window_and_teaches_nothing(self, stage, version):
        model = stage.puppet("Round and round it goes. ", loop=8)
        seen = CORE.ask(stage.url, model, [long(2500)])
        assert (seen.finish, len(stage.sent)) == ("length", 1)
        assert CORE.ask(stage.url, model, [user("Hi")], max_tokens=5).report["window"] == 4096

    def test_the_users_own_limit_is_something_else(self, stage):
        seen = CORE.ask(stage.url, stage.puppet(self.SAYS), max_tokens=5)
        assert (seen.finish, seen.kinds, len(stage.sent)) == ("length", set(), 1)


def test_dropping_old_turns_keeps_system_question_and_pairs(stage):
    def step(n):
        call = {"id": f"c{n}", "function": {"name": "read", "arguments": {}}}
        result = {"role": "tool", "tool_call_id": f"c{n}", "content": str(n) * 1200}
        return [{"role": "assistant", "content": "", "tool_calls": [call]}, result]

    messages = [SYSTEM, long(900), NOTED, user("Now?"), *(m for n in range(5) for m in step(n))]
    model = stage.puppet(context_length=4096)
    seen = CORE.ask(stage.url, model, messages, fix={"on_overflow": "drop_oldest"})
    kept = stage.sent[-1]["messages"]
    assert kept[:2] == [SYSTEM, user("Now?")]
    assert [m["role"] for m in kept[2:]] == ["assistant", "tool"] * (len(kept) // 2 - 1)
    assert kept[-1]["tool_call_id"] == "c4"
    [finding] = seen.report["findings"]
    assert finding["positions"] == [1, 2, *range(4, len(messages) - len(kept) + 2)]
