"""What a second try changes. A puppet says the same each time, so these replies are scripted."""

import pytest

from ollama_fix.core import ChatRequest, Client, ThinkingEnd, ThinkingStart
from tests.support.interfaces import CORE, EVERY_DOOR, INTERFACES
from tests.support.scripted import calls_line, line, refuses, reply, says
from tests.support.tools import OBAN, PAY, POUNDS, TOOLS, hermes, user

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])


@pytest.mark.parametrize("interface", INTERFACES, ids=repr)
def test_a_stream_that_has_thought_and_spoken_still_gets_its_call(scripted, interface):
    first = says("<think>Hm.</think>", "On it.", hermes("tide"), " Done.")
    scripted.chats = [first, says("<think>Oops.</think>", "Sorry.", hermes())]
    seen = interface.ask(scripted.url, "m", tools=TOOLS, stream=True)
    assert (seen.thinking, seen.content, seen.calls) == ("Hm.", "On it. Done.", [OBAN])
    _, written, advice = scripted.sent[1]["messages"]
    assert ("On it." in written["content"], "Did you mean 'tides'" in advice["content"]) == (
        True,
        True,
    )


def test_what_a_follow_up_repeats_is_not_released_twice(scripted):
    scripted.chats = [says("On it.", hermes("nope")), says("On", " it", ". Or not?")]
    assert CORE.ask(scripted.url, "m", tools=TOOLS, stream=True).content == "On it. Or not?"


@both_ways
@pytest.mark.parametrize(
    "first", [[], ["\n"], ["<think>Hm.</think>"]], ids=["empty", "blank", "thinking"]
)
def test_a_reply_without_an_answer_is_followed_up_once(scripted, first, stream):
    scripted.chats = [says(*first), says("Noon.")]
    assert CORE.ask(scripted.url, "m", stream=stream).content == "Noon."
    scripted.chats = [says(*first)]
    assert CORE.ask(scripted.url, "m", stream=stream).report["attempts"] == 2


def test_thinking_stays_one_block_over_a_follow_up(scripted):
    scripted.chats = [says("<think>Hm.</think>"), says("<think>So.</think>Noon.")]
    *events, done = Client(scripted.url).stream(ChatRequest("m", [user()]))
    marks = [type(event) for event in events if not hasattr(event, "text")]
    assert (marks, done.reply.thinking) == ([ThinkingStart, ThinkingEnd], "Hm.\n\nSo.")


@pytest.mark.parametrize(
    "keywords",
    [{"stop": "\n"}, {"messages": [user(), {"role": "assistant", "content": "Noon."}]}],
    ids=["stop", "prefill"],
)
def test_a_reply_that_may_be_meant_empty_is_not_followed_up(scripted, keywords):
    scripted.chats = [says()]
    assert CORE.ask(scripted.url, "m", **keywords).report["attempts"] == 1


@both_ways
@pytest.mark.parametrize("interface", EVERY_DOOR, ids=repr)
def test_nothing_is_paid_in_another_currency(scripted, interface, stream):
    scripted.chats = [says(hermes("pay", **POUNDS | {"currency": c})) for c in ("GBP", "USD")]
    seen = interface.ask(scripted.url, "m", [user("Pay Bob 40 GBP.")], tools=[PAY], stream=stream)
    assert (seen.calls, "call_invalid" in seen.kinds) == ([("pay", POUNDS)], True)
    assert not any("format" in body for body in scripted.sent)


def test_a_missing_value_is_never_forced(scripted):
    scripted.chats = [says(hermes(days=3)), says("Which harbour?")]
    seen = CORE.ask(scripted.url, "m", tools=TOOLS)
    assert (seen.content, seen.calls, "format" in scripted.sent[1]) == ("Which harbour?", [], False)


@both_ways
@pytest.mark.parametrize(
    "second",
    [says("<tool_call>{oops"), refuses(500, "template: bad turn")],
    ids=["worse", "refused"],
)
def test_if_the_follow_up_fails_the_call_that_stock_delivers_is_flagged(scripted, second, stream):
    scripted.use_parser("qwen3")
    scripted.chats = [reply(calls_line(("nope", {"a": 1})), line(done=True)), second]
    seen = CORE.ask(scripted.url, "m", tools=TOOLS, stream=stream)
    assert (seen.calls, seen.ids, seen.content) == ([("nope", {"a": 1})], ["server0"], "")
    assert "call_invalid" in seen.kinds


@both_ways
def test_a_model_that_goes_on_from_an_example_is_read_as_one_text(scripted, stream):
    """Asked whole, nothing was released, so the reply starts again."""
    scripted.use_parser("qwen3", "0.24.0")
    example = reply(line("Write `"), calls_line(OBAN), line("` for it."), line(done=True))
    rest = f"{hermes()}` for it."
    scripted.chats = [example, says(rest) if stream else says("Write `", rest)]
    seen = CORE.ask(scripted.url, "m", tools=TOOLS, stream=stream)
    assert (seen.content, seen.calls) == (f"Write `{rest}", [])
    assert scripted.sent[1]["prompt"].endswith("Write `") == stream


def test_a_false_alarm_does_not_cost_a_good_call(scripted):
    scripted.use_parser("gemma4", "0.24.0")
    scripted.chats = [reply(calls_line(OBAN), line(done=True, eval_count=500)), says()]
    assert CORE.ask(scripted.url, "m", tools=TOOLS).calls == [OBAN]


@pytest.mark.parametrize("hidden", ["/api/generate", "the render"])
def test_a_gateway_that_offers_only_plain_chat_still_works(scripted, hidden):
    if hidden == "/api/generate":
        scripted.routes[hidden] = reply(b"404 page not found", status=404)
    else:
        scripted.routes["/api/chat"] = lambda peer: scripted.chats[0](peer)
    scripted.chats = [reply(calls_line(OBAN, done=True))]
    client = Client(scripted.url)
    for _ in range(3):
        scripted.requests.clear()
        assert client.chat(ChatRequest("m", [user()], tools=TOOLS)).tool_calls[0].id == "server0"
    assert scripted.paths == ["/api/chat"]
