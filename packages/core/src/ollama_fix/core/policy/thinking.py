"""Close thinking that has reached its bounds, so that the model answers or calls a tool."""

from dataclasses import replace

from ollama_fix.core.policy.outcomes import End, Outcome
from ollama_fix.core.policy.replacing import Draft
from ollama_fix.core.policy.steps import Abilities, Move, Need, Step
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.pieces import ClosedThinking, Thought, text_of
from ollama_fix.core.reply.repeats import is_looping
from ollama_fix.core.text.thinking_tags import tags_opening
from ollama_fix.core.types.report import Finding, Kind

WRAP_UP = "\n\nMy time to think is up, so I will respond directly now, with what I have."
"""After a bare closer a model may think on in its answer, which undoes a budget."""
_LEAST_LIMIT = 32  # below this a caller wants no answer, only a sign of life
_ANSWER_ROOM = 768
_GAP = "\n[...]\n"
_CAUSES = {
    End.BUDGET: "reached its budget",
    End.LOOP: "fell into a loop",
    End.LIMIT: "used up the limit on the reply",
    End.WINDOW: "used up the window",
}


def refund_for(task: TextTask, last: Outcome, can: Abilities) -> int:
    """The tokens that the answer gets back. It gets them once."""
    has_limit = task.limit(can.model) >= _LEAST_LIMIT
    return last.thinking_tokens if has_limit and not last.step.refund else 0


def refunded(tokens: int) -> Finding:
    message = f"The answer got back the {tokens:,} tokens of its limit that went on thinking."
    return Finding(Kind.THINKING_REFUNDED, message, {"tokens": tokens})


def answer_after_thinking(task: TextTask, draft: Draft, can: Abilities) -> Step | None:
    """Also for an answer that the limit cut and that cannot go on, which is then written anew."""
    last, refund = draft.result, refund_for(task, draft.result, can)
    if last.end not in _CAUSES or not last.reply.thinking or last.reply.tool_calls:
        return None
    if (last.end is End.LIMIT and not refund) or (last.answers and last.end is not End.LIMIT):
        return None
    # The server refuses it if the thoughts take more tokens to read than they took to write.
    tries = draft.made.count(Move.CLOSE_THINKING)
    was_refused = tries == 1 and Move.CLOSE_THINKING in draft.lost and not last.answers
    if tries and not was_refused:
        return None
    thinking = shown = last.reply.thinking
    excess = min(_ANSWER_ROOM, last.window // 4) - (last.window - last.context)
    needs = frozenset({Need.ROOM} if can.model.has_window and excess > 0 else ())
    if was_refused or needs & can.lacks:
        tokens = max(last.thinking_tokens - max(excess, 0), 0)
        length = tokens if was_refused else len(thinking) * tokens // max(last.thinking_tokens, 1)
        shown, needs = _shortened(thinking, length), frozenset()
    wrap_up = WRAP_UP if last.end is End.BUDGET else ""
    closed = ClosedThinking(shown + wrap_up, tags_opening(text_of(last.pieces)))
    step = replace(
        last.step.again(Move.CLOSE_THINKING),
        held=last.step.held or bool(last.released),
        said=(Thought(thinking), closed),
        refund=refund or last.step.refund,
        findings=(*last.step.findings, _finding(last, refund)),
    )
    if last.answers:  # the tokens of its answer are discarded
        step = replace(step, earlier=(replace(last.parts[0], written=last.thinking_tokens),))
    else:
        step = last.continued(step)
    if can.may(Need.RAW_ANSWER):
        return replace(step, needs=needs | {Need.RAW_ANSWER})
    amendment = replace(step.amendment, thoughts=shown, think=can.model.least_thinking)
    return replace(step, needs=needs, amendment=amendment)


def _shortened(thinking: str, length: int) -> str:
    """Without a part near its end. The start is in the server's cache, and the end counts most."""
    end = min(length // 4, len(thinking) - length)
    return thinking[: length - end] + _GAP + thinking[-end:] if end > 0 else thinking[:length]


def _finding(last: Outcome, refund: int) -> Finding:
    if last.answers:
        return refunded(refund)
    end = End.LOOP if last.end is End.WINDOW and is_looping(last.reply.thinking) else last.end
    message = f"Closed the thinking, which {_CAUSES[end]}."
    details = {"cause": end.name.lower(), "tokens": last.thinking_tokens}
    return Finding(Kind.THINKING_CLOSED, message, details)
