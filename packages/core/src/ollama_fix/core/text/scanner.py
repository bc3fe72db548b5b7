"""Split a reply into thinking, answer and calls, as it arrives.

Promises, each of which is a property test:
- Any chunking gives the same result, and released text is never taken back.
- Every character ends up in the thinking, the answer or a call, except markup and its whitespace.
- A quoted call is never a call, and neither is one that was cut off.

Thinking opens only at the start of a reply. A closer with no opener ends thinking only when the
reply is asked for `whole`, since a stream has released the text before it.
"""

from collections.abc import Callable

from ollama_fix.core.text.calls import CallFinder
from ollama_fix.core.text.candidates import Candidate, Judge
from ollama_fix.core.text.cursor import Cursor, Ending, Wait
from ollama_fix.core.text.dialects import GEMMA_CHANNEL, Marker, ThinkingTags
from ollama_fix.core.text.grammar import Grammar, any_of, grammar, until_one_of
from ollama_fix.core.text.transcript import Transcript
from ollama_fix.core.types.events import Reply
from ollama_fix.core.types.report import Finding, Kind, Report


class Scanner:
    """`is_users_tag` tells the thinking tags that the application asked for, which stay text."""

    def __init__(
        self,
        judge: Judge,
        *,
        whole: bool = False,
        rules: Grammar | None = None,
        is_users_tag: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._judge, self._whole, self._rules = judge, whole, rules or grammar()
        self._is_users_tag = is_users_tag
        self.transcript = Transcript(judge, whole=whole)
        self.answer = CallFinder(
            self.transcript.answer, judge, self._rules, self._close_unopened, is_users_tag
        )
        self._thoughts: CallFinder | None = None
        self._cursor = Cursor()
        self._opening: Wait[None] | None = self._read_opening()
        self._lifted = False
        self.in_thinking = False
        """Inline thinking is open."""

    def think(self, text: str) -> None:
        """Take thinking that is already set apart."""
        if self._thoughts is None:
            self._thoughts = CallFinder(self.transcript.thoughts, self._judge, self._rules)
            self.answer.thought = self.transcript.trim_start = True
        self._thoughts.feed(text)

    def feed(self, text: str) -> None:
        if self._opening is not None:
            self._cursor.feed(text)
            next(self._opening, None)
            return
        if self._thoughts is not None:
            self._end_thoughts(Ending.STOP)
        self.answer.feed(text)

    def feed_literal(self, text: str) -> None:
        """Take answer text in which nothing is markup."""
        self._end_opening()
        self.transcript.answer.text(text)

    def open_thinking(self) -> None:
        """The text that follows belongs to thinking, up to a closer."""
        self._opening = self._read_opening(self._rules.thinking.closers)
        self.in_thinking = True

    def close_thinking(self) -> None:
        """We closed the thinking, so a call at its end is a draft. The model may open it again."""
        if self.in_thinking and self._opening is not None:
            self._cursor.ending = Ending.CUT
            next(self._opening, None)
        self._end_thoughts(Ending.CUT)
        self.transcript.interrupt_thinking()
        self._cursor, self.in_thinking = Cursor(), False
        self._opening = self._read_opening(again=True)

    def insert(self, candidate: Candidate) -> None:
        """Take a call that the server parsed."""
        if self.in_thinking:
            self.think("")
            assert self._thoughts is not None
            self._thoughts.insert(candidate)
        else:
            self._end_opening(leftover=GEMMA_CHANNEL)
            self.answer.insert(candidate)

    def finish(self, ending: Ending, *, marker_erased: bool = False) -> Reply:
        """`marker_erased` says that the model wrote a token that the text does not show."""
        if self._opening is not None:
            self._cursor.ending = ending
            next(self._opening, None)
        self._end_thoughts(ending)
        self.answer.finish(ending, marker_erased=marker_erased)
        transcript = self.transcript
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

    def _end_opening(self, leftover: str | None = None) -> None:
        if self._opening is not None:
            self._opening = None
            self._cursor.pos = len(self._cursor.text)
            held = self._cursor.take()
            self.answer.feed("" if held.strip() == leftover else held)
        self._end_thoughts(Ending.STOP)

    def _end_thoughts(self, ending: Ending) -> None:
        if self._thoughts is not None:
            self._thoughts.finish(ending)
            self._thoughts = None

    def _close_unopened(self, closer: str) -> None:
        self._lifted |= self._whole
        self.transcript.close_unopened(closer)

    def _read_opening(
        self, open_until: tuple[Marker | None, ...] = (), *, again: bool = False
    ) -> Wait[None]:
        """Read thinking at the start of the reply, then hand over to the answer."""
        cursor, rules = self._cursor, self._rules
        if open_until:
            # The prompt opened thinking, and the model may still write the tag itself.
            yield from cursor.skip()
            if self.transcript.thinking.size or not (
                yield from cursor.match(rules.thinking_opener)
            ):
                cursor.rewind(0)
            cursor.take()
            yield from self._read_thinking(open_until)
        may_open = again or not self.answer.thought
        while rules.may_start_marker((yield from cursor.skip())):
            start = cursor.offset
            if (yield from self._is_empty_channel()):
                cursor.take()
            elif may_open and (opened := (yield from rules.thinking.open(cursor))):
                tags, opener = opened
                if self._is_users_tag(opener[0]) or not (yield from self._will_close(tags)):
                    break
                cursor.take()
                self._lifted, may_open = True, tags.repeats
                yield from self._read_thinking((tags.closer,))
            elif (yield from cursor.match(rules.lone_closer)):
                if self._is_users_tag(cursor.between(start, cursor.offset)):
                    break
                cursor.take()
                self.transcript.trim_start = True
            else:
                break
        self._opening = None
        cursor.pos = len(cursor.text)
        if (rest := cursor.take()).strip():
            self.feed(rest)
        elif rest:
            self.answer.feed(rest)

    def _is_empty_channel(self) -> Wait[bool]:
        """Pass the name of Gemma's thinking channel, if a call comes straight after it."""
        cursor, start = self._cursor, self._cursor.offset
        if self._judge.names and (yield from cursor.accept(GEMMA_CHANNEL)):
            yield from cursor.skip()
            for opener in self._rules.call_opener, any_of("call:"):
                if (yield from cursor.sees(opener)):
                    return True
        cursor.rewind(start)
        return False

    def _will_close(self, tags: ThinkingTags) -> Wait[bool]:
        if not tags.needs_closer:
            return True
        cursor, start = self._cursor, self._cursor.offset
        while (yield from cursor.skip(until_one_of(tags.closer))):
            if (yield from cursor.sees(any_of(tags.closer))):
                cursor.rewind(start)
                return True
            cursor.pos += 1
        return False

    def _read_thinking(self, closers: tuple[Marker | None, ...]) -> Wait[None]:
        cursor, closer, plain = self._cursor, any_of(*closers), until_one_of(*closers)
        self.in_thinking = self.answer.thought = self.transcript.trim_start = True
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
