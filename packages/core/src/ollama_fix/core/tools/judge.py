"""Hold a candidate against the offered tools, and report what became of it."""

import difflib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ollama_fix.core.text.candidates import Candidate, Verdict
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.arguments import Checked, unwrap
from ollama_fix.core.tools.guesses import Batch
from ollama_fix.core.tools.mentions import LastStep, is_an_example
from ollama_fix.core.tools.toolbox import Tool, Toolbox
from ollama_fix.core.types.events import Reply, ToolCall, new_call_id
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import ToolSpecs

CORRECT_IT = (
    "Write the call again correctly, without making up values. "
    "If you lack a value, ask for it in plain text."
)
# Told only to try again, a small model that wanted a missing tool calls whichever one it has.
_DO_WITHOUT = (
    "Do not switch to a tool that does something else, and do not make up values. "
    "Unless you only mistyped the call, explain in plain text why you cannot do this."
)
_WORD = re.compile(r"[\w.:/-]+")
_CALLS_END = re.compile(r"(?:</\w+>|\}[\s)\]]*)\s*$")


@dataclass(frozen=True)
class Bypassed:
    """What the server's parser would have delivered from this reply, had it run."""

    opener: str
    """Its calls start with this. If that is empty, they make up the whole answer."""
    json_only: bool = False
    any_name: bool = False


class Judge:
    def __init__(
        self,
        toolbox: Toolbox,
        *,
        strict: bool = False,
        bypassed: Bypassed | None = None,
        new_id: Callable[[], str] = new_call_id,
        history: Sequence[Message] = (),
        must_call: bool = False,
    ) -> None:
        self._toolbox, self._strict, self._bypassed = toolbox, strict, bypassed
        self._new_id, self._last_step = new_id, LastStep(() if must_call else history)
        self._history = history
        self.start_over()

    def start_over(self) -> None:
        self._batch, self._holding = Batch(self._history, self._toolbox), False
        self._last_run = ""  # how the markup of the latest calls began

    @property
    def names(self) -> Sequence[str]:
        return self._toolbox.names

    def recognises(self, name: str) -> bool:
        return bool(self._toolbox.find(name) or self._toolbox.find_misnamed(name))

    def settle(self, candidate: Candidate) -> Verdict:
        """Later calls may count on a held one, so they wait with it. Stock's are never held."""
        verdict = self.weigh(candidate)
        if not (verdict.call or verdict.mistake):
            return verdict
        name = verdict.call.name if verdict.call else candidate.name
        if not self.stock_delivers(candidate):
            if self._holding:
                return _hold(name, "it follows one that was held back")
            if key := self._batch.guess_in(name, candidate.arguments):
                self._holding = True
                return _hold(name, "it acts on a guess at an earlier call's result", argument=key)
        if verdict.call:
            self._batch.add(name, verdict.call.arguments)
        return verdict

    def weigh(self, candidate: Candidate) -> Verdict:
        if candidate.cut:
            message = "A call was cut off by the token limit, and was not completed."
            return Verdict(findings=(Finding(Kind.CALL_CUT, message, {"text": candidate.text}),))
        stock = self.stock_delivers(candidate)
        if candidate.flaw and stock:
            candidate = self._salvage(candidate)
        if candidate.flaw:
            verdict = _reject(candidate, "could not be read", f"{candidate.flaw}.")
            if candidate.unfinished:
                message = "The reply stopped inside a call, as it does at a stop sequence."
                cut = Finding(Kind.CALL_CUT, message, {"text": candidate.text})
                return replace(verdict, findings=(*verdict.findings, cut))
            return verdict
        if self._strict and not stock:
            return _reject(candidate, "was not recognised", "it is not in the required format.")
        if tool := self._toolbox.find(candidate.name):
            return self._accept(candidate, tool, _check(tool, candidate.arguments), stock=stock)
        if tool := self._toolbox.find_misnamed(candidate.name):
            checked = _check(tool, candidate.arguments)
            if not checked.error and tool.declares(checked.arguments):
                return self._accept(candidate, tool, checked, stock=stock)
        return self._reject_unknown(candidate, stock=stock)

    def stock_delivers(self, candidate: Candidate) -> bool:
        """Whether the caller would have got a call out of this text without us."""
        bypassed, text = self._bypassed, candidate.text.lstrip()
        if candidate.parsed or candidate.in_thinking or not bypassed:
            return bool(candidate.parsed)
        if text.startswith((",", "{")) and self._last_run:  # a later call inside the same markup
            start = self._last_run
        else:
            start = self._last_run = text[:64]
        if not start.startswith(bypassed.opener or ("{", "[")):
            return False
        return not bypassed.json_only or _first_object(text) is not None

    def _salvage(self, candidate: Candidate) -> Candidate:
        """Ollama's generic parser takes a tool's name and the next object, whatever is around."""
        text, arguments = candidate.text, _first_object(candidate.text)
        words = _WORD.findall(text.partition("{")[0])
        tool = next(filter(None, map(self._toolbox.find, words)), None)
        if arguments and not tool and isinstance(name := arguments.get("name"), str):
            tool, arguments = self._toolbox.find(name), arguments.get("arguments")
        closed = _CALLS_END.search(text[-64:])
        if closed and tool and isinstance(arguments, dict) and tool.declares(arguments):
            return replace(candidate, name=tool.name, arguments=arguments, flaw="")
        return candidate

    def _accept(
        self, candidate: Candidate, tool: Tool, checked: Checked, *, stock: bool
    ) -> Verdict:
        call = self._call(candidate, tool.name, checked.arguments)
        findings, details = [], {"tool": tool.name}
        if not stock:
            before = candidate.preamble
            if is_an_example(before) or self._last_step.is_recalled(
                tool.name, call.arguments, before
            ):
                message = (
                    "A call is only an example or a recollection, so it comes through as text."
                )
                return Verdict(findings=(Finding(Kind.CALL_REJECTED, message, details),))
            message = f"Recovered a call to {tool.name!r} written as {candidate.form}."
            findings.append(
                Finding(Kind.CALL_RECOVERED, message, details | {"form": candidate.form})
            )
        if candidate.name.removeprefix("functions.") != tool.name.removeprefix("functions."):
            message = f"Took a name in another spelling for {tool.name!r}."
            findings.append(Finding(Kind.CALL_CORRECTED, message, details))
        if checked.changed:
            message = f"Fitted arguments of {tool.name!r} to their declared types."
            changed = {"tool": tool.name, "arguments": checked.changed}
            findings.append(Finding(Kind.ARGUMENT_COERCED, message, changed))
        if not checked.error:
            return Verdict(call, findings=tuple(findings))
        summary = f"fails the schema of {tool.name!r}"
        verdict = _refuse(summary, f"{checked.error}.", CORRECT_IT, call if stock else None)
        kept = tuple(findings) if stock else ()
        return replace(verdict, findings=kept + verdict.findings)

    def _call(self, candidate: Candidate, name: str, arguments: Json) -> ToolCall:
        return ToolCall(
            name, arguments, candidate.parsed.id if candidate.parsed else self._new_id()
        )

    def _reject_unknown(self, candidate: Candidate, *, stock: bool) -> Verdict:
        if not candidate.marked:
            return Verdict()
        written, names, advice = candidate.name[:128], self.names, CORRECT_IT
        reason = f"there is no tool named {written!r}."
        meant = difflib.get_close_matches(written.lower(), names, n=1, cutoff=0.8)
        meant += [name for name in names if written.lower() in (name.lower(), *name.split("_", 1))]
        if meant:
            reason += f" Did you mean {meant[0]!r}?"
        else:
            reason, advice = f"{reason} The tools are: {', '.join(names)}.", _DO_WITHOUT
        passes = candidate.parsed or (stock and self._bypassed and self._bypassed.any_name)
        arguments = Tool(written, "", {}).check(candidate.arguments).arguments
        call = self._call(candidate, candidate.name, arguments) if passes else None
        return _refuse("names no offered tool", reason, advice, call)


