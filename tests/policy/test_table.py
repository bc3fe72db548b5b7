"""The table in docs/architecture.md, row by row. The replies are made up."""

import pytest

from ollama_fix.core import OutputCutError, UnusableReplyError
from ollama_fix.core.policy.outcomes import End
from ollama_fix.core.policy.replacing import RULES
from ollama_fix.core.policy.steps import Move, Need
from ollama_fix.core.reply.reading import Doubt
from tests.support.playing import Says, play
from tests.support.tools import OBAN, PAY, POUNDS, TOOLS, bare, hermes, tool

ASK, CORRECT, FORCE, CONSTRAIN, NUDGE, LOOK, GO_ON, START_OVER, CLOSE = Move
NO_RAW = {"lacks": (Need.RAW_REPLY, Need.RAW_ANSWER)}
FAILS = Says(end=End.FAILURE)
WICK = ("tides", {"harbour": "Wick"})
BAD, BAD_CALL = hermes(harbour="Oban", days="two"), ("tides", {"harbour": "Oban", "days": "two"})
GOOD, GOOD_CALL = hermes(harbour="Oban", days=2), ("tides", {"harbour": "Oban", "days": 2})
LARGE = 12345678901234567891
SCHEMA = {"type": "object", "required": ["a"]}
LIMITED = {"options": {"num_predict": 64}}
THINKING = "<think>Let me see, and see"

# The replies and the request; then the later moves, the answer and the calls.
TABLE = {
    "prose": (["Hi."], {}, [], "Hi.", []),
    "a call": ([hermes()], {}, [], "", [OBAN]),
    "corrected": ([BAD, f"Sorry.{GOOD}"], {}, [CORRECT], "", [GOOD_CALL]),
    "wrong again": ([BAD, hermes(harbour="Oban", days="2 or 3")], {}, [CORRECT], "", [BAD_CALL]),
    "a valid value changed": ([BAD, hermes(harbour="Wick", days=2)], {}, [CORRECT], "", [BAD_CALL]),
    "another tool": ([BAD, hermes("drop_table", table="x")], {}, [CORRECT], "", [BAD_CALL]),
    "an empty follow-up": ([BAD, ""], {}, [CORRECT], "", [BAD_CALL]),
    "a cut follow-up": ([BAD, Says(GOOD, End.LIMIT)], {}, [CORRECT], "", [BAD_CALL]),
    "a failed follow-up": ([BAD, FAILS], {}, [CORRECT], "", [BAD_CALL]),
    "a question": ([BAD, "How many days?"], {}, [CORRECT], "How many days?", []),
    "a claim": ([BAD, "I have done it."], {}, [CORRECT], "", [BAD_CALL]),
    "a good call is kept": ([hermes(**WICK[1]) + BAD, GOOD], {}, [CORRECT], "", [WICK, GOOD_CALL]),
    "even from a question": ([hermes() + BAD, "Which?"], {}, [CORRECT], "", [OBAN, BAD_CALL]),
    "no call is added": ([BAD, GOOD + hermes(**WICK[1])], {}, [CORRECT], "", [GOOD_CALL]),
    "an unknown tool": ([f"On it.{hermes('nope')}", hermes()], {}, [CORRECT], "On it.", [OBAN]),
    "forced": (["No.", bare()], {"tool_choice": "required"}, [FORCE], "", [OBAN]),
    "constrained": (["Yes.", '{"a": 1}'], {"format": SCHEMA}, [CONSTRAIN], '{"a": 1}', []),
    "nudged": (["", "Noon."], {}, [NUDGE], "Noon.", []),
    "nudged once": ([""], {}, [NUDGE], "", []),
    "swallowed": ([Says("", doubt=Doubt.SWALLOWED), hermes()], {}, [LOOK], "", [OBAN]),
    "another sample": (
        [Says(hermes(), doubt=Doubt.SWALLOWED), hermes(**WICK[1])],
        {},
        [LOOK],
        "",
        [OBAN],
    ),
    "an example after all": (
        [Says(hermes(), doubt=Doubt.QUOTED), f"`{hermes()}`"],
        {},
        [LOOK],
        f"`{hermes()}`",
        [],
    ),
    "rounded": (
        [
            Says(hermes(harbour="Oban", days=int(float(LARGE))), doubt=Doubt.ROUNDED),
            hermes(harbour="Oban", days=LARGE),
        ],
        {},
        [LOOK],
        "",
        [("tides", {"harbour": "Oban", "days": LARGE})],
    ),
    "the window": ([Says("One,", End.WINDOW), " two."], {}, [GO_ON], "One, two.", []),
    "the largest window": ([Says("One,", End.WINDOW)], {"lacks": [Need.ROOM]}, [], "One,", []),
    "going on fails": ([Says("One,", End.WINDOW), FAILS], {}, [GO_ON], "One,", []),
    "the caller's limit": ([Says("One,", End.LIMIT)], LIMITED, [], "One,", []),
    "a budget": ([Says(THINKING, End.BUDGET), "Noon."], {}, [CLOSE], "Noon.", []),
    "a loop": ([Says(THINKING, End.LOOP), hermes()], {}, [CLOSE], "", [OBAN]),
    "without raw text": ([Says(THINKING, End.LOOP), "Noon."], NO_RAW, [CLOSE], "Noon.", []),
    "all of the limit": ([Says(THINKING, End.LIMIT), "Noon."], LIMITED, [CLOSE], "Noon.", []),
    "closed once": ([Says(THINKING, End.LIMIT), Says("No", End.LIMIT)], LIMITED, [CLOSE], "No", []),
    "most of the limit": (
        [Says(f"{THINKING}</think>At", End.LIMIT), Says(" no", End.LIMIT)],
        LIMITED,
        [GO_ON],
        "At no",
        [],
    ),
    "a health check": ([Says(THINKING, End.LIMIT)], {"options": {"num_predict": 16}}, [], "", []),
    "all of the window": (
        [Says(THINKING, End.WINDOW), "Noon."],
        {"lacks": [Need.ROOM]},
        [CLOSE],
        "Noon.",
        [],
    ),
}


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
@pytest.mark.parametrize("name", TABLE)
def test_the_table(name, stream):
    replies, request, moves, content, calls = TABLE[name]
    played = play(*replies, tools=TOOLS, stream=stream, **request)
    assert (played.moves, played.reply.content, played.calls) == ([ASK, *moves], content, calls)
    assert played.streamed == (content if stream else "")


