"""Judge candidates with the server's own calls as a witness."""

import re
from dataclasses import dataclass, replace

from ollama_fix.core.events import ToolCall
from ollama_fix.core.jsonio import Json, dumps
from ollama_fix.core.parsing.calls import UNKNOWN_FORM, Candidate
from ollama_fix.core.parsing.verdicts import Judge, Verdict, reject
from ollama_fix.core.reply.tap import DAMAGED, Tap
from ollama_fix.core.report import Finding, Kind
from ollama_fix.core.tools.toolbox import Toolbox

SERVER_FORM = "server"
_SHORTEST_CALL = 8
_LONGEST_TOKEN = 16


def names_tool(text: str, name: str) -> bool:
    """The generic parser matches names by substring, so `add_user` can arrive as `add`."""
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


@dataclass(slots=True)
class ServerCall:
    name: str
    arguments: Json
    position: int = -1
    """How much raw text the scanner had followed when the call arrived."""
    candidate: Candidate | None = None
    """Its stand-in, if the scanner did not read the raw text."""
    delivered: ToolCall | None = None


class Witnessed(Judge):
    def __init__(self, toolbox: Toolbox, *, generic: bool, strict: bool, forced: bool) -> None:
        super().__init__(toolbox)
        self._generic, self._strict, self._forced = generic, strict, forced
        self.tap: Tap | None = None
        self.server_calls: list[ServerCall] = []
        self._searched = 0

    def note(self, call: ServerCall, *, in_one_piece: bool) -> None:
        if self.tap and self.tap.following:
            call.position = self.tap.followed.size
            if in_one_piece:  # the generic parser takes each name where it next occurs
                after = self.server_calls[-1].position if self.server_calls else 0
                found = str(self.tap.followed).find(call.name, max(after, 0))
                call.position = found + len(call.name) + _SHORTEST_CALL
        self.server_calls.append(call)

    def admits(self, candidate: Candidate) -> bool:
        parsed = any(call.name == candidate.name for call in self.server_calls)
        return parsed or ((self._forced or not self._strict) and super().admits(candidate))

    def settle(self, candidate: Candidate) -> Verdict:
        if candidate.form == SERVER_FORM:
            twin = next(call for call in self.server_calls if call.candidate is candidate)
            verdict = self.check(candidate, keep_invalid=True)
        elif found := self._twin(candidate):
            twin, verdict = found, self._settle_with(found, candidate)
        else:
            return self._settle_alone(candidate)
        twin.delivered = verdict.call
        return verdict

    def _settle_alone(self, candidate: Candidate) -> Verdict:
        if self._forced or candidate.cut:
            return self.check(candidate)
        if self._strict and not candidate.flaw:
            return reject(candidate, "was not recognised", "it is not in the required format.")
        if DAMAGED in candidate.text and self.tap and self.tap.following and not candidate.flaw:
            reason = "it is not in the required format."
            return reject(replace(candidate, tentative=False), "lost characters in the tap", reason)
        return super().settle(candidate)

    def _twin(self, candidate: Candidate) -> ServerCall | None:
        """The call that the server parsed out of the same text."""
        if not (self.tap and self.server_calls) or candidate.cut:
            return None
        start = str(self.tap.followed).find(candidate.text.strip(), self._searched)
        if start < 0:
            return None
        self._searched = end = start + len(candidate.text.strip())
        tool = self.toolbox.find(candidate.name)
        for call in self.server_calls:
            if call.delivered or not start + _SHORTEST_CALL < call.position <= end + _LONGEST_TOKEN:
                continue
            if tool:
                if self.toolbox.find(call.name) is tool:
                    return call
            elif not self._generic:  # a built-in parser knows its model's syntax and names
                return call if self.toolbox.find(call.name) else None
            elif candidate.form == UNKNOWN_FORM and names_tool(candidate.text, call.name):
                return call
        return None

    def _settle_with(self, twin: ServerCall, candidate: Candidate) -> Verdict:
        """Our reading of the raw text wins, except where it is damaged or we could not read it."""
        arguments = twin.arguments
        if self.toolbox.find(candidate.name) and DAMAGED not in "".join(candidate.arguments):
            arguments = candidate.arguments
            if DAMAGED in candidate.text:
                damaged = [key for key, value in arguments.items() if DAMAGED in dumps(value)]
                if not twin.arguments.keys() >= set(damaged):
                    return self._settle_alone(candidate)
                arguments = arguments | {key: twin.arguments[key] for key in damaged}
        verdict = self.check(Candidate(candidate.text, "", twin.name, arguments), keep_invalid=True)
        if verdict.call and verdict.call.arguments != twin.arguments and not verdict.findings:
            message = f"Corrected arguments of {verdict.call.name!r} that the server had altered."
            corrected = Finding(Kind.CALL_CORRECTED, message, {"tool": verdict.call.name})
            return replace(verdict, findings=(corrected,))
        return verdict

    def withdrawn(self, delivered: list[ToolCall]) -> list[Finding]:
        ids = {call.id for call in delivered}
        message = "Withdrew a call that the server parsed out of text that is not a call."
        return [
            Finding(Kind.CALL_WITHDRAWN, message, {"tool": call.name})
            for call in self.server_calls
            if not (call.delivered and call.delivered.id in ids)
        ]
