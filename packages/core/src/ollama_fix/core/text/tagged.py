"""Read arguments that each stand between tags, as in Qwen XML, GLM and DSML."""

import functools
import html
import re
from typing import Any

import regex

from ollama_fix.core.text.cursor import Cursor, UnreadableError, Wait
from ollama_fix.core.text.dialects import ArgumentTags, Marker
from ollama_fix.core.text.grammar import Grammar, any_of, until_one_of
from ollama_fix.core.text.literals import NOT_A_LITERAL, Untyped, parse_literal
from ollama_fix.core.types.jsonio import Json

_TAG_NAME = re.compile(r"</?([\w:]*)")


def read_tagged(
    cursor: Cursor, tags: ArgumentTags, call_closer: Marker | None, rules: Grammar
) -> Wait[Json]:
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
        end = yield from _find_end(cursor, tags, opener, call_closer, rules)
        text = cursor.between(start, end)
        if tags.own_line:
            text = _without_outer_newlines(text)
        value = _typed(text, opener.groupdict().get("type"))
        key = html.unescape(opener["key"]) if tags.escaped_keys else opener["key"]
        # With other tags, the second may be a line of a file that the first value holds.
        if arguments.get(key.strip(), value) != value and not tags.distinctive:
            raise UnreadableError("an argument is given twice")
        arguments[key.strip()] = value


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
    return until_one_of(None if tags.distinctive else tags.opener, tags.closer, "<", "[")


def _spelled_alike(own: regex.Match[str], other: regex.Match[str], tags: ArgumentTags) -> bool:
    first, second = (m.string[m.start() : m.start("key")].rstrip("\"'") for m in (own, other))
    return tags.distinctive or first == second


def _same_tag(own: regex.Match[str], closer: regex.Match[str], tags: ArgumentTags) -> bool:
    return tags.distinctive or _TAG_NAME.findall(own[0])[:1] == _TAG_NAME.findall(closer[0])[:1]


def _find_end(
    cursor: Cursor,
    tags: ArgumentTags,
    own: regex.Match[str],
    call_closer: Marker | None,
    rules: Grammar,
) -> Wait[int]:
    """Pass a value and return the offset where it ends.

    Values are not escaped, so a tag ends one only if markup goes on after it. A missing closer
    is forgiven unless the value itself holds call markup, which may be an example. A tag that is
    spelled unlike the value's `own` opener, as `<param name="a">` in XML, belongs to the value.
    """
    opener, closer = any_of(tags.opener), any_of(tags.closer)
    holds_call = inner = False
    depth = 0
    while (yield from cursor.skip(_plain(tags))):
        end = cursor.offset
        if found := (yield from cursor.match(closer)):
            yield from cursor.skip()
            if depth:
                depth -= 1
            elif (inner or not _same_tag(own, found, tags)) and (yield from cursor.sees(closer)):
                inner = False  # an element closes just before the value does
            elif (yield from _markup_goes_on(cursor, tags, own, rules)) or (
                yield from cursor.sees(any_of(call_closer))
            ):
                return end
        elif found := (yield from cursor.match(opener)):
            if not _spelled_alike(own, found, tags):
                inner = True
            elif holds_call:
                depth += 1
            elif tags.distinctive or (end and cursor.between(end - 1, end) == "\n"):
                cursor.rewind(end)
                return end
        elif (yield from cursor.sees(rules.call_closer)):
            while (yield from cursor.match(rules.call_closer)):
                yield from cursor.skip()
            next_call = yield from cursor.sees(rules.call_opener)
            if not holds_call and (next_call or cursor.ends_within(rules.call_closer)):
                cursor.rewind(end)
                return end
        elif (yield from cursor.match(rules.call_opener)):
            holds_call = True
        else:
            cursor.pos += 1
    raise UnreadableError("an argument is not closed")


def _markup_goes_on(
    cursor: Cursor, tags: ArgumentTags, own: regex.Match[str], rules: Grammar
) -> Wait[bool]:
    if opener := (yield from cursor.sees(any_of(tags.opener))):
        return _spelled_alike(own, opener, tags)
    for marker in (any_of(tags.closer), rules.call_closer, rules.call_opener):
        if (yield from cursor.sees(marker)):
            return True
    return cursor.ends_within(rules.call_closer)
