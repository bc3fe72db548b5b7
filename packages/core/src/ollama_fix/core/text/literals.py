"""Read JSON, Python and Gemma values.

Only syntax is forgiven: trailing commas, other quotes, bare keys, raw newlines. A value that is
unfinished or ambiguous is unreadable, and nothing is ever evaluated.
"""

import math
import re
from collections.abc import Collection
from enum import Enum, auto
from typing import Any

import regex

from ollama_fix.core.text.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.types import limits
from ollama_fix.core.types.jsonio import Json, decode


class Untyped(str):
    """A value written without quotes. Only its schema can say whether it is a string."""

    __slots__ = ()


class Syntax(Enum):
    JSON = auto()
    PYTHON = auto()
    GEMMA = auto()


NOT_A_LITERAL = object()

_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,999})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_LOOSE_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,999}|(?=\.[0-9]))(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_WORD = re.compile(r"[\w$.+-]*")
_GEMMA_KEY = re.compile(r"[^:=,{}\[\]<\n]*")
_UNQUOTED = re.compile(r"[^,\]}<\n]*")
_BRACKETS = {"[": "]", "(": ")"}
_STRING_TOKENS = ('<|"|>', "<escape>")
_UNTIL = {'"': re.compile(r'[^"\\]*'), "'": re.compile(r"[^'\\]*"), "<": re.compile(r"[^<]*")}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_CONTROLS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))


def parse_literal(text: str) -> Any:
    """The one value that `text` holds, or `NOT_A_LITERAL`."""
    cursor = Cursor(text.strip(), Ending.STOP)
    try:
        next(read_value(cursor))
    except StopIteration as read:
        if cursor.pos == len(cursor.text):
            return read.value
    except UnreadableError:
        pass
    return NOT_A_LITERAL


def parse_number(text: str) -> int | float | None:
    """A number as people write it, such as 07, +1 or .5, which JSON does not take."""
    if not (number := _LOOSE_NUMBER.fullmatch(text.strip())):
        return None
    if not number.lastindex:
        return int(number[0])
    return value if math.isfinite(value := float(number[0])) else None


def read_value(cursor: Cursor, syntax: Syntax = Syntax.JSON, depth: int = 0) -> Wait[Any]:
    if depth > limits.NESTING_DEPTH:
        raise UnreadableError(f"values are nested over {limits.NESTING_DEPTH} levels deep")
    char = yield from cursor.skip()
    if char == "{":
        return (yield from read_members(cursor, syntax, depth))
    if char == "[" or (char == "(" and syntax is Syntax.PYTHON):
        return (yield from _read_list(cursor, syntax, depth))
    if char in _UNTIL:
        return (yield from _read_string(cursor, syntax))
    word = (yield from _read_run(cursor, _UNQUOTED if syntax is Syntax.GEMMA else _WORD)).strip()
    if syntax is Syntax.GEMMA and word and word != "null":
        return Untyped(word)
    if word.lower() in _CONSTANTS:
        return _CONSTANTS[word.lower()]
    if (number := parse_number(word)) is not None:
        if _NUMBER.fullmatch(word):
            return number
        if syntax is Syntax.PYTHON:
            return Untyped(word)
    raise UnreadableError("a value is missing, or is not valid JSON")


def read_members(
    cursor: Cursor,
    syntax: Syntax = Syntax.JSON,
    depth: int = 0,
    keys: Collection[str] | None = None,
    until: regex.Pattern[str] | None = None,
) -> Wait[Json]:
    """Read `{key: value}` or `(key=value)`, giving up at once on a key outside `keys`.

    `until` is the call's closing marker, which may stand in for the last bracket.
    """
    closer = "}" if (yield from cursor.peek()) == "{" else ")"
    separators = (":", "=") if closer == ")" or syntax is Syntax.GEMMA else (":",)
    bare_key = _GEMMA_KEY if syntax is Syntax.GEMMA else _WORD
    cursor.pos += 1
    members: Json = {}
    while (char := (yield from cursor.skip())) != closer:
        if char in _UNTIL:
            key = yield from _read_string(cursor, syntax)
        elif not (key := (yield from _read_run(cursor, bare_key)).strip()):
            raise UnreadableError("a key or a closing bracket is missing")
        if keys is not None and key not in keys:
            raise UnreadableError("the object is not a call")
        if (yield from cursor.skip()) not in separators:
            raise UnreadableError("every value needs a name")
        cursor.pos += 1
        value = yield from read_value(cursor, syntax, depth + 1)
        if members.setdefault(key, value) != value:
            raise UnreadableError("a key is given twice")
        if closer == "}" and (yield from cursor.skip()) == "]":
            cursor.pos += 1  # it closes nothing, and gpt-oss writes one after a string of code
        if until and (yield from cursor.skip()) != closer and (yield from cursor.sees(until)):
            return members
        yield from pass_comma(cursor, closer)
    cursor.pos += 1
    return members


def pass_comma(cursor: Cursor, closer: str) -> Wait[None]:
    char = yield from cursor.skip()
    if char == ",":
        cursor.pos += 1
    elif char != closer:
        raise UnreadableError(f"a comma or a closing {closer} is missing")


def _read_list(cursor: Cursor, syntax: Syntax, depth: int) -> Wait[list[Any]]:
    closer = _BRACKETS[cursor.text[cursor.pos]]
    cursor.pos += 1
    items = []
    while (yield from cursor.skip()) != closer:
        items.append((yield from read_value(cursor, syntax, depth + 1)))
        if closer == ")" and len(items) == 1 and (yield from cursor.skip()) == ")":
            raise UnreadableError("an expression is not a value")
        yield from pass_comma(cursor, closer)
    cursor.pos += 1
    return items


def _read_run(cursor: Cursor, run: re.Pattern[str]) -> Wait[str]:
    start = cursor.offset
    yield from cursor.skip(run)
    return cursor.between(start, cursor.offset)


def _read_string(cursor: Cursor, syntax: Syntax) -> Wait[str]:
    first = cursor.text[cursor.pos]
    for quote in _STRING_TOKENS if first == "<" else (first * 3, first):
        if (yield from cursor.accept(quote)):
            break
    else:
        raise UnreadableError("a value is missing, or is not valid JSON")
    start = cursor.offset
    while char := (yield from cursor.skip(_UNTIL[first])):
        if char != "\\" and (yield from cursor.accept(quote)):
            text = cursor.between(start, cursor.offset - len(quote))
            if first == "<" or "\\" not in text:
                return text
            return _unescape(text, python=syntax is Syntax.PYTHON or first == "'")
        cursor.pos += 1
        if char == "\\" and (yield from cursor.peek()):
            cursor.pos += 1
    raise UnreadableError("a string is not closed")


def _unescape(text: str, *, python: bool) -> str:
    if isinstance(plain := decode(f'"{text}"'), str):  # valid JSON, as nearly all are
        return plain
    seen = set()

    def replace(match: re.Match[str]) -> str:
        escape = match[1]
        if escape in _CONTROLS:
            seen.add("control")
            return _CONTROLS[escape]
        if escape in "\"'\\/":
            return escape
        if len(escape) > 1 and (python or escape[0] == "u"):
            seen.add("code")
            return chr(int(escape[1:], 16))
        seen.add("unknown")
        return match[0]

    text = _ESCAPE.sub(replace, text)
    if seen >= {"control", "unknown"}:  # as in "C:\new\dir": is \n a newline?
        raise UnreadableError("a backslash in a string must be written twice")
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16") if "code" in seen else text
    except UnicodeDecodeError:
        raise UnreadableError("a string holds half of a surrogate pair") from None
