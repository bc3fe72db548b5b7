"""Make one reply of the attempts, release the rest of it, and report."""

from dataclasses import replace

from ollama_fix.core.operations.course import Attempt
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.structured import structured_answer
from ollama_fix.core.server.failures import Cause
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.tools.corrections import allowed_changes
from ollama_fix.core.types.errors import FlawedReplyError, OutputCutError, UnusableReplyError
from ollama_fix.core.types.events import Done, TextDelta
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import ChatRequest

_SETTLED = {
    Doubt.ROUNDED: Finding(Kind.CALL_CORRECTED, "Read a large number from the model's own text."),
    Doubt.SWALLOWED: Finding(Kind.TEXT_RECOVERED, "Recovered text that the server held."),
}


def conclude(
    exchange: Exchange, task: TextTask, made: list[Attempt], findings: list[Finding], *, whole: bool
) -> Conversation[None]:
    last, best = made[-1], _best(made)
    if best.course.plan.correction and made[0].reply.tool_calls and best.reply.tool_calls:
        best = best if _keeps_values(task, made[0], best) else made[0]
    reply, outbox = best.reply, last.outbox
    # If a follow-up has released text, what an earlier attempt held back no longer fits after it.
    deltas = best.reading.take_deltas() if best.released == outbox.size else []
    if best.prompt.forced and not task.must_call:
        reply = replace(reply, content=_prose(made[0]), thinking=made[0].reply.thinking)
    if task.format and not reply.tool_calls:
        if (answer := structured_answer(reply.content, task.format)) is None:
            findings.append(Finding(Kind.FORMAT_UNMET, "The answer does not follow `format`."))
        elif answer != reply.content and not outbox.content.size:
            deltas = [*(d for d in deltas if not isinstance(d, TextDelta)), TextDelta(answer)]
            reply = replace(reply, content=answer)
    for attempt in made[1:]:
        exchange.budget.note(attempt.course.reason)
    findings = [*findings, *reply.report.findings, *_findings(task, made, best)]
    calls = reply.tool_calls
    if calls[1:] and isinstance(task.request, ChatRequest) and not task.request.parallel_tool_calls:
        message = f"Kept the first of {len(calls)} calls, as parallel calls are off."
        findings.append(
            Finding(Kind.CALLS_DROPPED, message, {"tools": [c.name for c in calls[1:]]})
        )
        calls = calls[:1]
    reply = replace(reply, tool_calls=calls, report=exchange.report(findings))
    if error := _error(exchange, task, best):
        error.reply = reply
        raise error
    if not whole:
        outbox = best.outbox if deltas else outbox
        for event in (*outbox.release(deltas), *outbox.close()):  # noqa: UP028 (drivers send)
            yield event
        reply = replace(reply, content=str(outbox.content), thinking=str(outbox.thinking))
    yield Done(reply, () if whole else best.outbox.take_logprobs())


def _best(made: list[Attempt]) -> Attempt:
    """The last attempt, unless it fell short of the calls that an earlier one had."""
    last = made[-1]
    failed = last.mistakes or last.failure or last.prompt.forced or last.doubt is Doubt.SWALLOWED
    only_checked = (
        last.course.checks in (Doubt.ROUNDED, Doubt.SWALLOWED) and not last.course.plan.correction
    )
    # A closer look that shows the same call as text has judged it. Any other is a new sample.
    names = [call.name for call in made[0].reply.tool_calls]
    judged = last.reading.withdrawn or any(f'"{name}"' in last.reply.content for name in names)
    if last.reply.tool_calls or not (failed or (only_checked and not judged)):
        return last
    earlier = [
        attempt
        for attempt in made[:-1]
        if attempt.reply.tool_calls and not attempt.full and attempt.doubt is not Doubt.UNSEEN
    ]
    if earlier and earlier[-1].doubt is not Doubt.QUOTED:
        return earlier[-1]
    return made[-2] if last.prompt.forced and not made[-2].prompt.forced else last