def test_every_later_move_has_its_rule():
    assert {ASK, *RULES} == set(Move)


@pytest.mark.parametrize("cause", [Says("One,", End.WINDOW), Says("One.", shifted=True)])
def test_a_whole_reply_that_cannot_go_on_starts_over(cause):
    played = play(cause, "Two.", **NO_RAW)
    assert (played.moves, played.reply.content) == ([ASK, START_OVER], "Two.")
    assert played.reply.report.discarded_output_tokens == 4
    assert (played.reply.input_tokens, played.reply.output_tokens) == (100, 4)


def test_structured_output_never_goes_on_without_its_grammar():
    replies = Says('{"a": ', End.WINDOW), '{"a": 1}'
    assert play(*replies, format=SCHEMA).moves == [ASK, START_OVER]
    assert isinstance(play(*replies, format=SCHEMA, stream=True).conclusion.error, OutputCutError)


@pytest.mark.parametrize(
    ("again", "content"), [('{"a": 12}', '{"a": 12}'), ('{"a": 3}', '{"a": 1')]
)
def test_an_answer_that_is_written_anew_has_to_begin_as_the_released_one(again, content):
    cut = Says(f'{THINKING}</think>{{"a": 1', End.LIMIT)
    played = play(cut, again, format=SCHEMA, stream=True, **LIMITED)
    assert (played.moves, played.streamed) == ([ASK, CLOSE], content)


def test_half_a_call_in_the_largest_window_is_an_overflow():
    cut = Says(hermes()[:-20], End.WINDOW)
    assert play(cut, tools=TOOLS, lacks=[Need.ROOM]).conclusion.overflows
    assert not play(Says("Prose", End.WINDOW), tools=TOOLS, lacks=[Need.ROOM]).conclusion.overflows


@pytest.mark.parametrize("choice", ["auto", "required"])
@pytest.mark.parametrize("write", [hermes, bare], ids=["parsed", "recovered"])
@pytest.mark.parametrize("question", ["Pay Bob 40 GBP.", "pay bob 40gbp", "给Bob付40GBP吧"])
@pytest.mark.parametrize("second", [{"currency": "USD"}, {"currency": "EUR", "to": "Eve"}])
def test_the_users_own_choice_is_never_swapped(write, choice, question, second):
    replies = write("pay", **POUNDS), write("pay", **POUNDS | second)
    played = play(*replies, question=question, tools=[PAY], tool_choice=choice)
    assert played.calls == [("pay", POUNDS)] * (write is hermes)
    assert FORCE not in played.moves
    required_but_missing = choice == "required" and write is bare
    assert isinstance(played.conclusion.error, UnusableReplyError) == required_but_missing


SLOT = {"type": "object", "properties": {"day": {"type": "integer"}, "hour": {"maximum": 23}}}
BOOK = tool(
    "book",
    slot={"anyOf": [SLOT, {"type": "null"}]},
    seats={"type": "integer", "maximum": 1000},
    rooms={"type": "array", "items": {"enum": ["Oak", "Elm"]}},
)


@pytest.mark.parametrize(
    ("first", "second", "changes"),
    [
        ({"slot": {"day": 3, "hour": 24}}, {"slot": {"day": 3, "hour": 0}}, [("slot.hour", 24, 0)]),
        ({"slot": {"day": 3, "hour": 24}}, {"slot": {"day": 4, "hour": 0}}, None),
        ({"slot": {"day": 3, "hour": 24}}, {"slot": {"hour": 0}}, None),
        ({"slot": {"day": 3, "hour": 24}}, {"slot": None}, None),
        ({"slot": {"day": 3, "hour": 24}}, {}, None),
        ({"seats": 5000}, {"seats": 1000}, None),
        ({"seats": 5000, "rooms": ["Oak"]}, {"rooms": ["Oak"]}, None),
        ({"rooms": ["Oak", "elm"]}, {"rooms": ["Oak", "Elm"]}, [("rooms[1]", "elm", "Elm")]),
        ({"rooms": ["Oak", "Ash"]}, {"rooms": ["Oak", "Elm"]}, None),
        ({"rooms": ["Oak", "Fir"]}, {"rooms": ["Elm"]}, None),
        ({"rooms": ["Oak", "Fir"]}, {"rooms": ["Oak"]}, [("rooms[1]", "Fir", None)]),
    ],
)
def test_only_the_models_own_mistake_may_change_and_both_values_are_reported(
    first, second, changes
):
    replies = (
        f"<tool_call>{bare('book', **{'seats': 1} | each)}</tool_call>" for each in (first, second)
    )
    played = play(*replies, question="Book elm and Ash for 5,000.", tools=[BOOK])
    assert played.calls == [("book", {"seats": 1} | (second if changes else first))]
    found = [f.details for f in played.reply.report.findings if f.kind == "value_changed"]
    assert [(f["argument"], f["from"], f["to"]) for f in found] == (changes or [])
