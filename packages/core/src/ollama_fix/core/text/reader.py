"""Read the calls that start at the cursor. Whether their position counts is decided elsewhere."""

import re
from dataclasses import dataclass

import regex

from ollama_fix.core.text import envelopes, gemma
from ollama_fix.core.text.candidates import Judge
from ollama_fix.core.text.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.text.dialects import BARE_STARTS, Head, Wrapper
from ollama_fix.core.text.grammar import Grammar, any_of, until_one_of
from ollama_fix.core.text.literals import Syntax, pass_comma, read_members, read_value
from ollama_fix.core.text.tagged import read_tagged
from ollama_fix.core.types.jsonio import Json

_SEPARATORS = re.compile(r"[\s,;]*")
_STRAY_BRACKETS = re.compile(r"[\s,;\]}]*")
_PYTHON_NAME = re.compile(r"(?:call:)?(?P<name>[^\W\d][\w.-]{0,127})(?=\()")
_FENCE = re.compile(r"(?:`{3,9}|~{3,9})[ \t]?(?P<language>[\w-]{0,24})(?![\w`~-])")
_CALL_LANGUAGES = re.compile(r"|json[\w-]*|xml|te?xt|plaintext|(?:tool|function)[\w-]*", re.I)
_LISTED = re.compile(r"\[\s{0,32}\{")
_CLOSING_BRACKETS = re.compile(r"[\]}]*")
_STRAY_PUNCTUATION = re.compile(r"[\s,;.\]})]*")
_CONTROL_TOKEN = re.compile(r"<\|\w+\|>")
_PYTHON_LANGUAGES = ("python", "py")


@dataclass(slots=True)
class RawCall:
    name: str
    arguments: Json
    form: str
    end: int
    """The cursor's offset after the call and its closers."""
    flaw: str = ""


