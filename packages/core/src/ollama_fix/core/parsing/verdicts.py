"""Hold a candidate against the offered tools, and report what became of it."""

from dataclasses import dataclass

from ollama_fix.core.events import ToolCall
from ollama_fix.core.parsing.calls import Candidate
from ollama_fix.core.report import Finding, Kind
from ollama_fix.core.tools.toolbox import Toolbox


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
            offered = ", ".join(self.toolbox.names)
            advice = f"there is no tool named {candidate.name[:128]!r}. The tools are: {offered}."
            return reject(candidate, "names no offered tool", advice)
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


def reject(candidate: Candidate, summary: str, advice: str) -> Verdict:
    if candidate.tentative:
        return Verdict()
    message = f"A call {summary}, so it comes through as text."
    finding = Finding(Kind.CALL_REJECTED, message, {"reason": advice})
    return Verdict(mistake=f"Your tool call {summary}: {advice}", findings=(finding,))
