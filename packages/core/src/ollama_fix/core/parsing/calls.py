"""Find calls in prose by their position: unquoted call markup, or the whole answer."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Protocol

from ollama_fix.core.jsonio import Json
from ollama_fix.core.parsing.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.parsing.dialects import Frame
from ollama_fix.core.parsing.grammar import any_of, grammar
from ollama_fix.core.parsing.markdown import Quotes
from ollama_fix.core.parsing.reader import RawCall, Reader

UNKNOWN_FORM = "unknown"
"""The form of a candidate in which nothing but the marker was recognised."""

_NOT_TICK_OR_NEWLINE = re.compile(r"[^`\n]*")
_TICKS = re.compile(r"`*")
_BLANKS = re.compile(r"[ \t\r]*")
_NOT_MARKUP_OR_NEWLINE = re.compile(r"[^<\[\n]*")


@dataclass(slots=True)
class Candidate:
    """Text in a position where a call counts. It still has to pass the offered tools."""

    text: str
    form: str = UNKNOWN_FORM
    name: str = ""
    arguments: Json = field(default_factory=dict)
    flaw: str = ""
    """Why it could not be read."""
    cut: bool = False
    tentative: bool = False
    """If it fails, it was ordinary text and the model made no mistake."""


class Sink(Protocol):
    def text(self, text: str) -> None: ...
    def candidate(self, candidate: Candidate) -> None: ...


class CallFinder:
    """Passes every character to `sink` once, in order, as text or as part of a candidate.

    Only frames around an answer are dropped. `admits` says whether an unmarked call is good, and
    is None inside thinking, where only markup counts. `on_closer` is given a thinking closer
    that had no opener.
    """

    def __init__(
        self,
        sink: Sink,
        names: Collection[str],
        admits: Callable[[Candidate], bool] | None = None,
        on_closer: Callable[[str], None] | None = None,
    ) -> None:
        self._sink = sink
        self._names = names
        self._admits = admits
        self._on_closer = on_closer
        self._rules = grammar()
        self._is_prose = self._rules.prose.fullmatch
        self._cursor = Cursor()
        self._quotes = Quotes()
        self._frame: Frame | None = None
        self._idle = False  # waiting in prose with nothing held
        self._found_any = False
        self._steps = self._run()

    def feed(self, chunk: str) -> None:
        if self._idle and self._is_prose(chunk):
            self._say(chunk)
        else:
            self._cursor.feed(chunk)
            next(self._steps, None)

    def finish(self, ending: Ending) -> None:
        self._idle = False
        self._cursor.ending = ending
        next(self._steps, None)

    def ignore_closers(self) -> None:
        """Thinking had its opener and its closer, so later closers are text."""
        self._on_closer = None

    def restart(self) -> bool:
        """Release what is held, since markup that we cannot see comes next. Is that quoted?"""
        if not self._idle:
            self.finish(Ending.CUT)
            self._cursor = Cursor()
            self._steps = self._run(at_start=False)
            next(self._steps)
        return self._quotes.is_open() or bool(self._quotes.span)

    def _say(self, text: str) -> None:
        if text:
            self._quotes.feed(text)
            self._sink.text(text)

    def _run(self, *, at_start: bool = True) -> Wait[None]:
        cursor, rules = self._cursor, self._rules
        if at_start:
            yield from self._read_start()
        while True:
            prose = rules.prose.match(cursor.text, cursor.pos)
            assert prose is not None
            cursor.pos = prose.end()
            self._say(cursor.take())
            if cursor.pos == len(cursor.text):
                if cursor.ending:
                    return
                self._idle = True
                yield
                self._idle = False
            elif (yield from cursor.sees(rules.marker)):
                yield from self._read_marker()
            elif (
                self._found_any
                and cursor.ending is Ending.CUT
                and cursor.ends_within(rules.call_opener)
            ):
                self._sink.candidate(Candidate(cursor.take(), flaw="cut off", cut=True))
            else:
                cursor.pos += 1

    def _read_start(self) -> Wait[None]:
        """Pass a frame's opener, and take the whole answer if it is nothing but calls."""
        cursor = self._cursor
        if not self._admits:
            return
        yield from self._open_frame()
        if not self._names or (self._frame and self._frame.literal):
            return
        yield from cursor.skip()
        indent = cursor.between(0, cursor.offset).rpartition("\n")[2]
        reader = Reader(cursor, self._names)
        try:
            if len(indent.expandtabs(4)) < 4:
                yield from reader.read_whole_answer()
        except UnreadableError:
            reader.calls.clear()
        found = self._candidates(reader.calls, tentative=True)
        if found and all(map(self._admits, found)):
            cursor.take()
            for candidate in found:
                self._sink.candidate(candidate)
        else:
            cursor.rewind(0)

    def _open_frame(self) -> Wait[None]:
        cursor = self._cursor
        may_open = self._rules.may_start_marker((yield from cursor.skip()))
        if may_open and (opened := (yield from self._rules.frames.open(cursor))):
            self._frame = opened[0]
            cursor.take()
        else:
            cursor.rewind(0)

    def _read_marker(self) -> Wait[None]:
        cursor, rules = self._cursor, self._rules
        if self._admits and (yield from self._close_frame()):
            return
        literal = self._frame is not None and self._frame.literal
        if (yield from cursor.sees(any_of(*rules.thinking.openers))):
            self._on_closer = None
        elif self._on_closer and (yield from cursor.sees(rules.lone_closer)):
            if (yield from self._is_quoted()):
                return
            yield from cursor.match(rules.lone_closer)
            on_closer, self._on_closer, self._quotes = self._on_closer, None, Quotes()
            on_closer(cursor.take())
            yield from self._read_start()
            return
        elif self._names and not literal and (yield from cursor.sees(rules.call_opener)):
            if not (yield from self._is_quoted()):
                yield from self._read_marked()
            return
        cursor.pos += 1

    def _close_frame(self) -> Wait[bool]:
        """Drop a frame's closer, unless prose goes on after it."""
        cursor, rules = self._cursor, self._rules
        closers = [row.closer for row in rules.frames.rows if self._frame or not row.needs_opener]
        if not (yield from cursor.match(any_of(*closers))):
            return False
        prose_follows = (yield from cursor.skip()) and not (yield from cursor.sees(rules.marker))
        if not prose_follows and (self._frame or not self._quotes.is_open()):
            cursor.take()
            yield from self._open_frame()
        return True

    def _is_quoted(self) -> Wait[bool]:
        """Whether the marker here is quoted. If it is, the cursor moves on."""
        cursor, quotes = self._cursor, self._quotes
        if quotes.is_open():
            cursor.pos += 1
            return True
        if not quotes.span:
            return False
        while char := (yield from cursor.skip(_NOT_TICK_OR_NEWLINE)):
            start = cursor.offset
            cursor.pos += 1
            after = yield from cursor.skip(_TICKS if char == "`" else _BLANKS)
            if char == "`" and cursor.offset - start == quotes.span:
                return True
            if char == after == "\n":
                break
        if not char and cursor.ending is not Ending.STOP:
            return True  # the closing backtick may have been on its way
        quotes.span = 0
        cursor.rewind(0)
        return False

    def _read_marked(self) -> Wait[None]:
        cursor = self._cursor
        own_line = self._quotes.at_line_start
        reader = Reader(cursor, self._names, own_line=own_line)
        flaw = ""
        try:
            yield from reader.read_marked()
        except UnreadableError as error:
            flaw = str(error)
        found = self._candidates(reader.calls[: reader.whole], tentative=reader.loose)
        read = reader.calls[reader.whole - 1].end if found else 0
        if flaw and not found and not reader.attempted:
            end = cursor.offset
            spaced = cursor.between(end - 1, end) == " " and bool((yield from cursor.peek()))
            if spaced or not own_line:
                return  # the marker was only mentioned
        if flaw and not reader.loose:
            cut = yield from self._pass_broken_call(own_line)
            form = "broken" if reader.attempted else UNKNOWN_FORM
            found.append(Candidate(cursor.between(read, cursor.offset), form, flaw=flaw, cut=cut))
            read = cursor.offset
        rest = cursor.between(read, cursor.offset)
        cursor.take()
        for candidate in found:
            self._found_any = True
            self._quotes.feed(candidate.text if candidate.flaw else " ")
            self._sink.candidate(candidate)
        self._say(rest)

    def _pass_broken_call(self, own_line: bool) -> Wait[bool]:
        """Pass the rest of an unreadable call. Returns whether a token limit cut it."""
        cursor, rules = self._cursor, self._rules
        while char := (yield from cursor.skip(_NOT_MARKUP_OR_NEWLINE)):
            if (yield from cursor.match(any_of(*rules.wrappers.closers))):
                return False
            if (yield from cursor.sees(any_of(*rules.wrappers.openers))):
                return False
            if self._on_closer and (yield from cursor.sees(rules.lone_closer)):
                return False
            cursor.pos += 1
            if char == "\n" and not own_line and (yield from cursor.skip(_BLANKS)) == "\n":
                return False
        return cursor.ending is Ending.CUT

    def _candidates(self, calls: list[RawCall], *, tentative: bool) -> list[Candidate]:
        starts = [0, *(call.end for call in calls)]
        text = self._cursor.between(0, starts[-1])
        return [
            Candidate(text[start : c.end], c.form, c.name, c.arguments, tentative=tentative)
            for start, c in zip(starts, calls, strict=False)
        ]
