"""Budgets, levels and loops, where a puppet cannot play the part. These replies are scripted."""

import json

import pytest

from ollama_fix.core import InvalidRequestError
from ollama_fix.core.policy.thinking import WRAP_UP
from tests.support.interfaces import CORE, INTERFACES, Anthropic
from tests.support.scripted import PATIENCE, line, reply, says, stall
from tests.support.tools import TOOLS, hermes, user

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
STEPS = [f" s{n}" for n in range(9000)]


def thinks(tokens, *rest):
    return reply(b"".join(line(message={"thinking": token}) for token in tokens), *rest)


def in_tokens(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


@both_ways
@pytest.mark.parametrize("interface", [*INTERFACES, Anthropic()], ids=repr)
def test_a_budget_hangs_up_and_gets_an_answer(thinker, interface, stream):
    thinker.chats = [thinks(STEPS[:40], stall), says("Noon.")]
    seen = interface.ask(thinker.url, "m", stream=stream, fix={"thinking_budget": 10})
    assert (seen.thinking.split(), seen.content) == ([s.strip() for s in STEPS[:11]], "Noon.")
    assert thinker.sent[1]["prompt"].endswith(f" s10{WRAP_UP}\n</think>\n\n")
    assert thinker.hung_up.wait(PATIENCE)


@pytest.mark.parametrize(
    ("asked", "own_levels", "fix", "tokens"),
    [
        ({"think": "low"}, None, None, 1025),
        ({"think": "Medium"}, [False, True], None, 8193),
        ({"think": "low"}, ["low", "xhigh"], None, 9000),
        ({"think": "high"}, None, None, 9000),
        ({"think": True}, None, None, 9000),
        ({"think": "low"}, None, 50, 51),
        ({"think": "low", "thinking_budget": 2000}, None, 50, 2001),
        ({"thinking_budget": -1}, None, 50, 9000),
    ],
)
def test_which_budget_holds(thinker, asked, own_levels, fix, tokens):
    thinker.show["thinking"] = {"values": own_levels}
    thinker.chats = [thinks(STEPS, line("Noon.", done=True)), says("Noon.")]
    seen = CORE.ask(thinker.url, "m", fix={"thinking_budget": fix}, **asked)
    assert (len(seen.thinking.split()), seen.content) == (tokens, "Noon.")


@pytest.mark.parametrize(
    ("own_levels", "asked", "sent"),
    [
        (["low", "medium", "xhigh"], "xhigh", "xhigh"),
        (["low", "medium", "xhigh"], "max", "xhigh"),
        (["low", "medium", "xhigh"], "deep", "deep"),
        (["low", "medium", "xhigh"], "", None),
        (None, "xhigh", "max"),
        (None, "deep", True),
    ],
)
def test_a_level_reaches_the_model_that_has_it(thinker, own_levels, asked, sent):
    thinker.show["modelfile"] += "\nRENDERER qwen3.8"
    thinker.show["thinking"] = {"values": own_levels}
    CORE.ask(thinker.url, "m", think=asked)
    assert thinker.sent[0].get("think") == sent


@both_ways
def test_thinking_that_follows_the_start_of_an_answer_does_not_cut_it(thinker, stream):
    thoughts = [line(message={"thinking": token}) for token in STEPS[:40]]
    thinker.chats = [reply(line("Well,"), *thoughts, line(" noon.", done=True))]
    seen = CORE.ask(thinker.url, "m", thinking_budget=10, stream=stream)
    assert (seen.content, seen.finish, len(thinker.sent)) == ("Well, noon.", "stop", 1)


def test_a_budget_has_to_be_a_number(thinker):
    with pytest.raises(InvalidRequestError, match="whole number"):
        CORE.ask(thinker.url, "m", thinking_budget="a lot")


@both_ways
def test_an_answer_that_the_limit_cuts_gets_back_what_went_on_thinking(thinker, stream):
    cut = line("\nIt is", done=True, done_reason="length", eval_count=100)
    thinker.chats = [thinks(["\n", *STEPS[:97]], cut), says(" noon.")]
    seen = CORE.ask(thinker.url, "m", max_tokens=100, stream=stream)
    assert (seen.content, seen.finish) == ("It is noon.", "stop")
    assert [body["options"]["num_predict"] for body in thinker.sent] == [100, 98]
    written = thinker.sent[1]["prompt"].partition("<think>")[2]
    assert written == f"\n{seen.thinking}\n</think>\nIt is"  # as it lies in the server's cache


@both_ways
def test_with_an_image_the_model_is_shown_its_thoughts(thinker, stream):
    thinker.show["capabilities"].append("vision")
    thinker.chats = [thinks(STEPS[:40], stall), says("A cat.")]
    asked = [user() | {"images": [b"yo"]}]
    seen = CORE.ask(thinker.url, "m", asked, thinking_budget=10, stream=stream)
    second = thinker.sent[1]
    assert (seen.content, second["think"], len(thinker.sent)) == ("A cat.", False, 2)
    assert second["messages"][1] == {"role": "assistant", "content": seen.thinking}


CHECK = "Let me verify that: 17 times 23 is 17 times 20 plus 17 times 3, so 340 plus 51 is 391. "
WORK = {
    "table": "".join(f"| {n} | {n * n} | even or odd | checked. |\n" for n in range(300)),
    "equal rows": "| unknown | not given. | unknown |\n" * 60,
    "grid": "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n" * 30,
    "list": "".join(f"{n}. Open the door and look at the dial.\n" for n in range(300)),
    "equal items": "- Nothing to report here.\n" * 60,
    "checks": "".join(f"Attempt {n}. {CHECK * 3}" for n in range(12)),
}


@pytest.mark.parametrize("name", WORK)
def test_work_that_looks_like_a_loop_is_left_alone(thinker, name):
    thinker.chats = [thinks(in_tokens(WORK[name]), line("Done.", done=True))]
    seen = CORE.ask(thinker.url, "m")
    assert (seen.thinking, seen.report["attempts"]) == (WORK[name].strip(), 1)


@pytest.mark.parametrize(
    ("passage", "most"),
    [
        (CHECK * 3 + "Hm. ", 5),
        ("等等，让我再检查一下这个结果是否正确。", 40),
        (WORK["checks"][:1500], 4),
    ],
    ids=["english", "chinese", "long"],
)
def test_a_loop_is_noticed_within_a_few_turns(thinker, passage, most):
    thinker.chats = [thinks(in_tokens("First. " + passage * 2 * most), stall), says("391.")]
    seen = CORE.ask(thinker.url, "m")
    assert (seen.content, len(seen.thinking) < most * len(passage)) == ("391.", True)


def after_a_budget(server, answer, *rest):
    """The third reply is for the one-token request that counts the prompt."""
    server.chats = [
        thinks(STEPS[:40], stall),
        reply(*map(line, in_tokens(answer)), *rest),
        says("x"),
    ]


@both_ways
@pytest.mark.parametrize("interface", [*INTERFACES, Anthropic()], ids=repr)
def test_an_answer_that_loops_after_closed_thinking_is_ended(thinker, interface, stream):
    answer = "It is 391. " + CHECK * 60
    after_a_budget(thinker, answer, stall)
    seen = interface.ask(thinker.url, "m", stream=stream, fix={"thinking_budget": 10})
    assert answer.startswith(seen.content)
    assert 1200 <= len(in_tokens(seen.content)) < 1250
    assert "loop_stopped" in seen.kinds
    assert [body["options"]["num_predict"] for body in thinker.sent[2:]] == [1]


@pytest.mark.parametrize("images", [[], [b"yo"]], ids=["raw", "asked-again"])
@pytest.mark.parametrize(
    "passage", ["So it is.\n", "868, ", "and so ", "等等，让我再检查一下。", WORK["checks"][:1500]]
)
def test_such_an_answer_counts_as_cut(thinker, passage, images):
    thinker.show["capabilities"].append("vision")
    after_a_budget(thinker, (passage * 2000)[:7000], stall)
    seen = CORE.ask(thinker.url, "m", [user() | {"images": images}], thinking_budget=10)
    assert (seen.finish, "loop_stopped" in seen.kinds) == ("length", True)


LINES = "I will not talk in class.\n" * 300
MEANT = {
    **{
        name: (text * (9000 // len(text) + 1), {}) for name, text in WORK.items() if len(text) < 3e3
    },
    "table": (WORK["table"], {}),
    "list": (WORK["list"], {}),
    "refrain": ("Row, row, row your boat, gently down the stream!\n" * 60, {}),
    "asked for": (LINES, {"messages": [user("Write 'i will NOT talk in class' 300 times")]}),
    "quoted": (f'"{CHECK[:-2]}."\n' * 90, {"messages": [user(f"90 times: {CHECK}")]}),
    "vector": (f"It is {[0] * 1000}.", {}),
    "copied": ("n/a, " * 2000, {"messages": [user("Copy this: " + "n/a, " * 2000)]}),
    "code": (f"Here is the file.\n```text\n{LINES}```", {}),
    "json": (json.dumps({"notes": ["Nothing to report here."] * 300}), {"format": "json"}),
}


@both_ways
@pytest.mark.parametrize("name", MEANT)
def test_an_answer_that_is_meant_to_repeat_is_left_alone(thinker, name, stream):
    answer, asked = MEANT[name]
    after_a_budget(thinker, answer, line(done=True))
    seen = CORE.ask(thinker.url, "m", thinking_budget=10, stream=stream, **asked)
    assert (seen.content.strip(), seen.finish) == (answer.strip(), "stop")


@both_ways
def test_so_is_a_call_that_repeats(thinker, stream):
    after_a_budget(thinker, hermes(harbour=LINES), line(done=True))
    seen = CORE.ask(thinker.url, "m", tools=TOOLS, thinking_budget=10, stream=stream)
    assert seen.calls == [("tides", {"harbour": LINES})]


def test_so_is_any_answer_after_thinking_that_ended_by_itself(thinker):
    thinker.chats = [thinks(STEPS[:5], *map(line, in_tokens(LINES)), line(done=True))]
    seen = CORE.ask(thinker.url, "m", thinking_budget=10)
    assert (seen.content, seen.finish, len(thinker.sent)) == (LINES, "stop", 1)
