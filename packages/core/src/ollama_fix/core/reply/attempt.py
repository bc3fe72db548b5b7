"""One attempt, as `feed()` and `finish()`: where the server's fields meet ours."""

import re
from dataclasses import replace

from ollama_fix.core.events import Reply
from ollama_fix.core.jsonio import Json, decode_object, dumps
from ollama_fix.core.parsing import envelopes
from ollama_fix.core.parsing.calls import Candidate
from ollama_fix.core.parsing.cursor import Ending, UnreadableError
from ollama_fix.core.parsing.literals import parse_literal
from ollama_fix.core.parsing.scanner import Scanner
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.history import call_as_text
from ollama_fix.core.reply.losses import Ledger, may_be_rounded
from ollama_fix.core.reply.tap import DAMAGED, Tap, mend
from ollama_fix.core.reply.witness import SERVER_FORM, ServerCall, Witnessed, names_tool
from ollama_fix.core.report import Finding, Kind, Report
from ollama_fix.core.request import Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.settings import Settings

_UNMARKED = re.compile(r"\s*(?:\{|\[\s*\{)")
_OPENS_QUOTE = re.compile(r"`|~~~|\n *>|\n\n(?: {4}|\t)")
_LOOKS_LIKE_A_CALL = re.compile(r"\s*(?:<[^<>\s]+>|\[[A-Z_]+\])\S*\s*[\[{]")
_RAW_IN_ERROR = re.compile(r"raw='(.*)', err=", re.DOTALL)


def _is_plain_markup(raw: str, name: str, *, first: bool) -> bool:
    """Whether `raw` is a call to exactly this tool, in a tag that we do not know, unquoted."""
    quoted = _OPENS_QUOTE.search(raw, 0, max(raw.find(name), 0))
    return names_tool(raw, name) and not (quoted or (first and _UNMARKED.match(raw)))