def _check(tool: Tool, arguments: Json) -> Checked:
    if not (envelope := unwrap(arguments, tool.name, tool.schema)):
        return tool.check(arguments)
    key, inner = envelope
    checked = tool.check(inner)
    return replace(checked, changed=[key, *checked.changed])


def _first_object(text: str) -> Json | None:
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except ValueError, RecursionError:
        return None


def _hold(name: str, reason: str, **details: str) -> Verdict:
    message = f"Held back a call, as {reason}. The model can make it once it has the result."
    return Verdict(
        findings=(Finding(Kind.CALL_HELD, message, {"tool": name, **details}),), held=True
    )


def _reject(candidate: Candidate, summary: str, reason: str) -> Verdict:
    return _refuse(summary, reason, CORRECT_IT, None) if candidate.marked else Verdict()


def _refuse(summary: str, reason: str, advice: str, call: ToolCall | None) -> Verdict:
    """`call` is what stock would deliver, so that the agent's own error path can run."""
    if call:
        message = f"A call {summary}, and is passed on as Ollama would."
        finding = Finding(Kind.CALL_INVALID, message, {"tool": call.name, "reason": reason})
    else:
        message = f"A call {summary}, so it comes through as text."
        finding = Finding(Kind.CALL_REJECTED, message, {"reason": reason})
    return Verdict(call, f"Your tool call was not run: {reason} {advice}", (finding,))


def parse_reply(text: str, tools: ToolSpecs | None = None, *, finished: bool = True) -> Reply:
    """Split a model's raw text into `content`, `thinking` and `tool_calls`.

    Pass `finished=False` if a token limit ended the text, so that a cut call is not completed.
    """
    scanner = Scanner(Judge(Toolbox.of(tools)), whole=True)
    scanner.feed(text)
    return scanner.finish(Ending.STOP if finished else Ending.CUT)
