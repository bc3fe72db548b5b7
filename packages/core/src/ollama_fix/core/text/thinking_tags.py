"""Find the pair of tags that a model thinks between, in order to write them for it."""

import regex

from ollama_fix.core.text.grammar import any_of, grammar

_LONGEST_OPENER = 64


def tags_in_template(source: str) -> tuple[str, str] | None:
    """None for the usual pair, or if the source names none."""
    if "<think>" in source:
        return None
    found = (match for match in grammar().thinking_opener.finditer(source) if match[0][0] in "<[◁")
    return next(filter(None, map(_pair, found)), None)


def tags_opening(text: str) -> tuple[str, str] | None:
    """The plain tags that a reply's own text opens with, spaced as it has them."""
    start = text.lstrip()[:_LONGEST_OPENER]
    found = grammar().thinking_opener.match(start)
    if not (found and (tags := _pair(found))) or "|" in found[0]:
        return None
    return on_own_lines(*tags) if start[found.end() :].startswith("\n") else tags


def on_own_lines(opener: str, closer: str) -> tuple[str, str]:
    return f"{opener}\n", f"\n{closer}\n\n"


def _pair(found: regex.Match[str]) -> tuple[str, str] | None:
    opener = found[0]
    row = next(row for row in grammar().thinking.rows if any_of(row.opener).fullmatch(opener))
    closer = row.closer if isinstance(row.closer, str) else f"</{opener[1:]}"
    return (opener, closer) if any_of(row.closer).fullmatch(closer) else None