class Attempt:
    def __init__(
        self, task: Task, backend: Backend, settings: Settings, prompt: Prompt, *, whole: bool
    ) -> None:
        self._model, self._backend, self._prompt = task.model, backend, prompt
        self._judge = Witnessed(
            prompt.toolbox, generic=backend.generic, strict=settings.strict, forced=prompt.forced
        )
        self._scanner = Scanner(self._judge, whole=whole)
        self.events = self._scanner.events
        self._tap: Tap | None = None
        self._stops = task.options.get("stop") or backend.stops
        self._ledger: Ledger | None = None
        may_discard_thinking = backend.parser and backend.thinking and prompt.think is False
        if prompt.parsed and backend.has_window and not (prompt.tap or may_discard_thinking):
            self._ledger = Ledger(backend)
        self._logprobs: list[Json] | None = [] if task.request.logprobs else None
        self._delivered = self._answered = False
        self._findings: list[Finding] = []
        self.stats: Json | None = None
        """The server's last line, once it has come."""
        self.thought = False
        self.lost = False
        """Part of what the model wrote is missing or damaged."""
        self.parser_error: RefusalError | None = None
        self.mistakes: list[str] = []

    @property
    def inside_call(self) -> bool:
        return self._tap is not None and self._tap.following

    def feed(self, line: Json) -> None:
        message = line.get("message") or {}
        content = message.get("content") or ""
        thinking = message.get("thinking") or message.get("reasoning") or ""
        if logprobs := line.get("logprobs"):
            if self._logprobs is not None:
                self._logprobs += logprobs
            if self._tap is None and self._prompt.tap:
                self._tap = Tap(self._scanner, self._backend, self._deliver, self._stops)
                self._judge.tap = self._tap
        raw = "".join([item["token"] for item in logprobs]) if logprobs else ""
        if line.get("done"):
            self.stats = {k: v for k, v in line.items() if k not in ("message", "logprobs")}
            content = self._without_echo(content, raw)
        if self._tap is None:
            self._deliver(thinking, content)
        else:
            self._tap.feed(raw, thinking, content)
        if calls := message.get("tool_calls"):
            # A parser that is flushed at a token limit may hand over half a call.
            flushed = line.get("done_reason") == "length" and not self._backend.generic
            for call in calls:
                self._take_call(call["function"], cut=flushed and call is calls[-1])

    def _without_echo(self, content: str, raw: str) -> str:
        """With `{` as its tag, the generic parser repeats the end of a first token like `[{`."""
        if not (self._backend.generic and self._prompt.tools and content):
            return content
        if raw and self._tap:
            raw = mend(raw, content)
            echoed = content.startswith(raw) and content[len(raw) :].startswith(("{", "["))
            return raw if echoed else content
        untagged = self._backend.template.call_tag in ("", "[")
        return "" if untagged and self._answered and content[0] in "{[" else content

    def _deliver(self, thinking: str, content: str) -> None:
        if thinking:
            self.thought = self._delivered = True
            if not self._prompt.hides_thinking:
                self._scanner.think(thinking)
        if content:
            self._delivered = True
            self._answered = self._answered or not content.isspace()
            if self._backend.parser == "harmony" and not self._prompt.described:
                self._scanner.feed_literal(content)  # the final channel is text
            else:
                self._scanner.feed(content)
        if self._ledger:
            self._ledger.add_text(thinking + content)

    def _take_call(self, function: Json, *, cut: bool) -> None:
        arguments = function.get("arguments") or {}
        if isinstance(arguments, str):
            arguments = decode_object(arguments) or {}
        call = ServerCall(function.get("name", ""), arguments)
        self._delivered = True
        if self._ledger:
            self._ledger.add_call(call.name, arguments)
        if not self.inside_call:
            self._place(call, cut=cut)
        self._judge.note(call, in_one_piece=self.stats is not None and self._backend.generic)

    def _place(self, call: ServerCall, *, cut: bool) -> None:
        """Put a call whose markup we did not see, or do not know, where it stood."""
        scanner, tap, generic = self._scanner, self._tap, self._backend.generic
        raw = tap.take_call() if tap else ""
        first = not self._judge.server_calls
        if tap and generic and raw and not _is_plain_markup(raw, call.name, first=first):
            tap.follow(raw)  # so the scanner decides
            return
        text = raw or self._as_text(call)
        if scanner.interrupt() and self._prompt.toolbox:
            call.candidate = Candidate(text, SERVER_FORM, call.name, call.arguments, cut=cut)
            scanner.insert(call.candidate)
            self.lost |= generic and may_be_rounded(call.arguments, raw)
        elif tap:
            tap.follow(raw)
        else:
            self.lost |= generic  # that parser swallows whatever follows a call
            scanner.restore(text)

    def _as_text(self, call: ServerCall) -> str:
        if self._backend.parser not in ("qwen3-coder", "qwen3.5"):
            return call_as_text(call.name, call.arguments, self._backend.template)
        values = {k: v if isinstance(v, str) else dumps(v) for k, v in call.arguments.items()}
        body = "".join(f"<parameter={k}>\n{v}\n</parameter>\n" for k, v in values.items())
        return f"<tool_call>\n<function={call.name}>\n{body}</function>\n</tool_call>"

    def finish(self, parser_error: RefusalError | None = None) -> Reply:
        # After a parser error the server sends no closing line, and so no counts.
        stats = self.stats or {"model": self._model, "done": True, "done_reason": "stop"}
        self.parser_error = parser_error
        cut = stats.get("done_reason") == "length"
        ending = Ending.ERROR if parser_error else Ending.CUT if cut else Ending.STOP
        if self._tap:
            self._recover(self._tap, ending)
        elif parser_error:
            self._recover_from_error(parser_error)
        reply = self._scanner.finish(ending)
        self.mistakes = self._scanner.mistakes
        withdrawn = self._judge.withdrawn(reply.tool_calls)
        self._check_for_loss(reply, stats.get("eval_count", 0))
        if self._logprobs is not None:
            stats["logprobs"] = self._logprobs
        findings = (*reply.report.findings, *withdrawn, *self._findings)
        return replace(reply, report=Report(findings), stats=stats)

    def as_written(self, reply: Reply) -> str:
        """The reply as the model wrote it, to show it its mistake."""
        return "\n".join(filter(None, [*self._scanner.call_texts, reply.content]))

    def _recover(self, tap: Tap, ending: Ending) -> None:
        rest = tap.finish(ending, delivered=self._delivered)
        if _LOOKS_LIKE_A_CALL.match(rest) and self._prompt.toolbox and self._scanner.interrupt():
            flaw = "it is not in the required format"
            self._scanner.insert(Candidate(rest, flaw=flaw, cut=ending is Ending.CUT))
        elif rest:
            tap.recovered = True
            tap.follow(rest)

    def _recover_from_error(self, error: RefusalError) -> None:
        """Harmony quotes the arguments but not the name, so only one tool may fit them."""
        found = _RAW_IN_ERROR.search(error.message)
        if not (found and self._prompt.toolbox and self._scanner.interrupt()):
            self.lost = True
            return
        value = parse_literal(found[1])
        fitting = [
            (tool.name, value)
            for tool in self._prompt.toolbox.tools
            if value and isinstance(value, dict)
            if value.keys() <= tool.schema.get("properties", {}).keys()
            if not tool.check(value).error
        ]
        try:
            calls = fitting if len(fitting) == 1 else envelopes.calls_in(value, marked=False)
            candidates = [Candidate(found[1], "parser error", *call) for call in calls]
        except UnreadableError:
            candidates = [Candidate(found[1], flaw="the arguments are not valid JSON")]
        for candidate in candidates:
            self._scanner.insert(candidate)

    def _check_for_loss(self, reply: Reply, generated: int) -> None:
        tap, findings = self._tap, self._findings
        if tap and tap.following and DAMAGED in reply.content:
            self.lost = True
        if self._ledger and self._ledger.falls_short_of(generated):
            self.lost = True
        if tap and (tap.recovered or (tap.following and not reply.tool_calls and reply.content)):
            findings.append(Finding(Kind.TEXT_RECOVERED, "Recovered text that the server held."))
        if not (reply.content.strip() or reply.thinking or reply.tool_calls):
            self.lost |= generated > 1 and not self._delivered
            findings.append(Finding(Kind.EMPTY_REPLY, "The reply is empty."))
        if self.parser_error:
            message = "The server's parser failed and ended the reply, so later text is missing."
            findings.append(
                Finding(Kind.PARSER_ERROR, message, {"error": self.parser_error.summary})
            )
        if self.lost:
            message = "The server swallowed or damaged part of what the model wrote."
            findings.append(Finding(Kind.TEXT_LOST, message, {"generated_tokens": generated}))
