"""Split a reply into thinking, answer and calls, as it arrives.

Promises, each of which is a property test:
- Any chunking gives the same result, and released text is never taken back.
- Every character ends up in the thinking, the answer or a call, except markup and its whitespace.
- A quoted call is never a call, and neither is one that was cut off.

Thinking opens only at the start of a reply. A closer with no opener ends thinking only when the
reply is asked for `whole`, since a stream has released the text before it.
"""

from ollama_fix.core.events import Event, Reply
from ollama_fix.core.parsing.calls import CallFinder, Candidate
from ollama_fix.core.parsing.cursor import Cursor, Ending, Wait
from ollama_fix.core.parsing.dialects import Marker
from ollama_fix.core.parsing.grammar import any_of, grammar, until_one_of
from ollama_fix.core.parsing.transcript import Transcript
from ollama_fix.core.parsing.verdicts import Judge
from ollama_fix.core.report import Finding, Kind, Report
from ollama_fix.core.tools.toolbox import Toolbox, ToolSpecs


class Scanner:
    def __init__(self, judge: Judge, *, whole: bool = False) -> None:
        self._names = judge.toolbox.names
        self._whole = whole
        self._transcript = Transcript(judge, whole=whole)
        self.events: list[Event] = self._transcript.events
        """Events not yet taken. The caller clears this list."""
        self._thoughts: CallFinder | None = None
        self._answer = CallFinder(
            self._transcript.answer, self._names, judge.admits, self._close_unopened
        )
        self._cursor = Cursor()
        self._opening: Wait[None] | None = self._read_opening()
        self._thought = False
        self._lifted = False
        self.in_thinking = False
        """Inline thinking is open."""

    def think(self, text: str) -> None:
        """Take thinking that the server has already set apart."""
        if self._thoughts is None:
            self._thoughts = CallFinder(self._transcript.thoughts, self._names)
            self._thought = self._transcript.trim_start = True
        self._thoughts.feed(text)

    def feed(self, text: str) -> None:
        if self._opening is not None:
            self._cursor.feed(text)
            next(self._opening, None)
            return
        if self._thoughts is not None:
            self._end_thoughts(Ending.STOP)
        self._answer.feed(text)

    def feed_literal(self, text: str) -> None:
        """Take answer text in which nothing is markup."""
        self.interrupt()
        self.restore(text)

    def resume_thinking(self) -> None:
        """The text that follows belongs to thinking, up to a closer."""
        self._opening = self._read_opening(grammar().thinking.closers)

    def interrupt(self) -> bool:
        """Release what is held, as the server took markup out here. Would a call count here?"""
        if self.in_thinking:
            return False
        if self._opening is not None:
            self._opening = None
            self._cursor.pos = len(self._cursor.text)
            self._answer.feed(self._cursor.take())
        self._end_thoughts(Ending.STOP)
        return not self._answer.restart()

    def restore(self, text: str) -> None:
        """Put back the text of a withdrawn call, after `interrupt`. It cannot become a call."""
        lane = self._transcript.thoughts if self.in_thinking else self._transcript.answer
        lane.text(text)

    def insert(self, candidate: Candidate) -> None:
        """Place a call that the server parsed, after `interrupt`."""
        self._transcript.answer.candidate(candidate)

    def finish(self, ending: Ending) -> Reply:
        if self._opening is not None:
            self._cursor.ending = ending
            next(self._opening, None)
        self._end_thoughts(ending)
        self._answer.finish(ending)
        transcript = self._transcript
        transcript.finish(ending)
        calls = [item.verdict.call for item in transcript.settled if item.verdict.call]
        findings = [finding for item in transcript.settled for finding in item.verdict.findings]
        content, thinking = str(transcript.content), str(transcript.thinking)
        if self._lifted and thinking:
            findings.insert(0, Finding(Kind.THINKING_LIFTED, "Lifted thinking out of the answer."))
        if thinking and not (content.strip() or calls):
            findings.append(Finding(Kind.THINKING_ONLY, "The model thought but gave no answer."))
        return Reply(
            content,
            thinking,
            calls,
            "length" if ending is Ending.CUT else "tool_calls" if calls else "stop",
            Report(tuple(findings)),
        )

    @property
    def mistakes(self) -> list[str]:
        """What was wrong with the marked calls that were rejected."""
        return [item.verdict.mistake for item in self._transcript.settled if item.verdict.mistake]

    @property
    def call_texts(self) -> list[str]:
        """The text of each accepted call, as the model wrote it."""
        return [item.candidate.text for item in self._transcript.settled if item.verdict.call]

    def _end_thoughts(self, ending: Ending) -> None:
        if self._thoughts is not None:
            self._thoughts.finish(ending)
            self._thoughts = None

    def _close_unopened(self, closer: str) -> None:
        self._lifted |= self._whole
        self._transcript.close_unopened(closer)

    def _read_opening(self, open_until: tuple[Marker | None, ...] = ()) -> Wait[None]:
        """Read thinking at the start of the reply, then hand over to the answer."""
        cursor, rules = self._cursor, grammar()
        if open_until:
            yield from self._read_thinking(open_until)
        may_open = not self._thought
        while rules.may_start_marker((yield from cursor.skip())):
            if may_open and (opened := (yield from rules.thinking.open(cursor))):
                cursor.take()
                self._lifted, may_open = True, opened[0].repeats
                yield from self._read_thinking((opened[0].closer,))
                if not may_open:
                    self._answer.ignore_closers()
            elif (yield from cursor.match(rules.lone_closer)):
                cursor.take()
                self._transcript.trim_start = True
            else:
                break
        self._opening = None
        cursor.pos = len(cursor.text)
        if (rest := cursor.take()).strip():
            self.feed(rest)
        elif rest:
            self._answer.feed(rest)

    def _read_thinking(self, closers: tuple[Marker | None, ...]) -> Wait[None]:
        cursor, closer, plain = self._cursor, any_of(*closers), until_one_of(*closers)
        self.in_thinking = self._transcript.trim_start = True
        last = ""
        while True:
            run = plain.match(cursor.text, cursor.pos)
            assert run is not None
            cursor.pos = run.end()
            if text := cursor.take():
                last = text[-1]
                self.think(text)
            if cursor.pos == len(cursor.text):
                if cursor.ending:
                    return
                yield
            elif not (yield from cursor.match(closer)):
                cursor.pos += 1
            elif last != "`" or (yield from cursor.peek()) != "`":  # not `</think>` in code
                cursor.take()
                self.in_thinking = False
                return


def parse_reply(text: str, tools: ToolSpecs | None = None, *, finished: bool = True) -> Reply:
    """Split a model's raw text into `content`, `thinking` and `tool_calls`.

    Pass `finished=False` if a token limit ended the text, so that a cut call is not completed.
    """
    scanner = Scanner(Judge(Toolbox.of(tools)), whole=True)
    scanner.feed(text)
    return scanner.finish(Ending.STOP if finished else Ending.CUT)
