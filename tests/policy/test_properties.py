"""What holds for any run of made-up replies, on any server."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ollama_fix.core.policy.outcomes import End
from ollama_fix.core.policy.steps import Move, Need
from ollama_fix.core.reply.pieces import text_of
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.types import limits
from tests.support.playing import Says, play
from tests.support.tools import TOOLS, bare, hermes

_arguments = st.fixed_dictionaries(
    {"harbour": st.sampled_from(["Oban", "Wick"])}, optional={"days": st.sampled_from([1, 2, "x"])}
)
_part = st.one_of(
    st.sampled_from(["On it. ", "Which?", '{"a": 1}', hermes("nope"), "<tool_call>{oops", bare()]),
    _arguments.map(lambda arguments: hermes(**arguments)),
)
_text = st.builds(
    lambda thinking, parts: thinking + "".join(parts),
    st.sampled_from(["", "", "<think>Hm.</think>", "<think>Hm, "]),
    st.lists(_part, max_size=3),
)


def _says(ends, doubts):
    return st.builds(Says, _text, st.sampled_from(ends), st.sampled_from(doubts))


_ENDS = [End.MODEL, End.MODEL, End.MODEL, End.LIMIT, End.WINDOW]
_DOUBTS = [None, None, None, Doubt.SWALLOWED, Doubt.ROUNDED]
any_reply = _says(_ENDS, _DOUBTS)
whole_reply = _says([End.MODEL], _DOUBTS)
later = st.lists(_says([*_ENDS, End.FAILURE], _DOUBTS), min_size=1, max_size=4)
requests = st.fixed_dictionaries(
    {
        "lacks": st.sets(st.sampled_from(Need)),
        "stream": st.booleans(),
        "tool_choice": st.sampled_from(["auto", "auto", "required", "none"]),
        "format": st.sampled_from([None, None, "json"]),
        "options": st.sampled_from([{}, {"num_predict": 64}]),
    }
)
often = settings(max_examples=8 * settings().max_examples)


@often
@given(whole_reply, later, requests)
def test_no_call_of_the_first_reply_is_lost_and_no_valid_value_changes(first, rest, request):
    played = play(first, *rest, tools=TOOLS, **request)
    before, calls = played.outcomes[0], list(played.reply.tool_calls)
    if not calls and before.reply.tool_calls:  # only a question may take their place
        assert "?" in played.reply.content
        assert all(call.verdict.mistake for call in before.judged if call.verdict.call)
        return
    for call in before.reply.tool_calls:
        valid = {key: value for key, value in call.arguments.items() if value != "x"}
        assert any(c.name == call.name and valid.items() <= c.arguments.items() for c in calls)
    assert len(calls) >= len(before.reply.tool_calls)


@often
@given(any_reply, later, requests)
def test_released_text_is_never_taken_back(first, rest, request):
    played = play(first, *rest, tools=TOOLS, **request | {"stream": True})
    assert played.conclusion.result.released == played.outcomes[-1].released
    # Whitespace sets an attempt's text apart from that of the one before it.
    assert "".join(played.streamed.split()).endswith("".join(played.reply.content.split()))


@often
@given(any_reply, later, requests)
def test_a_constraint_binds_every_part(first, rest, request):
    played = play(first, *rest, tools=TOOLS, **request | {"format": "json"})
    for outcome in played.outcomes:
        assert outcome.prompt.format or outcome.prompt.toolbox
        assert not (outcome.prompt.format and text_of(outcome.step.said))
    flagged = played.conclusion.error or "format_unmet" in played.kinds
    assert played.calls or flagged or played.reply.content.strip().startswith("{")


@often
@given(any_reply, later, requests)
def test_it_ends_and_every_token_is_counted_once(first, rest, request):
    played = play(first, *rest, tools=TOOLS, **request)
    questions = [move for move in played.moves if move.opens_draft and move is not Move.CONSTRAIN]
    assert len(played.moves) <= limits.ATTEMPTS
    assert len(questions) == len(set(questions))
    generated = sum(outcome.counts.written for outcome in played.outcomes)
    assert played.reply.output_tokens + played.reply.report.discarded_output_tokens == generated