def _keeps_values(task: TextTask, first: Attempt, second: Attempt) -> bool:
    given = "\n".join(m["content"] for m in task.messages if m["role"] != "assistant")
    return all(
        any(
            new.name == old.name
            and allowed_changes(old.arguments, new.arguments, tool.schema, given) is not None
            for new in second.reply.tool_calls
        )
        for old in first.reply.tool_calls
        if (tool := task.toolbox.find(old.name))
    )


def _prose(attempt: Attempt) -> str:
    content = attempt.reply.content
    for candidate, _ in attempt.reading.verdicts:
        content = content.replace(candidate.text, "")
    return content.strip()


def _findings(task: TextTask, made: list[Attempt], best: Attempt) -> list[Finding]:
    reply, prompt, found = best.reply, best.prompt, []
    doubted = [attempt for attempt in made if attempt.doubt is Doubt.QUOTED and attempt is not best]
    withdrawn = [c.name for c in best.reading.withdrawn if c.parsed or best.reading.stock_takes(c)]
    kept = [call.name for call in reply.tool_calls]
    withdrawn = withdrawn or [
        c.name for a in doubted for c in a.reading.withdrawn if c.name not in kept
    ]
    message = "Withdrew a call that the server makes out of text that is not a call."
    found += [Finding(Kind.CALL_WITHDRAWN, message, {"tool": name}) for name in withdrawn]
    if best.course.checks in _SETTLED and not best.doubt:
        found.append(_SETTLED[best.course.checks])
    if best.failure:
        message = "The server's parser failed and ended the reply, so later text is missing."
        found.append(Finding(Kind.PARSER_ERROR, message, {"error": best.failure.summary}))
    elif best.doubt in (Doubt.SWALLOWED, Doubt.ROUNDED, Doubt.DRAFT):
        message = "The server swallowed or damaged part of what the model wrote."
        found.append(Finding(Kind.TEXT_LOST, message, {"generated_tokens": reply.output_tokens}))
    if best.full or any(attempt.shifted and attempt.released for attempt in made) or best.shifted:
        message = "The reply ran into the context window, not into num_predict."
        found.append(Finding(Kind.WINDOW_FULL, message, {"window": best.window}))
    if best.is_empty:
        found.append(Finding(Kind.EMPTY_REPLY, "The reply is empty."))
    if prompt.forced:
        found.append(Finding(Kind.CALL_FORCED, "Constrained the model to make a call."))
    elif prompt.described:
        found.append(Finding(Kind.TOOLS_IN_PROMPT, "Described the tools in the prompt."))
    if task.think not in (None, "off") and made[0].prompt.think is None:
        message = "This model or server has no thinking setting, so none was sent."
        found.append(Finding(Kind.THINKING_UNSUPPORTED, message))
    for kind in task.hosted_tools:
        message = "Left out a hosted tool, which Ollama cannot run."
        found.append(Finding(Kind.TOOL_LEFT_OUT, message, {"type": kind}))
    return found


def _error(exchange: Exchange, task: TextTask, best: Attempt) -> FlawedReplyError | None:
    """Why the reply cannot be passed off as an answer, if it cannot."""
    reply = best.reply
    if reply.tool_calls:
        return None
    if best.is_cut:
        raises = (task.format or task.must_call) and task.request.raise_on_cut
        return (
            OutputCutError(
                f"The structured output was cut off after {reply.output_tokens:,} tokens. "
                "Raise num_predict (max_tokens), or allow a larger window."
            )
            if raises
            else None
        )
    if best.failure and best.failure.cause is not Cause.PARSER:
        raise best.failure.named(task.model, exchange.catalog.host)
    if task.must_call:
        cause = "Simplify the tool's schema, or use a stronger model."
        if not exchange.info.constrains_output:
            cause = "Ollama cannot constrain MLX and cloud models. Use a local GGUF build of it."
        return UnusableReplyError(
            f"No valid call came from {task.model!r}, though tool_choice requires one. {cause}"
        )
    if best.doubt is Doubt.FAILED or (best.doubt is Doubt.SWALLOWED and best.is_empty):
        return UnusableReplyError(
            f"Ollama swallowed part of the reply of {task.model!r}, most likely a malformed or "
            f"quoted tool call. Try again, or run: ollama-fix doctor {task.model}"
        )
    return None
