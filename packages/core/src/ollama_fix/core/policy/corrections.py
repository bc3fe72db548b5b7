"""Put the calls of a follow-up in place of the faulty ones, and change nothing else."""

from dataclasses import replace

from ollama_fix.core.policy.outcomes import End, Judged, Outcome
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.tools.changes import Change, allowed_changes, is_mistyped
from ollama_fix.core.tools.toolbox import Tool
from ollama_fix.core.types.events import Delta, TextDelta, ThinkingDelta, ToolCall
from ollama_fix.core.types.report import Finding, Kind, Report

_QUESTION_MARKS = "?？؟⁇❓\u037e"


def corrected(task: TextTask, first: Outcome, second: Outcome) -> Outcome:
    if second.end is not End.MODEL or not second.answers:
        return first
    if not first.faults:  # its call was swallowed, so there is nothing to hold this against
        return second
    if not second.reply.tool_calls:
        return second if _prose_may_replace(task, first, second) else first
    made = [call.verdict.call for call in first.judged if not call.verdict.mistake]
    offered = [
        call
        for call in second.judged
        if call.verdict.call and not call.verdict.mistake and call.verdict.call not in made
    ]
    judged: list[Judged] = []
    for call in first.judged:
        corrections = _take_corrections(task, first, call, offered) if call.verdict.mistake else []
        judged += corrections or [call]
    return _with_calls(first, judged)


def intended_tool(task: TextTask, call: Judged) -> Tool | None:
    """The offered tool of a call whose arguments could be read."""
    name, toolbox = call.candidate.name, task.toolbox
    if call.candidate.flaw and not call.verdict.call:
        return None
    name = call.verdict.call.name if call.verdict.call else name
    return toolbox.find(name) or toolbox.find_misnamed(name)


def _prose_may_replace(task: TextTask, first: Outcome, second: Outcome) -> bool:
    """Only a question takes the place of a call. A model may as well claim that it has paid."""
    if second.faults or second.doubt:
        return False
    if not first.reply.tool_calls:
        return True
    has_good_call = any(call.verdict.call and not call.verdict.mistake for call in first.judged)
    asks = any(mark in second.reply.content for mark in _QUESTION_MARKS)
    return asks and not (has_good_call or task.must_call)


def _take_corrections(
    task: TextTask, first: Outcome, fault: Judged, offered: list[Judged]
) -> list[Judged]:
    """Those of `offered` that may stand for `fault`. They are taken out of that list."""
    if not (fault.verdict.call or intended_tool(task, fault)):
        # It says nothing that could be kept, and may have been several calls.
        claimed = {tool.name for call in first.faults if (tool := intended_tool(task, call))}
        taken = [call for call in offered if _call_of(call).name not in claimed]
        offered[:] = [call for call in offered if _call_of(call).name in claimed]
        return taken
    for index, option in enumerate(offered):
        if (changes := _changes(task, fault, _call_of(option))) is not None:
            del offered[index]
            findings = (*option.verdict.findings, *_report(fault, _call_of(option), changes))
            return [replace(option, verdict=replace(option.verdict, findings=findings))]
    return []


def _call_of(judged: Judged) -> ToolCall:
    assert judged.verdict.call is not None
    return judged.verdict.call


def _changes(task: TextTask, fault: Judged, option: ToolCall) -> list[Change] | None:
    tool, intended = task.toolbox.find(option.name), intended_tool(task, fault)
    same = tool is intended if intended else is_mistyped(fault.candidate.name, option.name)
    if not (tool and same):
        return None
    written = fault.verdict.call.arguments if fault.verdict.call else fault.candidate.arguments
    given = "\n".join(m["content"] for m in task.messages if m["role"] != "assistant")
    return allowed_changes(tool.check(written).arguments, option.arguments, tool.schema, given)


def _report(fault: Judged, call: ToolCall, changes: list[Change]) -> list[Finding]:
    found = []
    if fault.verdict.call and fault.verdict.call.name != call.name:
        message = f"The model corrected a mistyped name to {call.name!r}."
        details = {"tool": call.name, "from": fault.verdict.call.name}
        found.append(Finding(Kind.CALL_CORRECTED, message, details))
    for change in changes:
        message = f"Told of its mistake, the model changed an argument of {call.name!r}."
        values = {"argument": change.argument, "from": change.before, "to": change.after}
        found.append(Finding(Kind.VALUE_CHANGED, message, {"tool": call.name, **values}))
    return found


def _with_calls(first: Outcome, judged: list[Judged]) -> Outcome:
    """The first reply, with other calls. The follow-up's prose speaks of a turn that nobody saw."""
    gone = [call for call in first.judged if not any(call is kept for kept in judged)]
    if not gone:
        return first
    new = [call for call in judged if not any(call is old for old in first.judged)]
    outdated = [finding for call in gone for finding in call.verdict.findings]
    findings = [
        *(f for f in first.reply.report.findings if f not in outdated),
        *(finding for call in new for finding in call.verdict.findings),
    ]

    def without_markup(text: str) -> str:
        for call in gone:
            text = text if call.verdict.call else text.replace(call.candidate.text, "", 1)
        return text.rstrip()

    text = without_markup("".join(d.text for d in first.unreleased if isinstance(d, TextDelta)))
    unreleased: list[Delta] = [d for d in first.unreleased if isinstance(d, ThinkingDelta)]
    if text := text if first.released else text.lstrip():
        unreleased.append(TextDelta(text))
    reply = replace(
        first.reply,
        content=without_markup(first.reply.content).lstrip(),
        tool_calls=[call.verdict.call for call in judged if call.verdict.call],
        finish_reason="length" if first.is_cut else "tool_calls",
        report=Report(tuple(f for f in findings if f.kind is not Kind.THINKING_ONLY)),
    )
    return replace(first, reply=reply, judged=tuple(judged), unreleased=tuple(unreleased))
