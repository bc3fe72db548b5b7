"""Decide whether the model has to be told of a mistake, or be constrained.

Each kind of follow-up is tried once, since a plain repeat tends to fail the same way.
"""

from dataclasses import replace

from ollama_fix.core.operations.course import Attempt, Course
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.operations.raw import can_go_raw
from ollama_fix.core.prompt.body import Plan
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.structured import structured_answer
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.tools.judge import CORRECT_IT
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.jsonio import Json, dumps

_UNREADABLE = (
    "Your reply could not be read. A tool call must name an offered tool, follow the required "
    "format exactly and have valid arguments."
)
_OTHER_CALLS = "Your other calls were not run either, so repeat them."
_NO_ANSWER = "You gave no answer. Give it now."
_NO_ANSWER_OR_CALL = "You gave no answer and made no tool call. Do one or the other now."
_MUST_CALL = "Answer with a call to one of the tools."


def follow_up(exchange: Exchange, task: TextTask, last: Attempt) -> Conversation[Course | None]:
    """The next attempt, or None if there is nothing more to ask."""
    info, reply, plan = exchange.info, last.reply, replace(last.course.plan, begun=())
    mistakes = _mistakes(last)
    if task.must_call and not reply.tool_calls:
        if plan.force:
            return None
        told = () if info.constrains_output else _correction(last, mistakes or [_MUST_CALL])
        plan = replace(plan, correction=told)
        return (
            yield from _forced(
                exchange, task, last, plan, task.toolbox, "the required call was missing"
            )
        )
    if mistakes and not (plan.correction or plan.force):
        plan, reason = (
            replace(plan, correction=_correction(last, mistakes)),
            "a call could not be used",
        )
        # Raw text shows the second try even if the parser would lose it again.
        raw = info.parser.always_on and (yield from can_go_raw(exchange, task, last.prompt))
        return Course(plan, reason, raw=raw or last.raw)
    if reply.tool_calls or last.is_cut or plan.force or last.outbox.content.size:
        return None
    if task.format:
        return (
            None
            if structured_answer(reply.content, task.format)
            else _for_format(exchange, task, last, plan)
        )
    if not (reply.content.strip() or plan.correction or _may_be_meant_empty(task, last)):
        told = _correction(last, [_NO_ANSWER_OR_CALL if task.toolbox else _NO_ANSWER])
        return Course(replace(plan, correction=told), "the reply had no answer")
    return None


def _mistakes(last: Attempt) -> list[str]:
    if last.mistakes or last.reply.tool_calls or last.is_cut or not last.prompt.toolbox:
        return last.mistakes
    if last.failure:
        return [f"{_UNREADABLE} The parser said: {last.failure.summary}", CORRECT_IT]
    return [_UNREADABLE, CORRECT_IT] if last.doubt is Doubt.SWALLOWED else []


def _may_be_meant_empty(task: TextTask, last: Attempt) -> bool:
    """The caller began the reply itself, or has a stop sequence that may have come first."""
    begun = task.messages[-1]["role"] == "assistant"
    return begun or ("stop" in task.options and not last.reply.thinking)


def _correction(last: Attempt, advice: list[str]) -> tuple[Json, ...]:
    """The reply as the model wrote it, and what was wrong with it."""
    reply = last.reply
    calls = [candidate.text for candidate, verdict in last.reading.verdicts if verdict.call]
    written = "\n".join(filter(None, [reply.content.strip(), *calls]))
    good = any(verdict.call and not verdict.mistake for _, verdict in last.reading.verdicts)
    lines = [*dict.fromkeys(advice), *[_OTHER_CALLS] * good]
    # Templates drop the thinking of past turns, so thinking alone is shown as text.
    said = written or reply.thinking
    shown = [{"role": "assistant", "content": said}] if said else []
    return *shown, {"role": "user", "content": "\n".join(lines)}


def _forced(
    exchange: Exchange, task: TextTask, last: Attempt, plan: Plan, tools: Toolbox, reason: str
) -> Conversation[Course]:
    info = exchange.info
    # Raw, the prompt can stay as it is, and so can the server's cache of it.
    if last.prompt.tools and (yield from can_go_raw(exchange, task, last.prompt)):
        return Course(replace(plan, force=tools, think="off"), reason, raw=True)
    think = "on" if info.parser.always_on and info.may_skip_format(False) else "off"
    return Course(replace(plan, force=tools, think=think, describe_tools=True), reason)


def _for_format(exchange: Exchange, task: TextTask, last: Attempt, plan: Plan) -> Course | None:
    info, prompt = exchange.info, last.prompt
    if not info.constrains_output:
        shape = "" if task.format == "json" else f" that follows this schema: {dumps(task.format)}"
        told = _correction(last, [f"Answer again, with nothing but JSON{shape}"])
        plan = replace(plan, final_answer=True, correction=told)
        return (
            None if last.course.plan.final_answer else Course(plan, "the server ignores `format`")
        )
    if (prompt.toolbox or last.course.said) and not plan.final_answer:
        final = replace(plan, final_answer=True, correction=())
        return Course(final, "the final answer has to follow `format`")
    if info.may_skip_format(prompt.think) and not plan.think:
        think = "off" if info.thinks(prompt.think) else "on"
        return Course(replace(plan, think=think), "the server skipped `format`")
    return None
