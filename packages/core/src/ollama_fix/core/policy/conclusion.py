"""Make the reply out of the result that stands, and say what was done for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ollama_fix.core.policy.outcomes import End, Outcome
from ollama_fix.core.policy.steps import Abilities, Need
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.structured import structured_answer
from ollama_fix.core.server.failures import Cause
from ollama_fix.core.types.errors import OllamaFixError, OutputCutError, UnusableReplyError
from ollama_fix.core.types.events import Delta, Reply, TextDelta
from ollama_fix.core.types.report import Finding, Kind, Report
from ollama_fix.core.types.requests import ChatRequest
from ollama_fix.core.types.usage import Usage, of_one_reply


@dataclass(frozen=True)
class Conclusion:
    reply: Reply
    """Its report holds the policy's findings and the discarded tokens."""
    counts: Usage
    result: Outcome
    unreleased: tuple[Delta, ...]
    error: OllamaFixError | None = None
    """Why the reply cannot be passed off as an answer."""
    overflows: bool = False
    """It is half a call at the end of the largest window. Agents compact on an overflow."""


def conclude(
    task: TextTask, outcomes: Sequence[Outcome], best: Outcome, can: Abilities
) -> Conclusion:
    reply, unreleased = best.reply, best.unreleased
    findings = [*_asked_again(outcomes), *reply.report.findings, *_findings(task, outcomes, best)]
    if task.format and not reply.tool_calls:
        if (answer := structured_answer(reply.content, task.format)) is None:
            findings.append(Finding(Kind.FORMAT_UNMET, "The answer does not follow `format`."))
        elif answer != reply.content and not best.released:
            thoughts = (delta for delta in unreleased if not isinstance(delta, TextDelta))
            reply, unreleased = replace(reply, content=answer), (*thoughts, TextDelta(answer))
    calls = reply.tool_calls
    if calls[1:] and isinstance(task.request, ChatRequest) and not task.request.parallel_tool_calls:
        message = f"Kept the first of {len(calls)} calls, as parallel calls are off."
        dropped, calls = {"tools": [call.name for call in calls[1:]]}, calls[:1]
        findings.append(Finding(Kind.CALLS_DROPPED, message, dropped))
    spent = [outcome.counts for outcome in outcomes]
    counts = of_one_reply(best.parts, spent)
    report = Report(
        tuple(findings),
        discarded_input_tokens=sum(each.read for each in spent if each not in best.parts),
        discarded_output_tokens=sum(each.written for each in spent) - counts.written,
    )
    reply = replace(reply, tool_calls=calls, report=report, stats=counts.put_in(reply.stats))
    return Conclusion(
        reply, counts, best, unreleased, _error(task, best, can), _overflows(best, can)
    )


def _asked_again(outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    for outcome in outcomes[1:]:
        reason = outcome.step.reason or outcome.step.move.value
        failed = " The server failed that attempt." if outcome.end is End.FAILURE else ""
        yield Finding(Kind.ASKED_AGAIN, f"Asked again, because {reason}.{failed}")


def _findings(task: TextTask, outcomes: Sequence[Outcome], best: Outcome) -> Iterator[Finding]:
    yield from best.step.findings
    for name in best.withdrawn:
        message = "Withdrew a call that the server makes out of text that is not a call."
        yield Finding(Kind.CALL_WITHDRAWN, message, {"tool": name})
    if best.parser_error:
        message = "The server's parser failed and ended the reply, so later text is missing."
        yield Finding(Kind.PARSER_ERROR, message, {"error": best.parser_error.summary})
    elif best.doubt not in (None, Doubt.QUOTED):
        message = "The server swallowed or damaged part of what the model wrote."
        yield Finding(Kind.TEXT_LOST, message, {"generated_tokens": best.written})
    if best.end is End.WINDOW or best.shifted or any(o.shifted and o.released for o in outcomes):
        message = "The reply ran into the context window, not into num_predict."
        yield Finding(Kind.WINDOW_FULL, message, {"window": best.window})
    if best.end is End.LOOP:
        yield Finding(Kind.LOOP_STOPPED, "Ended the reply, which was repeating itself.")
    if best.is_empty:
        yield Finding(Kind.EMPTY_REPLY, "The reply is empty.")
    if best.prompt.forced:
        yield Finding(Kind.CALL_FORCED, "Constrained the model to make a call.")
    elif best.prompt.described:
        yield Finding(Kind.TOOLS_IN_PROMPT, "Described the tools in the prompt.")
    if task.think not in (None, "off") and outcomes[0].prompt.think is None:
        message = "This model or server has no thinking setting, so none was sent."
        yield Finding(Kind.THINKING_UNSUPPORTED, message)
    for kind in task.hosted_tools:
        message = "Left out a hosted tool, which Ollama cannot run."
        yield Finding(Kind.TOOL_LEFT_OUT, message, {"type": kind})


def _overflows(best: Outcome, can: Abilities) -> bool:
    cut_call = Kind.CALL_CUT in best.reply.report.kinds or best.doubt is Doubt.SWALLOWED
    at_the_end = best.end is End.WINDOW and not can.may(Need.ROOM)
    return at_the_end and cut_call and bool(best.prompt.toolbox) and not best.reply.tool_calls


def _error(task: TextTask, best: Outcome, can: Abilities) -> OllamaFixError | None:
    if best.reply.tool_calls:
        return None
    if best.is_cut:
        if not ((task.format or task.must_call) and task.request.raise_on_cut):
            return None
        return OutputCutError(
            f"The structured output was cut off after {best.written:,} tokens. "
            "Raise num_predict (max_tokens), or allow a larger window."
        )
    if best.parser_error and best.parser_error.cause is not Cause.PARSER:
        return best.parser_error.named(task.model, can.host)
    if task.must_call:
        cause = "Simplify the tool's schema, or use a stronger model."
        if best.faults:
            cause = "The report has the call that it wrote, and what is wrong with it."
        elif not can.model.constrains_output:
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
