"""Read Gemma's arguments when a string lacks one of its marks, or both.

The call's own closing marker shows where the last value ends, so no value is completed.
"""

import re

from ollama_fix.core.text.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.text.dialects import Marker
from ollama_fix.core.text.grammar import Grammar, any_of, until_one_of
from ollama_fix.core.text.literals import Syntax, Untyped, read_value
from ollama_fix.core.types.jsonio import Json

_MARK = '<|"|>'
_KEY = re.compile(r"[{,]\s*(?P<key>[\w.-]{1,128}):")
_AFTER_A_VALUE = re.compile(r"\s*(?:(?=,\s*[\w.-]{1,128}:)|\}?\s*\Z)")
_KEY_AT_THE_END = re.compile(r",\s{0,32}[\w.-]{1,128}:\s{0,32}\Z")
_LONGEST_KEY = 200


def read_damaged(cursor: Cursor, closer: Marker, rules: Grammar) -> Wait[Json]:
    """Read from the opening brace up to `closer`, which has to end the reply or its run of calls.

    With anything else after it, the closer may be part of a value.
    """
    start = cursor.offset
    while not (yield from cursor.sees(any_of(closer))):
        if not (yield from cursor.peek()) or (yield from cursor.sees(rules.call_opener)):
            raise UnreadableError("the closing tag is missing")
        cursor.pos += 1
        yield from cursor.skip(until_one_of(closer, "<"))
    end = cursor.offset
    while (yield from cursor.match(rules.call_closer)):
        yield from cursor.skip()
    is_last = not (yield from cursor.peek()) and cursor.ending is Ending.STOP
    if not (is_last or (yield from cursor.sees(rules.call_opener))):
        raise UnreadableError("a string is not closed")
    cursor.rewind(end)
    return _arguments(cursor.between(start, end))


def _arguments(text: str) -> Json:
    arguments: Json = {}
    position = 0
    while key := _KEY.match(text, position):
        if key["key"] in arguments:
            raise UnreadableError("a key is given twice")
        start = key.end()
        arguments[key["key"]], end = _sound_value(text, start) or _damaged_string(text, start)
        if not (after := _AFTER_A_VALUE.match(text, end)):
            raise UnreadableError("a string is not closed")
        position = after.end()
    if position < len(text):
        raise UnreadableError("every value needs a name")
    return arguments


def _sound_value(text: str, start: int) -> tuple[object, int] | None:
    cursor = Cursor(text, Ending.STOP)
    cursor.pos = start
    try:
        next(read_value(cursor, Syntax.GEMMA))
    except StopIteration as read:
        if _AFTER_A_VALUE.match(text, cursor.offset):
            return read.value, cursor.offset
    except UnreadableError:
        pass
    return None


def _damaged_string(text: str, start: int) -> tuple[str, int]:
    """A string up to the next mark, or else the last value of the call, and where it ends."""
    opened = text.startswith(_MARK, start)
    start += len(_MARK) * opened
    mark = text.find(_MARK, start)
    if not opened and text[start : start + _LONGEST_KEY].lstrip().startswith(("{", "[", '"')):
        raise UnreadableError("a value is not closed")
    if mark < 0:
        value = text[start:]
        if value.rstrip().endswith("}") and value.count("}") > value.count("{"):
            value = value.rstrip()[:-1]
        if value.startswith("'") and not opened:
            raise UnreadableError("a string is not closed")
        return value, len(text)
    if opened:  # the mark that we found opens a later string, so nothing shows where this one ends
        raise UnreadableError("a string is not closed")
    if next_key := _KEY_AT_THE_END.search(text, max(start, mark - _LONGEST_KEY), mark):
        return Untyped(text[start : next_key.start()]), next_key.start()
    value = text[start:mark]
    in_single_quotes = len(value) > 1 and value[0] == value[-1] == "'"
    return value[1:-1] if in_single_quotes else value, mark + len(_MARK)
