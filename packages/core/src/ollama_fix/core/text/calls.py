"""Find calls in prose by their position: unquoted call markup, or the whole answer."""

import re
from collections import deque
from collections.abc import Callable
from typing import Protocol

from ollama_fix.core.text.candidates import Candidate, Judge
from ollama_fix.core.text.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.text.dialects import Frame
from ollama_fix.core.text.grammar import Grammar, any_of
from ollama_fix.core.text.quotes import CODE_INDENT, Place, Quotes
from ollama_fix.core.text.reader import RawCall, Reader

_BLANKS = re.compile(r"[ \t\r]*")
_LONGEST_CLOSER = 64
_NOT_MARKUP_OR_NEWLINE = re.compile(r"[^<\[\n]*")


class Sink(Protocol):
    def text(self, text: str) -> None: ...
    def candidate(self, candidate: Candidate) -> None: ...


class CallFinder:
    """Passes every character to `sink` once, in order, as text or as part of a candidate.

    Only frames, stray closers and empty call tags are dropped. Inside thinking, where
    `on_closer` is None, only call markup counts. In an answer, `on_closer` is offered each
    thinking closer that had no opener.
    """

    def __init__(
        self,
        sink: Sink,
        judge: Judge,
        rules: Grammar,
        on_closer: Callable[[str], None] | None = None,
        is_users_tag: Callable[[str], bool] = lambda _: False,
    ) -> None:
        self._sink, self._judge, self._rules = sink, judge, rules
        self._on_closer, self._is_users_tag = on_closer, is_users_tag
        self._prose = rules.prose
        self._is_prose = rules.prose.fullmatch
        self._cursor = Cursor()
        self._quotes = Quotes()
        self._frame: Frame | None = None
        self._undecided: deque[str | tuple[Candidate, Place]] = deque()
        self._last_said = "\n\n"
        self._idle = False  # waiting in prose with nothing held
        self._frame_has_text = self._found_any = self._saw_opener = self._marker_erased = False
        self._steps = self._run()
        self.thought = False
        """Thinking has had its end, so a later closer can only be a stray one."""
        self.withdrawn: list[Candidate] = []
        """The calls that turned out to be quoted."""

    @property
    def is_undecided(self) -> bool:
        """Whether a call waits for a quote to close or lapse."""
        return bool(self._undecided)

    def _is_in_quote(self) -> bool:
        """Whether any quote is open at the end of the text so far."""
        return self._quotes.mark().quoted is not False

    def assume_quoted(self) -> None:
        for item in self._undecided:
            if not isinstance(item, str) and item[1].quoted is None:
                item[1].quoted = True
        self._release()

    def feed(self, chunk: str) -> None:
        if self._idle and self._is_prose(chunk):
            self._say(chunk)
        else:
            self._cursor.feed(chunk)
            next(self._steps, None)

    def insert(self, candidate: Candidate) -> None:
        """Take a call whose markup the server took out of the text here."""
        if not self._idle:
            self._flush(Ending.CUT)
            self._cursor = Cursor()
            self._steps = self._run(at_start=False)
            next(self._steps)
        place = self._quotes.mark()
        if not self._judge.names:
            place.quoted = True
        self._offer(candidate, place)

    def finish(self, ending: Ending, *, marker_erased: bool = False) -> None:
        self._marker_erased = marker_erased
        self._flush(ending)
        if self._undecided:
            self._quotes.finish(ending)
            self._release()

    def _flush(self, ending: Ending) -> None:
        self._idle = False
        self._cursor.ending = ending
        next(self._steps, None)

    def _say(self, text: str) -> None:
        if not text:
            return
        self._quotes.feed(text)
        if self._frame and not text.isspace():
            self._frame_has_text = True
        self._last_said = text if len(text) > 1 else self._last_said[-1] + text
        if self._undecided:
            self._undecided.append(text)
            self._quotes.catch_up()
            self._release()
        else:
            self._sink.text(text)

    def _offer(self, candidate: Candidate, place: Place) -> None:
        self._found_any |= not place.quoted
        self._last_said = "\n\n"
        self._undecided.append((candidate, place))
        self._release()

    def _release(self) -> None:
        queue = self._undecided
        while queue and (isinstance(queue[0], str) or queue[0][1].quoted is not None):
            item = queue.popleft()
            if isinstance(item, str):
                self._sink.text(item)
            elif item[1].quoted:
                self.withdrawn.append(item[0])
                self._sink.text(item[0].text)
            else:
                self._sink.candidate(item[0])

    def _run(self, *, at_start: bool = True) -> Wait[None]:
        cursor, rules = self._cursor, self._rules
        if at_start:
            yield from self._read_start()
        while True:
            prose = self._prose.match(cursor.text, cursor.pos)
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
                self._offer(Candidate(cursor.take(), flaw="cut off", cut=True), self._quotes.mark())
            elif cursor.text[cursor.pos] == "{" and self._prose is not rules.prose:
                yield from self._read_leading(self._quotes.mark())
            elif not (rules.erases_marker and (yield from self._read_erased())):
                cursor.pos += 1

    def _read_start(self) -> Wait[None]:
        """Pass a frame's opener, and take the whole answer if it is nothing but calls."""
        cursor = self._cursor
        if not self._on_closer:
            return
        yield from self._open_frame()
        if not self._judge.names or (self._frame and self._frame.literal):
            return
        if self._rules.untagged:
            yield from cursor.skip()
            if (yield from self._read_leading(Place(quoted=False))):
                self._prose = self._rules.prose_between_calls
                self._is_prose = self._prose.fullmatch
                return
            cursor.rewind(0)
        yield from cursor.skip()
        indent = cursor.between(0, cursor.offset).rpartition("\n")[2]
        if len(indent.expandtabs(CODE_INDENT)) >= CODE_INDENT:
            cursor.rewind(0)
        else:
            self._take_unmarked((yield from self._read_to_the_end()), Place(quoted=False))

    def _read_leading(self, place: Place) -> Wait[bool]:
        """Without a call marker, JSON counts where it starts the answer, and after such a call.

        JSON that is no call is passed, so that a call nested in it stays text.
        """
        cursor = self._cursor
        reader = Reader(cursor, self._judge, self._rules)
        try:
            yield from reader.read_leading()
        except UnreadableError:
            return False
        end = cursor.offset
        if not (taken := self._take_unmarked(self._candidates(reader.calls, marked=False), place)):
            cursor.pos += end
        return taken

    def _read_to_the_end(self) -> Wait[list[Candidate]]:
        """The calls without markup that make up the rest of the reply, if they do."""
        reader = Reader(self._cursor, self._judge, self._rules)
        try:
            yield from reader.read_whole_answer()
        except UnreadableError:
            return []
        return self._candidates(reader.calls, marked=False)

    def _take_unmarked(self, found: list[Candidate], place: Place) -> bool:
        verdicts = map(self._judge.weigh, found)
        if not (found and all(verdict.call or verdict.mistake for verdict in verdicts)):
            self._cursor.rewind(0)
            return False
        self._cursor.take()
        for candidate in found:
            self._offer(candidate, place)
        return True

    def _read_erased(self) -> Wait[bool]:
        """A list of calls that ends the reply counts, if a marker before it was erased."""
        if not (
            self._on_closer and self._judge.names and self._cursor.text[self._cursor.pos] == "["
        ):
            return False
        found = yield from self._read_to_the_end()
        if found and self._marker_erased:
            return self._take_unmarked(found, self._quotes.mark())
        self._cursor.rewind(0)
        return False

    def _open_frame(self) -> Wait[bool]:
        cursor = self._cursor
        may_open = self._rules.may_start_marker((yield from cursor.skip()))
        if may_open and (opened := (yield from self._rules.frames.open(cursor))):
            self._frame, self._frame_has_text = opened[0], False
            cursor.take()
            return True
        cursor.rewind(0)
        return False

    def _read_marker(self) -> Wait[None]:
        cursor, rules = self._cursor, self._rules
        if self._on_closer and (yield from self._close_frame()):
            return
        frame = self._frame
        literal = frame is not None and (frame.literal or (frame.to_user and self._frame_has_text))
        # A message may start without the closer of the one before.
        may_start = not frame.literal if frame else self._found_any and not self._is_in_quote()
        if self._on_closer and may_start and (yield from self._open_frame()):
            return
        if (yield from cursor.sees(rules.thinking_opener)):
            self._saw_opener = True
        elif self._on_closer and (closer := (yield from cursor.match(rules.lone_closer))):
            if not (self._saw_opener or self._is_users_tag(closer[0])):
                yield from self._read_closer(closer[0], self._on_closer)
            return
        elif self._judge.names and not literal and (yield from cursor.sees(rules.call_opener)):
            yield from self._read_marked()
            return
        cursor.pos += 1

    def _read_closer(self, closer: str, on_closer: Callable[[str], None]) -> Wait[None]:
        """A closer without an opener is mentioned, stray, or the end of thinking."""
        cursor, earlier, before = self._cursor, self._last_said[-2], self._last_said[-1]
        after = yield from cursor.peek()
        in_a_sentence = before in " \t(" and (earlier.isalnum() or after in (*" \t.,;:!?)",))
        if in_a_sentence or self._is_in_quote() or self._quotes.is_code(after):
            return
        if not (yield from cursor.skip()):
            cursor.take()
        elif not (self.thought or self._undecided):
            cursor.rewind(len(closer))
            self.thought, self._quotes = True, Quotes()
            on_closer(cursor.take())
            yield from self._read_start()

    def _close_frame(self) -> Wait[bool]:
        """Drop a frame's closer, unless prose goes on after it."""
        cursor, rules = self._cursor, self._rules
        closers = [row.closer for row in rules.frames.rows if self._frame or not row.needs_opener]
        if not (yield from cursor.match(any_of(*closers))):
            return False
        if not (yield from self._prose_follows()) and (self._frame or not self._is_in_quote()):
            yield from cursor.skip()
            cursor.take()
            yield from self._open_frame()
        return True

    def _read_marked(self) -> Wait[None]:
        cursor, place = self._cursor, self._quotes.mark()
        reader = Reader(cursor, self._judge, self._rules, own_line=place.starts_line)
        flaw = ""
        try:
            yield from reader.read_marked()
        except UnreadableError as error:
            flaw = str(error)
        ran_out = bool(flaw) and not (yield from cursor.peek())
        if self._frame and self._frame.to_user and (yield from self._prose_follows()):
            return
        found = self._candidates(reader.calls[: reader.whole], marked=not reader.loose)
        read = reader.calls[reader.whole - 1].end if found else 0
        if place.quoted is not False and flaw and not found:
            return  # what it passed may hold the closing quote, and so must be read as text
        if flaw and not found and not reader.attempted:
            if reader.empty and (place.starts_line or not (yield from cursor.skip())):
                cursor.take()
                return
            end = cursor.offset
            spaced = cursor.between(end - 1, end) == " " and bool((yield from cursor.peek()))
            if spaced or not place.starts_line:
                return  # the marker was only mentioned
        if flaw and not reader.loose and place.quoted is False:
            cut = yield from self._pass_broken_call(place.starts_line)
            text = cursor.between(read, cursor.offset)
            unfinished = ran_out and not self._rules.call_closer.search(text[-_LONGEST_CLOSER:])
            found.append(
                Candidate(text, name=reader.begun, flaw=flaw, cut=cut, unfinished=unfinished)
            )
            read = cursor.offset
        rest = cursor.between(read, cursor.offset)
        cursor.take()
        for candidate in found:
            self._offer(candidate, place)
        self._say(rest)
        if not flaw and self._on_closer and place.quoted is False:
            # Models drop the opener of a later call, and Ollama's generic parser takes it anyway.
            more = (yield from cursor.skip()) == "{"
            self._take_unmarked((yield from self._read_to_the_end()) if more else [], place)

    def _prose_follows(self) -> Wait[bool]:
        cursor, end = self._cursor, self._cursor.offset
        follows = (yield from cursor.skip()) and not (yield from cursor.sees(self._rules.marker))
        cursor.rewind(end)
        return bool(follows)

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

    def _candidates(self, calls: list[RawCall], *, marked: bool) -> list[Candidate]:
        starts = [0, *(call.end for call in calls)]
        text = self._cursor.between(0, starts[-1])
        return [
            Candidate(
                text[start : call.end],
                call.form,
                call.name,
                call.arguments,
                call.flaw,
                marked=marked,
            )
            for start, call in zip(starts, calls, strict=False)
        ]