class Reader:
    """Reads one run of calls. After an `UnreadableError`, the first `whole` of them stand."""

    def __init__(
        self, cursor: Cursor, judge: Judge, rules: Grammar, *, own_line: bool = True
    ) -> None:
        self._cursor, self._judge, self._rules = cursor, judge, rules
        self._own_line = own_line
        self._wrapper: Wrapper | None = None
        self.calls: list[RawCall] = []
        self.whole = 0
        self.attempted = False
        """More than a marker was seen: the model was writing a call."""
        self.empty = False
        """The markers closed with nothing between them."""
        self.begun = ""
        """The name of the call that is being read, where it comes before the arguments."""
        self._leading = False

    @property
    def loose(self) -> bool:
        return self._wrapper is not None and self._wrapper.loose

    def read_marked(self) -> Wait[None]:
        """Read from a call opener to the end of its markup."""
        cursor, rules = self._cursor, self._rules
        before = len(self.calls)
        depth, closed, awaited, fenced = 0, False, False, False
        abandoned = None  # a call whose wrapper opened again before it had closed
        while True:
            if opened := (yield from rules.wrappers.open(cursor)):
                again = opened[0] == self._wrapper and depth and self.calls and not closed
                abandoned = len(self.calls) - 1 if again else None
                self.whole, self._wrapper, closed = len(self.calls), opened[0], False
                depth += opened[0].closer is not None
                awaited = True
            elif depth and (yield from self._match_closer()):
                depth, closed, awaited = depth - 1, True, False
                if not depth:
                    break
            elif depth and (yield from cursor.match(any_of(_FENCE))):
                fenced = True
            elif (body_closed := (yield from self._read_body(marked=True))) is not None:
                closed, awaited = body_closed, False
                if abandoned is not None and self._merge_repeat(abandoned):
                    depth -= 1
                if not depth and not (yield from self._more_json()):
                    break
            else:
                yield from self._forgive_missing_closer(closed, awaited)
                break
            self._extend()
            yield from cursor.skip(_SEPARATORS if awaited or not depth else _STRAY_BRACKETS)
        if len(self.calls) == before:
            self.empty = closed and not (self.loose or fenced)
            raise UnreadableError("there is no call between the markers")
        self._extend()
        self.whole = len(self.calls)
        yield from self._pass_closers()

    def _merge_repeat(self, index: int) -> bool:
        """A model that starts its call over means it once."""
        first, *later = ((call.name, call.arguments) for call in self.calls[index : index + 3])
        if later != [first]:
            return False
        del self.calls[index]
        self.whole = index
        return True

    def _own_closer(self, head: Head | None = None) -> regex.Pattern[str]:
        return any_of(self._wrapper and self._wrapper.closer, head and head.closer)

    def _match_closer(self) -> Wait[bool]:
        cursor = self._cursor
        if (yield from cursor.match(self._rules.call_closer)):
            return True
        return bool((yield from cursor.match(self._own_closer())))

    def read_whole_answer(self) -> Wait[None]:
        """Read calls that are unmarked, fenced or partly marked, up to the end of the reply."""
        cursor = self._cursor
        fenced, python_only = False, False
        while char := (yield from cursor.peek()):
            if char in "`~" and (fence := (yield from cursor.match(any_of(_FENCE)))):
                language = fence["language"].lower()
                python_only = language in _PYTHON_LANGUAGES
                empty = fenced and not self.calls
                if empty or not (python_only or _CALL_LANGUAGES.fullmatch(language)):
                    raise UnreadableError("not a call")
                fenced = not fenced
            elif self.calls and (yield from cursor.match(self._rules.lone_closer)):
                if (yield from cursor.skip()):
                    raise UnreadableError("the calls were drafted in thinking")
            elif (yield from self._sees_opener(char)):
                if not (fenced or self.calls):
                    raise UnreadableError("call markup needs no special position")
                yield from self.read_marked()
            else:
                if python_only and char not in "[{":
                    raise UnreadableError("Python code is text")
                if (yield from self._read_body(marked=False)) is None:
                    raise UnreadableError("not a call")
                self._wrapper = None
                yield from self._pass_closers()
            self._extend()
            yield from cursor.skip(_SEPARATORS)
        if not self.calls or cursor.ending is Ending.CUT:
            raise UnreadableError("not a whole answer")
        self.calls[-1].end = cursor.offset

    def read_leading(self) -> Wait[None]:
        """Read a JSON call or a list of them, whatever follows, as the generic parser does."""
        cursor, self._leading = self._cursor, True
        if (yield from cursor.peek()) not in ("{", "["):
            raise UnreadableError("not a call")
        if (yield from self._read_body(marked=False)) is None:
            raise UnreadableError("not a call")
        yield from cursor.skip(_STRAY_PUNCTUATION)
        yield from self._pass_closers()

    def _sees_opener(self, char: str) -> Wait[bool]:
        if not self._rules.may_start_marker(char):
            return False
        return bool((yield from self._cursor.sees(self._rules.call_opener)))

    def _extend(self) -> None:
        if len(self.calls) > self.whole:
            self.calls[-1].end = self._cursor.offset

    def _pass_closers(self) -> Wait[None]:
        cursor, closer = self._cursor, self._rules.call_closer
        while True:
            end = self.calls[-1].end = cursor.offset
            char = yield from cursor.skip()
            if not (yield from cursor.match(closer)) and not (char and cursor.ends_within(closer)):
                cursor.rewind(end)
                return

    def _more_json(self) -> Wait[bool]:
        """Whether another object follows a marker that has no closer."""
        end = self._cursor.offset
        more = self._wrapper is not None and (yield from self._cursor.skip(_SEPARATORS)) == "{"
        self._cursor.rewind(end)
        return more

    def _forgive_missing_closer(self, closed: bool, awaited: bool) -> Wait[None]:
        cursor = self._cursor
        yield from cursor.peek()
        if cursor.ends_within(self._rules.call_closer):
            if cursor.ending is Ending.CUT:
                raise UnreadableError("the call was cut off")
        elif awaited:
            raise UnreadableError("there is no call after the marker")
        elif self.calls and (closed or self._prose_starts_on_a_new_line()):
            cursor.rewind(self.calls[-1].end)
        else:
            raise UnreadableError("the closing tag is missing")

    def _prose_starts_on_a_new_line(self) -> bool:
        """Whether the last call has its lines to itself, unlike one inside a sentence."""
        cursor = self._cursor
        gap = cursor.between(self.calls[-1].end, cursor.offset)
        return (
            self._own_line and gap.isspace() and "\n" in gap and cursor.text[cursor.pos].isalpha()
        )

    def _add(self, name: str, arguments: Json, form: str, *, marked: bool) -> None:
        if not (marked or self._judge.recognises(name)):
            raise UnreadableError("not an offered tool")
        self.calls.append(RawCall(name, arguments, form, self._cursor.offset))
        self.begun = ""

    def _begin_call(self) -> None:
        self.attempted = True
        self.whole = len(self.calls)

    def _read_body(self, *, marked: bool) -> Wait[bool | None]:
        """Read one body. Returns whether it had its own closer, or None if none starts here."""
        cursor = self._cursor
        char, start = (yield from cursor.peek()), cursor.offset
        if marked and self._wrapper and self._wrapper.section:
            return None
        if (yield from self._sees_opener(char)):
            opened = yield from self._rules.heads.open(cursor)
        elif char == "[" and (opened := (yield from self._rules.inner_heads.open(cursor))):
            pass
        elif char == "[" or (not marked and char == "f" and (yield from self._functools())):
            yield from self._read_list(marked=marked)
            return False
        elif (yield from self._read_item(marked=marked)):
            return False
        elif char and ((marked and not self.loose) or (yield from self._may_name_a_tool())):
            opened = yield from self._rules.inner_heads.open(cursor)
        else:
            return None
        if not opened:
            return None
        head, match = opened
        name = _CONTROL_TOKEN.sub("", match["name"])
        if " " in name and not self._judge.recognises(name):  # it is a sentence
            if head.standalone:
                raise UnreadableError("there is no such tool")
            cursor.rewind(start)
            return None
        return (yield from self._read_headed(head, name, match[0], marked=marked))

    def _functools(self) -> Wait[bool]:
        """Pass the word that Phi writes before its list."""
        if found := (yield from self._cursor.accept("functools[")):
            self._cursor.pos -= 1
        return found

    def _may_name_a_tool(self) -> Wait[bool]:
        """Decide from as few characters as possible, so that prose is not delayed."""
        cursor = self._cursor
        start = cursor.offset
        for word in (*self._judge.names, *BARE_STARTS):
            if (yield from cursor.accept(word)):
                cursor.rewind(start)
                return True
        return False

    def _read_list(self, *, marked: bool) -> Wait[None]:
        cursor = self._cursor
        cursor.pos += 1
        yield from cursor.skip()
        if not (yield from self._read_listed(marked=marked)):
            raise UnreadableError("the list holds no call")
        while not (yield from self._list_lacks_its_end()):
            if (yield from cursor.peek()) != "{":
                yield from pass_comma(cursor, "]")
            if (yield from cursor.skip()) == "]":
                cursor.pos += 1
                return
            if not (yield from self._read_listed(marked=marked)):
                self._begin_call()
                raise UnreadableError("the list holds something that is not a call")

    def _list_lacks_its_end(self) -> Wait[bool]:
        cursor = self._cursor
        char = yield from cursor.skip()
        if self._leading:
            return char not in (*",]{",) and cursor.ending is not Ending.CUT
        return char != "]" and bool((yield from cursor.sees(self._own_closer())))

    def _read_listed(self, *, marked: bool) -> Wait[bool]:
        """Read an item of a list. A broken one is passed if it shows where the next one starts."""
        cursor, item = self._cursor, self._wrapper and self._wrapper.item
        try:
            return (yield from self._read_item(marked=marked))
        except UnreadableError as error:
            failed_at = cursor.offset
            while item and (yield from cursor.skip(until_one_of(item, "<"))) == "{":
                if (yield from cursor.sees(any_of(item))):
                    self.calls.append(RawCall("", {}, "unknown", cursor.offset, str(error)))
                    return True
                cursor.pos += 1
            cursor.rewind(failed_at)
            raise

    def _read_item(self, *, marked: bool) -> Wait[bool]:
        """Read a JSON or a Python call, if one starts here."""
        cursor = self._cursor
        if (yield from cursor.peek()) == "{":
            self._begin_call()
            any_shape = marked or self._leading
            keys = None if any_shape else envelopes.KEYS
            value = yield from read_members(cursor, keys=keys, until=self._own_closer())
            form = self._wrapper.name if self._wrapper else "json"
            if not marked and value.keys() == {"name"}:
                raise UnreadableError("a name alone is data")
            for name, arguments in envelopes.calls_in(value, marked=any_shape):
                self._add(name, arguments, form, marked=marked)
            return True
        if self.loose if marked else not (yield from self._may_name_a_tool()):
            return False
        if call := (yield from cursor.match(any_of(_PYTHON_NAME))):
            self._begin_call()
            arguments = yield from read_members(cursor, Syntax.PYTHON, until=self._own_closer())
            self._add(call["name"], arguments, "python", marked=marked)
        return bool(call)

    def _read_headed(self, head: Head, name: str, opener: str, *, marked: bool) -> Wait[bool]:
        cursor, rules = self._cursor, self._rules
        self.whole, self.begun = len(self.calls), name
        self.attempted |= self._wrapper is not None or head.closer is None
        if opener.endswith("/>"):
            self._add(name, {}, head.name, marked=marked)
            return True
        yield from cursor.skip()
        fenced = yield from cursor.match(any_of(_FENCE))
        if (yield from cursor.skip()) == "{" or (yield from cursor.sees(any_of(_LISTED))):
            self.attempted = True
            arguments = yield from self._read_object(head)
            if fenced:
                yield from cursor.skip()
                yield from cursor.match(any_of(_FENCE))
        elif head.tags and (yield from cursor.sees(any_of(head.tags.opener))):
            self.attempted = True
            arguments = yield from read_tagged(cursor, head.tags, head.closer, rules)
        elif head.tags and (yield from cursor.sees(rules.call_closer)):
            arguments = {}
        else:
            raise UnreadableError("the arguments are missing")
        if head.closer:
            yield from cursor.skip()
            if not (yield from cursor.match(any_of(head.closer))):
                closer = yield from cursor.sees(rules.call_closer)
                if not (closer or (yield from cursor.sees(rules.call_opener))):
                    yield from self._forgive_missing_closer(closed=False, awaited=False)
        self._add(name, arguments, head.name, marked=marked)
        return head.closer is not None

    def _read_object(self, head: Head) -> Wait[Json]:
        """Read arguments in braces. gpt-oss may put them in a list, or close one too many."""
        cursor, start = self._cursor, self._cursor.offset
        syntax = Syntax.GEMMA if head.bare_values else Syntax.JSON
        try:
            if (yield from cursor.peek()) == "{":
                value = yield from read_members(cursor, syntax, until=self._own_closer(head))
            else:
                value, *others = yield from read_value(cursor, syntax)
                if others:
                    raise UnreadableError("the arguments must be one JSON object")
        except UnreadableError:
            if not (head.bare_values and self._wrapper and self._wrapper.closer):
                raise
            failed_at = cursor.offset
            cursor.rewind(start)
            try:
                return (yield from gemma.read_damaged(cursor, self._wrapper.closer, self._rules))
            except UnreadableError:
                # What a string has passed may be an example, and is not read a second time.
                cursor.pos += max(failed_at - cursor.offset, 0)
                raise
        yield from cursor.skip(_CLOSING_BRACKETS)
        return dict(value)
