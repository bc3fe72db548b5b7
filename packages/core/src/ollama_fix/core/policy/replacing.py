"""When a later result replaces an earlier one. Each move has one rule, and by default it does not.

A step runs `held` whenever the earlier result has calls, so a rule that protects calls never has
to take back text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ollama_fix.core.policy.corrections import corrected
from ollama_fix.core.policy.outcomes import End, Outcome
from ollama_fix.core.policy.steps import Move
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.text.candidates import Candidate
from ollama_fix.core.types.events import ToolCall

type Rule = Callable[[TextTask, Outcome, Outcome], Outcome]
"""From the earlier result and the later one to that which stands."""


def _if_it_answers(task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    return later if later.answers else earlier


def _if_it_calls(task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    return later if later.reply.tool_calls and not later.faults else earlier


def _if_it_keeps_the_calls(task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    """And any answer that has been released, which a held step may have written anew."""
    keeps_text = not later.step.held or later.reply.content.startswith(earlier.released)
    keeps_calls = all(call in later.reply.tool_calls for call in earlier.reply.tool_calls)
    keeps_answer = later.answers or not earlier.answers
    return later if keeps_text and keeps_calls and keeps_answer else earlier


def _if_it_has_as_much(task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    """The earlier one lacked part of its prompt or its end, so its values need not be kept."""
    calls = len(later.reply.tool_calls) >= len(earlier.reply.tool_calls)
    return later if calls and (later.answers or not earlier.answers) else earlier


def _if_it_explains_the_calls(task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    """It shows each call again, or shows that it was none. Anything else is just another sample."""
    written = [*later.quoted, *(call.verdict.call or call.candidate for call in later.judged)]
    if earlier.doubt in (Doubt.SWALLOWED, Doubt.ROUNDED):
        seen = list(map(_as_the_server_reads, written))
        explained = all(_as_the_server_reads(call) in seen for call in earlier.reply.tool_calls)
    else:  # the calls themselves were in doubt
        names = {call.name for call in written}
        explained = all(call.name in names for call in earlier.reply.tool_calls)
    if not explained or later.is_empty or (earlier.answers and not later.answers):
        return earlier
    # The closer look may not show which of its examples the server took for calls.
    kept = {call.name for call in later.reply.tool_calls}
    withdrawn = later.withdrawn or tuple(name for name in earlier.withdrawn if name not in kept)
    return replace(later, withdrawn=withdrawn)


def _as_the_server_reads(call: ToolCall | Candidate) -> tuple[str, Any]:
    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rounded(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        return float(value) if type(value) is int and value.bit_length() < 1024 else value

    return call.name, rounded(call.arguments)


RULES: dict[Move, Rule] = {
    Move.CORRECT: corrected,
    Move.FORCE_CALL: _if_it_calls,
    Move.CONSTRAIN: _if_it_answers,
    Move.NUDGE: _if_it_answers,
    Move.LOOK_CLOSER: _if_it_explains_the_calls,
    Move.GO_ON: _if_it_keeps_the_calls,
    Move.START_OVER: _if_it_has_as_much,
    Move.CLOSE_THINKING: _if_it_keeps_the_calls,
}


@dataclass(frozen=True)
class Draft:
    """One question to the model, with the moves that were made to finish its reply."""

    question: Move
    result: Outcome
    made: tuple[Move, ...] = ()
    lost: tuple[Move, ...] = ()
    """Those whose result replaced nothing."""


def drafts_of(task: TextTask, outcomes: Sequence[Outcome]) -> list[Draft]:
    drafts: list[Draft] = []
    for outcome in outcomes:
        move = outcome.step.move
        if move.opens_draft:
            drafts.append(Draft(move, outcome))
            continue
        draft = drafts.pop()
        result = _settle(move, task, draft.result, outcome)
        lost = (*draft.lost, move) if result is draft.result else draft.lost
        drafts.append(Draft(draft.question, result, (*draft.made, move), lost))
    return drafts


def standing(task: TextTask, drafts: Sequence[Draft]) -> Outcome:
    """What the caller gets if nothing more is asked."""
    result = drafts[0].result
    for draft in drafts[1:]:
        result = _settle(draft.question, task, result, draft.result)
    return result


def _settle(move: Move, task: TextTask, earlier: Outcome, later: Outcome) -> Outcome:
    if later.end is End.FAILURE:
        return earlier
    result = RULES[move](task, earlier, later)
    # Released text is never taken back.
    return later if result is earlier and later.released != earlier.released else result
