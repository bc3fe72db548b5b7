"""Know whether a place in a reply is quoted.

An opener alone proves little, since prose is full of stray backticks and inch marks. So a place
stays undecided until something that was open there closes, or can no longer close.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from ollama_fix.core.text.cursor import Cursor, Ending, Wait
from ollama_fix.core.text.grammar import any_of, anything_but
from ollama_fix.core.types.rope import Rope

# Stands for a call. The call's own text is never read, so a quote in an argument closes nothing.
_PLACE = "\ufffc"
_OPENED_BY = {
    **{"”": "“„”", "“": "„", "’": "‘‚", "‘": "‚", "»": "«»", "«": "»", "›": "‹", "‹": "›"},
    **{"」": "「", "』": "『", "〞": "〝", "〟": "〝", "｣": "｢", "》": "《", "〉": "〈"},
}
_OPENERS = set("".join(_OPENED_BY.values()))
_RUNS = {mark: re.compile(f"{mark}*") for mark in "`~\"'＂"}
_PLAIN = anything_but([*_OPENED_BY, *_OPENERS, *"`\"'＂\\<\n", _PLACE])
_PREFIX = re.compile(r"[ \t\r>*+\d.)-]*")
_LINE_HEAD = re.compile(
    r"(?P<indent>[ \t]*)(?P<list>(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)*)(?P<quote>>)?"
)
_INFO = re.compile(r"[\w+#-]*")
_BLANKS = re.compile(r"[ \t\r]*")
_ELEMENT = re.compile(r"<(/?)(?i:(code|pre|samp|kbd|tt|blockquote))(?: [^<>\n\ufffc]{0,80})?>")
_STRING_PREFIX = re.compile(r"""(?<![\w'’"])(?i:[bfru]|[bf]r|r[bf])\Z""")
_IN_CODE = re.compile(r"[=/\[{]\Z|\w[(\[][^)\]]*\Z")
_IN_A_PATTERN = re.compile(r"(?:\bs|[ =(])/[^/]*\Z")
_LINE_TAIL = 200
CODE_INDENT = 4
_MOST_OPENERS = 32  # the oldest is forgotten, which keeps each mark's cost constant


@dataclass(eq=False, slots=True)
class Place:
    starts_line: bool = False
    quoted: bool | None = None
    """None while it depends on text that has not come."""
    openers: int = 0


@dataclass(eq=False, slots=True)
class _Opener:
    mark: str
    places: list[Place] = field(default_factory=list)
    indent: int = 0
    nests: bool = False
    fresh: bool = False
    """It is a fence with nothing in it yet."""
    line: int = 0

    def end(self, *, closed: bool) -> None:
        for place in self.places:
            place.openers -= 1
            if place.quoted is None and (closed or not place.openers):
                place.quoted = closed


def _is_letter(char: str) -> bool:
    """Chinese and Japanese put no space before an opening mark."""
    return char.isalnum() and unicodedata.east_asian_width(char) not in "WF"


class Quotes:
    """Text is only stored until a place is asked for, so prose without markers costs nothing."""

    def __init__(self) -> None:
        self.feed = (unread := Rope()).append
        """Take text. Call `catch_up` afterwards if a place is undecided."""
        self._unread = unread
        self._cursor = Cursor()
        self._steps = self._read()
        self._place = Place()
        self._inline: list[_Opener] = []
        self._fences: list[_Opener] = []
        self._elements: list[_Opener] = []
        self._block: _Opener | None = None
        self._list_indent = self._line = 0
        self._starts_line = self._starts_block = False
        self._before = "\n"
        self._line_end = ""  # the last visible character on this line
        self._line_length = 0
        self._line_tail = ""
        self._title_length = 0  # of the line before, if it can be a heading

    def mark(self) -> Place:
        """The place after the text so far."""
        self.catch_up()
        self._place = Place()
        self._cursor.feed(_PLACE)
        next(self._steps)
        return self._place

    def is_code(self, after: str) -> bool:
        """Whether the text so far ends inside an expression. `after` comes after the gap."""
        self.catch_up()
        line = self._line_tail
        in_a_pattern = after == "/" and _IN_A_PATTERN.search(line)
        return bool(after in (*")]},;",) or in_a_pattern or _IN_CODE.search(line))

    def catch_up(self) -> None:
        self._cursor.feed(self._unread.drain().replace(_PLACE, "?"))
        next(self._steps, None)

    def finish(self, ending: Ending) -> None:
        self._cursor.ending = ending
        self.catch_up()
        self._end_block(goes_on=False)
        for opener in (*self._inline, *self._fences, *self._elements):
            opener.end(closed=ending is not Ending.STOP)  # its closer may have been on its way

    def _read(self) -> Wait[None]:
        cursor = self._cursor
        yield from self._read_line_head()
        while True:
            run = _PLAIN.match(cursor.text, cursor.pos)
            assert run is not None
            cursor.pos = run.end()
            self._pass()
            if cursor.pos == len(cursor.text):
                if cursor.ending:
                    return
                yield
            elif (char := cursor.text[cursor.pos]) == "\n":
                cursor.pos += 1
                self._pass()
                yield from self._read_line_head()
            elif char == _PLACE:
                cursor.pos += 1
                cursor.take()
                self._open_place()
            else:
                yield from self._read_mark(char)

    def _pass(self) -> None:
        """Leave what was read behind."""
        if text := self._cursor.take():
            self._before = text[-1]
            self._line_tail = (self._line_tail + text)[-_LINE_TAIL:].rpartition("\n")[2]
            self._line_length += len(text.rstrip("\r\n"))
            if visible := text.rstrip():
                self._line_end, self._starts_line, self._starts_block = visible[-1], False, False
                if self._fences and self._fences[-1].line != self._line:
                    self._fences[-1].fresh = False
                if self._block:
                    self._block.end(closed=True)
                    self._block.places.clear()

    def _open_place(self) -> None:
        place, block = self._place, self._block
        openers = [*self._inline, *self._fences, *self._elements, *([block] if block else [])]
        place.starts_line, place.openers = self._starts_line, len(openers)
        if (block and self._starts_block) or (self._fences and self._fences[-1].fresh):
            place.quoted = True
        elif not openers:
            place.quoted = False
        for opener in openers:
            opener.places.append(place)
        self._before = self._line_end = _PLACE
        self._starts_line = False

    def _read_line_head(self) -> Wait[None]:
        cursor = self._cursor
        self._title_length = self._line_length if self._line_end not in ("", *":.：") else 0
        self._line, self._line_length, self._line_end = self._line + 1, 0, ""
        char = yield from cursor.skip(_PREFIX)
        prefix = cursor.between(0, cursor.offset)
        if char in ("\n", "") and not prefix.strip():
            self._end_paragraph()
            if self._block and self._block.mark == ">":
                self._end_block(goes_on=False)
            return
        head = _LINE_HEAD.match(prefix)
        assert head is not None
        indent, rest = len(head["indent"].expandtabs(CODE_INDENT)), prefix[head.end() :]
        kind = self._kind_of_line(head, indent, (rest or char)[:1], bare=char == _PLACE)
        self._end_block(goes_on=self._block is not None and self._block.mark == kind)
        self._pass()
        self._block = _Opener(kind) if kind else None
        self._starts_line, self._starts_block = not prefix.strip(), not rest.strip(" \t>")
        if char in ("`", "~") and not (rest or head["quote"]):
            yield from self._read_run(char, indent + len(head["list"]))

    def _kind_of_line(self, head: re.Match[str], indent: int, after: str, *, bare: bool) -> str:
        """ ">" for a block quote, " " for indented code, and "" for anything else."""
        if head["quote"] and not after.isdigit():  # as in ">50%"
            return ">"
        if head["list"] and not self._fences:
            self._list_indent = indent + len(head["list"])
            return ""
        if indent < self._list_indent:
            self._list_indent = indent
        # In a fence that never closes, the indent is that of the code before.
        counts = bare or not self._fences
        return " " if counts and indent >= self._list_indent + CODE_INDENT else ""

    def _read_mark(self, char: str) -> Wait[None]:
        cursor = self._cursor
        if char in _RUNS:
            yield from self._read_run(char, None)
        elif char == "<" and (element := (yield from cursor.match(any_of(_ELEMENT)))):
            self._read_element(element[2].lower(), closes=bool(element[1]))
        else:
            cursor.pos += 1
            after = "" if char == "<" else (yield from cursor.peek())
            if char == "\\":
                cursor.pos += after in ('"', "'")
            elif char in "’‘" and _is_letter(self._before) and _is_letter(after or " "):
                pass  # an apostrophe
            elif not self._close(_OPENED_BY.get(char, "")) and char in _OPENERS:
                self._push(self._inline, _Opener(char))
        self._pass()

    def _read_element(self, name: str, *, closes: bool) -> None:
        if not closes:
            self._push(self._elements, _Opener(name))
        elif found := [opener for opener in self._elements if opener.mark == name]:
            self._elements.remove(found[-1])
            found[-1].end(closed=True)

    def _read_run(self, char: str, indent: int | None) -> Wait[None]:
        """Read a run of one mark. `indent` is given if it starts its line."""
        cursor, before = self._cursor, self._before
        after = yield from cursor.skip(_RUNS[char])
        run = cursor.between(0, cursor.offset)
        if char in "`~" and len(run) >= 3 and (yield from self._read_fence(run, indent)):
            self._pass()
            return
        cursor.rewind(len(run))
        if char != "~":
            for mark in [run] if char == "`" or len(run) == 3 else [char] * min(len(run), 2):
                self._read_symmetric(mark, before, after)
                before = char
        self._pass()

    def _read_symmetric(self, mark: str, before: str, after: str) -> None:
        """The same mark opens and closes, so its neighbours have to say which it does."""
        spaced_before, spaced_after = before.isspace(), not after or after.isspace()
        starts_something = after.isalnum() or after in (_PLACE, "<")
        prefixed = mark != "`" and _STRING_PREFIX.search(self._line_tail[-3:])  # as in b'x'
        may_open, may_close = bool(prefixed) or not _is_letter(before), True
        if starts_something and (spaced_before or before in "([{"):
            may_close = False
        elif mark == "'":  # it is an apostrophe more often than not
            may_open &= not spaced_after
            may_close = not (spaced_before or _is_letter(after or " "))
        elif mark == '"' and spaced_after and self._line_end.isdigit():
            may_open = False  # inches
        if not (may_close and self._close([mark])) and may_open:
            self._push(self._inline, _Opener(mark))

    def _close(self, marks: str | list[str]) -> bool:
        inline = self._inline
        found = next((i for i in reversed(range(len(inline))) if inline[i].mark in marks), None)
        if found is None:
            return False
        (opener := inline.pop(found)).end(closed=True)
        for inner in inline[found:]:
            if opener.mark[0] == "`" or inner.mark[0] != "`":  # code binds tighter than quotation
                inline.remove(inner)
                inner.end(closed=False)
        return True

    def _read_fence(self, run: str, indent: int | None) -> Wait[bool]:
        """Whether `run` opens or closes a fence."""
        cursor, fence = self._cursor, self._fences[-1] if self._fences else None
        yield from cursor.skip(_BLANKS)
        start = cursor.offset
        yield from cursor.skip(_INFO)
        info = cursor.between(start, cursor.offset)
        after = yield from cursor.skip(_BLANKS)
        ends_line = after in ("\n", "", _PLACE)
        if fence is None:
            if any(opener.mark == run for opener in self._inline):
                return False
            if indent is None and not (ends_line and (info or after == "\n")):
                return False
            self._open_fence(run, info, indent, alone=ends_line and not info)
            return True
        if not run.startswith(fence.mark) or (indent or 0) >= fence.indent + CODE_INDENT:
            return False
        if indent is not None and info and ends_line:
            if fence.nests or fence.places:  # or else it is only a line of the block
                self._open_fence(run, info, indent, alone=False)
            return True
        if indent is not None or fence.line == self._line or (ends_line and not info):
            self._fences.pop().end(closed=True)
            self._end_paragraph()
            cursor.rewind(len(run))
            return True
        return False

    def _open_fence(self, run: str, info: str, indent: int | None, *, alone: bool) -> None:
        title = self._title_length if alone and indent is not None else 0
        if title and len(run) >= max(title, 4):
            return  # a heading's underline
        sure = not (title and run[0] == "~") and (indent is not None or bool(info))
        self._end_paragraph()
        nests = info.lower() in ("markdown", "md")
        opener = _Opener(run, indent=indent or 0, nests=nests, fresh=sure, line=self._line)
        self._push(self._fences, opener)

    @staticmethod
    def _push(stack: list[_Opener], opener: _Opener) -> None:
        stack.append(opener)
        if len(stack) > _MOST_OPENERS:
            stack.pop(0).end(closed=False)

    def _end_paragraph(self) -> None:
        while self._inline:
            self._inline.pop().end(closed=False)

    def _end_block(self, *, goes_on: bool) -> None:
        if self._block:
            self._block.end(closed=goes_on)
            self._block = None
