"""Hold a candidate against the offered tools, and report what became of it."""

import difflib
from dataclasses import dataclass

from ollama_fix.core.events import ToolCall
from ollama_fix.core.parsing.calls import Candidate
from ollama_fix.core.report import Finding, Kind
from ollama_fix.core.tools.toolbox import Toolbox

CORRECT_IT = (
    "Write the call again correctly, without making up values. "
    "If you lack a value, ask for it in plain text."
)
# Told only to try again, a small model that wanted a missing tool calls whichever one it has.
_DO_WITHOUT = (
    "Do not switch to a tool that does something else, and do not make up values. "
    "Unless you only mistyped the call, explain in plain text why you cannot do this."
)


@dataclass(frozen=True, slots=True)
class Verdict:
    """Without a `call`, the candidate's text comes through as text."""

    call: ToolCall | None = None
    mistake: str = ""
    """What to tell the model when it is asked again."""
    findings: tuple[Finding, ...] = ()


class Judge:
    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox

    def admits(self, candidate: Candidate) -> bool:
        """Whether a call without markup is good. Nothing is recorded."""
        return self.check(candidate).call is not None

    def settle(self, candidate: Candidate) -> Verdict:
        """The final word on a candidate. It is asked once for each, in order."""
        verdict = self.check(candidate)
        if not verdict.call:
            return verdict
        message = f"Recovered a call to {verdict.call.name!r} written as {candidate.form}."
        details = {"tool": verdict.call.name, "form": candidate.form}
        recovered = Finding(Kind.CALL_RECOVERED, message, details)
        return Verdict(verdict.call, findings=(recovered, *verdict.findings))

    def check(self, candidate: Candidate, *, keep_invalid: bool = False) -> Verdict:
        if candidate.cut:
            message = "A call was cut off by the token limit, and was not completed."
            return Verdict(findings=(Finding(Kind.CALL_CUT, message, {"text": candidate.text}),))
        if candidate.flaw:
            return reject(candidate, "could not be read", f"{candidate.flaw}.")
        tool = self.toolbox.find(candidate.name)
        if not tool:
            return self._reject_unknown(candidate)
        checked = tool.check(candidate.arguments)
        findings = []
        if checked.changed:
            message = f"Fitted arguments of {tool.name!r} to their declared types."
            details = {"tool": tool.name, "arguments": checked.changed}
            findings.append(Finding(Kind.ARGUMENT_COERCED, message, details))
        if checked.error:
            if not keep_invalid:
                return reject(candidate, f"fails the schema of {tool.name!r}", f"{checked.error}.")
            message = f"The server's call to {tool.name!r} fails its schema, and is passed on."
            details = {"tool": tool.name, "reason": checked.error}
            findings.append(Finding(Kind.CALL_INVALID, message, details))
        return Verdict(ToolCall(tool.name, checked.arguments), findings=tuple(findings))

    def _reject_unknown(self, candidate: Candidate) -> Verdict:
        if candidate.tentative:
            return Verdict()
        written, names = candidate.name[:128], self.toolbox.names
        reason = f"there is no tool named {written!r}."
        meant = difflib.get_close_matches(written.lower(), names, n=1, cutoff=0.8)
        meant += [name for name in names if written.lower() in (name.lower(), *name.split("_", 1))]
        if meant:
            return reject(
                candidate, "names no offered tool", f"{reason} Did you mean {meant[0]!r}?"
            )
        reason += f" The tools are: {', '.join(names)}."
        return reject(candidate, "names no offered tool", reason, _DO_WITHOUT)


def reject(candidate: Candidate, summary: str, reason: str, advice: str = CORRECT_IT) -> Verdict:
    if candidate.tentative:
        return Verdict()
    message = f"A call {summary}, so it comes through as text."
    finding = Finding(Kind.CALL_REJECTED, message, {"reason": reason})
    return Verdict(mistake=f"Your tool call was not run: {reason} {advice}", findings=(finding,))
