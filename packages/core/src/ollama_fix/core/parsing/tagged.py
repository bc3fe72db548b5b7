"""Read arguments that each stand between tags, as in Qwen XML, GLM and DSML."""

import functools
import html
import re
from typing import Any

from ollama_fix.core.jsonio import Json
from ollama_fix.core.parsing.cursor import Cursor, Ending, UnreadableError, Wait
from ollama_fix.core.parsing.dialects import ArgumentTags
from ollama_fix.core.parsing.grammar import any_of, grammar, until_one_of
from ollama_fix.core.parsing.literals import NOT_A_LITERAL, Untyped, parse_literal


def read_tagged(cursor: Cursor, tags: ArgumentTags) -> Wait[Json]:
    """Read arguments until something else comes."""
    arguments: Json = {}
    while True:
        yield from cursor.skip()
        if arguments and (yield from cursor.match(any_of(tags.closer))):
            continue  # a closer written twice
        opener = yield from cursor.match(any_of(tags.opener))
        if not opener:
            return arguments
        if tags.value_opener:
            yield from cursor.skip()
            yield from cursor.accept(tags.value_opener)
        start = cursor.offset
        end = yield from _find_end(cursor, tags)
        text = cursor.between(start, end)
        if tags.own_line:
            text = _without_outer_newlines(text)
        value = _typed(text, opener.groupdict().get("type"))
        key = html.unescape(opener["key"]) if tags.escaped_keys else opener["key"]
        if arguments.setdefault(key.strip(), value) != value:
            raise UnreadableError("an argument is given twice")


def _without_outer_newlines(text: str) -> str:
    newline = "\r\n" if text.startswith("\r\n") else "\n"
    body = text.rstrip(" \t")  # an indented closer
    if text.startswith(newline) and body.endswith("\n"):
        text = body
    return text.removeprefix(newline).removesuffix(newline)


def _typed(text: str, declared: str | None) -> Any:
    if declared in ("true", "string"):
        return text
    value = parse_literal(text) if declared else NOT_A_LITERAL
    return Untyped(text) if value is NOT_A_LITERAL else value


@functools.cache
def _plain(tags: ArgumentTags) -> re.Pattern[str]:
    return until_one_of(tags.opener, tags.closer, "<", "[")


def _find_end(cursor: Cursor, tags: ArgumentTags) -> Wait[int]:
    """Pass a value and return the offset where it ends.

    Values are not escaped, so a tag ends one only if markup goes on after it. A missing closer
    is forgiven unless the value itself holds call markup, which may be an example.
    """
    opener, closer, rules = any_of(tags.opener), any_of(tags.closer), grammar()
    holds_call = holds_closer = False
    depth = 0
    while (yield from cursor.skip(_plain(tags))):
        end = cursor.offset
        if (yield from cursor.match(closer)):
            yield from cursor.skip()
            if depth:
                depth -= 1
            elif (yield from _markup_goes_on(cursor, tags)):
                return end
        elif (yield from cursor.match(opener)):
            if holds_call:
                depth += 1
            elif end and cursor.between(end - 1, end) == "\n":
                cursor.rewind(end)
                return end
        elif (yield from cursor.sees(rules.call_closer)):
            holds_closer = True
            while (yield from cursor.match(rules.call_closer)):
                yield from cursor.skip()
            next_call = yield from cursor.sees(rules.call_opener)
            if not holds_call and (next_call or cursor.ends_within(rules.call_closer)):
                cursor.rewind(end)
                return end
        elif (yield from cursor.match(rules.call_opener)):
            holds_call = True
        elif not (holds_call or holds_closer) and cursor.ends_within(closer):
            if cursor.ending is Ending.STOP:
                return end
        else:
            cursor.pos += 1
    if holds_call or holds_closer or cursor.ending is not Ending.STOP:
        raise UnreadableError("an argument is not closed")
    return cursor.offset


def _markup_goes_on(cursor: Cursor, tags: ArgumentTags) -> Wait[bool]:
    rules = grammar()
    for marker in (any_of(tags.opener), any_of(tags.closer), rules.call_closer, rules.call_opener):
        if (yield from cursor.sees(marker)):
            return True
    return cursor.ends_within(rules.call_closer)
