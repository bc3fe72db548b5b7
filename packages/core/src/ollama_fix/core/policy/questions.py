"""Open a new draft: tell the model of a mistake, or constrain it.

Each question is asked once, since a plain repeat tends to fail the same way.
"""

from collections.abc import Sequence
from dataclasses import replace

from ollama_fix.core.policy.corrections import intended_tool
from ollama_fix.core.policy.outcomes import Outcome
from ollama_fix.core.policy.replacing import Draft
from ollama_fix.core.policy.steps import Abilities, Move, Need, Step
from ollama_fix.core.prompt.body import Amendment
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.structured import structured_answer
from ollama_fix.core.tools.judge import CORRECT_IT
from ollama_fix.core.types.jsonio import dumps
from ollama_fix.core.types.messages import Message, said_and_told

_UNREADABLE = (
    "Your reply could not be read. A tool call must name an offered tool, follow the required "
    "format exactly and have valid arguments."
)
_NO_ANSWER = "You gave no answer. Give it now."
_NO_ANSWER_OR_CALL = "You gave no answer and made no tool call. Do one or the other now."
_MUST_CALL = "Answer with a call to one of the tools."
_RAW = frozenset({Need.RAW_REPLY})


def next_question(
    task: TextTask, drafts: Sequence[Draft], best: Outcome, can: Abilities
) -> Step | None:
    """`best` is the result that stands."""
    if not task.is_chat:
        return None
    asked = [draft.question for draft in drafts]
    # How the tools got past the parser still holds. What was added to the history does not.
    base = Amendment(describe_tools=best.step.amendment.describe_tools)
    mistakes = _mistakes(best)
    if task.must_call and not best.reply.tool_calls:
        # A grammar would pick new values for a call that the model has already written.
        written = (call for draft in drafts for call in draft.result.faults)
        if not any(intended_tool(task, call) for call in written):
            return None if Move.FORCE_CALL in asked else _force_call(task, best, base, can)
    if mistakes and Move.CORRECT not in asked:
        # Raw text shows the second try even if the parser would lose it again.
        raw = (best.step.raw or can.model.parser.always_on) and can.may(Need.RAW_REPLY)
        amendment = replace(base, turns=_telling(best, mistakes))
        return Step(Move.CORRECT, "", amendment, _RAW if raw else frozenset(), held=True)
    if best.reply.tool_calls or best.is_cut or best.released or task.must_call:
        return None
    if task.format:
        met = structured_answer(best.reply.content, task.format)
        return None if met else _constrain(task, drafts, best, base, can)
    if best.answers or asked[1:] or _may_be_meant_empty(task, best):
        return None
    told = _telling(best, [_NO_ANSWER_OR_CALL if task.toolbox else _NO_ANSWER])
    return Step(Move.NUDGE, amendment=replace(base, turns=told))


def _mistakes(best: Outcome) -> list[str]:
    if best.faults or best.reply.tool_calls or best.is_cut or not best.prompt.toolbox:
        return [call.verdict.mistake for call in best.faults]
    if best.parser_error:
        return [f"{_UNREADABLE} The parser said: {best.parser_error.summary}", CORRECT_IT]
    return [_UNREADABLE, CORRECT_IT] if best.doubt is Doubt.SWALLOWED else []


def _may_be_meant_empty(task: TextTask, best: Outcome) -> bool:
    """The caller began the reply itself, or has a stop sequence that may have come first."""
    begun = task.messages[-1]["role"] == "assistant"
    return begun or ("stop" in task.options and not best.reply.thinking)


def _telling(best: Outcome, advice: list[str]) -> tuple[Message, ...]:
    """The reply as the model wrote it, and what was wrong with it."""
    calls = [call.candidate.text for call in best.judged if call.verdict.call]
    written = "\n".join(filter(None, [best.reply.content.strip(), *calls]))
    # Templates drop the thinking of past turns, so thinking alone is shown as text.
    return said_and_told(written or best.reply.thinking, "\n".join(dict.fromkeys(advice)))


def _force_call(task: TextTask, best: Outcome, base: Amendment, can: Abilities) -> Step:
    model = can.model
    told = () if model.constrains_output else _telling(best, _mistakes(best) or [_MUST_CALL])
    forced = replace(base, turns=told, force=task.toolbox, think="off")
    # Raw, the prompt can stay as it is, and so can the server's cache of it.
    if best.prompt.tools and can.may(Need.RAW_REPLY):
        return Step(Move.FORCE_CALL, amendment=forced, needs=_RAW, held=True)
    think = "on" if model.parser.always_on and model.may_skip_format(False) else "off"
    amendment = replace(forced, think=think, describe_tools=True)
    return Step(Move.FORCE_CALL, amendment=amendment, held=True)


def _constrain(
    task: TextTask, drafts: Sequence[Draft], best: Outcome, base: Amendment, can: Abilities
) -> Step | None:
    tried = [draft.result.step.amendment for draft in drafts if draft.question is Move.CONSTRAIN]
    final = replace(base, final_answer=True)
    if not can.model.constrains_output:
        shape = "" if task.format == "json" else f" that follows this schema: {dumps(task.format)}"
        told = _telling(best, [f"Answer again, with nothing but JSON{shape}"])
        reason = "the server ignores `format`"
        return None if tried else Step(Move.CONSTRAIN, reason, replace(final, turns=told))
    if best.prompt.toolbox and not tried:
        return Step(Move.CONSTRAIN, amendment=final)
    if can.model.may_skip_format(best.prompt.think) and not any(a.think for a in tried):
        think = "off" if can.model.thinks(best.prompt.think) else "on"
        return Step(Move.CONSTRAIN, "the server skipped `format`", replace(final, think=think))
    return None
