"""Finish a draft that the server's parser spoiled, or that a limit or the window cut."""

from dataclasses import replace

from ollama_fix.core.policy.outcomes import End, Outcome
from ollama_fix.core.policy.replacing import Draft
from ollama_fix.core.policy.steps import Abilities, Move, Need, Step
from ollama_fix.core.policy.thinking import answer_after_thinking, refund_for, refunded
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.pieces import ParsedCall, Thought, closing_of, text_of, thinking_of
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.repeats import is_looping
from ollama_fix.core.types.messages import said_and_told
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.window.choice import LEAST_ROOM

_GO_ON = "Your reply was interrupted. Go on from exactly where it stops, and repeat nothing."
_RAN_INTO_WINDOW = "the reply ran into the window"
_MOST_WINDOWS = 10  # Ollama's own bound on a reply without a limit
_SETTLED = {
    Doubt.ROUNDED: Finding(Kind.CALL_CORRECTED, "Read a large number from the model's own text."),
    Doubt.SWALLOWED: Finding(Kind.TEXT_RECOVERED, "Recovered text that the server held."),
}


def next_move(task: TextTask, draft: Draft, first_window: int, can: Abilities) -> Step | None:
    last = draft.result
    if last.end is End.FAILURE:
        return None
    step = _look_closer(task, draft, can)
    if not step and (last.end is End.WINDOW or (last.shifted and not last.released)):
        step = _more_room(task, draft, first_window, can)
    if not step and last.end is End.LIMIT and last.answers:
        step = _with_refund(task, draft, can)
    step = step or answer_after_thinking(task, draft, can)
    # What may lose to calls that are already there must not reach the caller before that is known.
    return step and replace(step, held=step.held or _may_lose_calls(last, step))


def _may_lose_calls(last: Outcome, step: Step) -> bool:
    return bool(last.reply.tool_calls) and not (step.move is Move.GO_ON and step.raw)


def _look_closer(task: TextTask, draft: Draft, can: Abilities) -> Step | None:
    """Generate the doubtful part again, out of the parser's reach."""
    last, doubt = draft.result, draft.result.doubt
    # A parser rightly holds back a call that a token limit has cut.
    if (
        doubt is None
        or Move.LOOK_CLOSER in draft.made
        or (doubt is Doubt.SWALLOWED and last.is_cut)
    ):
        return None
    step = replace(
        last.step.again(Move.LOOK_CLOSER, doubt.value),
        uncovers_loss=doubt in (Doubt.FAILED, Doubt.SWALLOWED),
        findings=(*last.step.findings, *filter(None, [_SETTLED.get(doubt)])),
    )
    if can.may(Need.RAW_REPLY):
        if last.prompt.format and text_of(last.trusted):  # a grammar cannot start in the middle
            return None
        return replace(step, needs=frozenset({Need.RAW_REPLY}), said=last.trusted)
    if can.model.parser.always_on or can.strict or not last.prompt.tools:
        return None
    step = replace(step, amendment=replace(step.amendment, describe_tools=True))
    return _asked_to_go_on(step, last) if last.released else step


def _more_room(task: TextTask, draft: Draft, first_window: int, can: Abilities) -> Step | None:
    last = draft.result
    if {Move.GO_ON, Move.START_OVER} & set(draft.lost):
        return None
    if is_looping(thinking_of(last.pieces) + text_of(last.pieces)):
        return None
    if last.written >= max(task.limit(can.model), _MOST_WINDOWS * first_window):
        return None
    free = last.window - last.context
    may_grow = frozenset({Need.ROOM}) - can.lacks
    if not may_grow and free < LEAST_ROOM // 8:
        return None
    if not last.shifted and (step := _go_on(task, last, _RAN_INTO_WINDOW, can)):
        # With room left, it was our own cap that came early.
        return replace(step, needs=step.needs | may_grow) if free < 2 * LEAST_ROOM else step
    if last.released or not (
        may_grow or (free >= LEAST_ROOM and Move.START_OVER not in draft.made)
    ):
        return None
    return replace(last.step.again(Move.START_OVER), needs=may_grow, refund=0, findings=())


def _with_refund(task: TextTask, draft: Draft, can: Abilities) -> Step | None:
    """The caller's limit bounds the thinking and the answer, each alone."""
    last = draft.result
    if Move.GO_ON in draft.lost or not (refund := refund_for(task, last, can)):
        return None
    if not (step := _go_on(task, last, "thinking had used up part of the limit", can)):
        return None
    return replace(step, refund=refund, findings=(*step.findings, refunded(refund)))


def _go_on(task: TextTask, last: Outcome, reason: str, can: Abilities) -> Step | None:
    """The model is shown what it has written, so that nothing is generated twice."""
    if last.prompt.format:  # a grammar cannot start in the middle, and must bind every part
        return None
    step = last.step.again(Move.GO_ON, reason)
    in_answer = last.answers or closing_of(last.pieces)
    need = Need.RAW_ANSWER if in_answer else Need.RAW_REPLY
    if can.may(need) and not last.step.amendment.begun:
        said = tuple(p for p in last.pieces if not (isinstance(p, ParsedCall) and p.cut))
        return replace(
            last.continued(step), needs=frozenset({need}), said=said, context=last.context
        )
    if not (last.released and task.is_chat) or last.reply.tool_calls:
        return None
    return last.continued(_asked_to_go_on(step, last))


def _asked_to_go_on(step: Step, last: Outcome) -> Step:
    """Without raw text, show what was released as a turn of its own, and ask for the rest."""
    begun = said_and_told(last.released, _GO_ON)
    think = "off" if last.reply.thinking else step.amendment.think
    said = tuple(filter(None, (Thought(last.reply.thinking), last.released)))
    return replace(step, amendment=replace(step.amendment, begun=begun, think=think), said=said)
