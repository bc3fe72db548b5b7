"""The dialect table, compiled on first use, and the way to add to it."""

import functools
import re
from collections.abc import Iterable, Sequence

import regex

from ollama_fix.core.text import dialects
from ollama_fix.core.text.cursor import Cursor, Wait
from ollama_fix.core.text.dialects import Dialect, Frame, Head, Marker, ThinkingTags, Wrapper
from ollama_fix.core.types.errors import InvalidRequestError

_table: list[Dialect] = list(dialects.BUILT_IN)


def register_dialect(dialect: Dialect) -> None:
    """Teach every client in this process one more form. It is tried before the built-in ones."""
    if not (_source(dialect.opener) and _first_character(dialect.opener).strip()):
        raise InvalidRequestError("A dialect's opener must start with a visible character.")
    if isinstance(dialect, Head) and "name" not in dialect.opener.groupindex:
        raise InvalidRequestError("A Head's opener must capture the tool as (?P<name>...).")
    if dialect not in _table:
        _table.insert(0, dialect)
        grammar.cache_clear()


def _source(marker: Marker) -> str:
    if isinstance(marker, str):
        return re.escape(marker)
    return f"(?i:{marker.pattern})" if marker.flags & re.IGNORECASE else marker.pattern


def _first_character(marker: Marker) -> str:
    return marker[0] if isinstance(marker, str) else marker.pattern.removeprefix("\\")[0]


@functools.cache
def any_of(*markers: Marker | None) -> regex.Pattern[str]:
    return regex.compile("|".join(f"(?:{_source(m)})" for m in markers if m) or "(?!)")


def anything_but(characters: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"[^{re.escape(''.join(sorted(set(characters))))}]*")


def until_one_of(*markers: Marker | None) -> re.Pattern[str]:
    """The run of text in which none of `markers` can start."""
    return anything_but(_first_character(marker) for marker in markers if marker)


class Rows[Row: Dialect]:
    """Rows of one kind, told apart by their openers."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows: Sequence[Row] = tuple(rows)
        self.openers = tuple(row.opener for row in self.rows)
        self.closers = tuple(row.closer for row in self.rows)

    def open(self, cursor: Cursor) -> Wait[tuple[Row, regex.Match[str]] | None]:
        """Pass the first opener in the table that matches here."""
        for row in self.rows:
            if match := (yield from cursor.match(any_of(row.opener))):
                return row, match
        return None


class Grammar:
    """Patterns are compiled when first needed: plain prose needs none."""

    def __init__(self, table: Sequence[Dialect], *, erases_marker: bool, untagged: bool) -> None:
        self.erases_marker = erases_marker
        """The server may erase the marker before a list of calls."""
        self.untagged = untagged
        """The template has no call marker, so a call that starts the answer needs none."""
        heads = [row for row in table if isinstance(row, Head)]
        self.wrappers = Rows(row for row in table if isinstance(row, Wrapper))
        self.heads = Rows(row for row in heads if row.standalone)
        self.inner_heads = Rows(row for row in heads if not row.standalone)
        self.thinking = Rows(row for row in table if isinstance(row, ThinkingTags))
        self.frames = Rows(row for row in table if isinstance(row, Frame))
        self._call_openers = self.wrappers.openers + self.heads.openers
        self._lone_closers = [row.closer for row in self.thinking.rows if not row.repeats]
        # These count only where a reply or a message starts. Prose need not stop for a letter.
        at_start = (*self.thinking.openers, *self.frames.openers)
        self._markers = (
            *self._call_openers,
            *self._lone_closers,
            *self.frames.closers,
            *(opener for opener in at_start if not _first_character(opener).isalpha()),
        )
        self.prose = until_one_of(*self._markers)
        self.prose_between_calls = until_one_of(*self._markers, "{")
        self._starts_no_marker = until_one_of(*self._markers, *at_start).fullmatch

    def may_start_marker(self, char: str) -> bool:
        return bool(char) and not self._starts_no_marker(char)

    @functools.cached_property
    def marker(self) -> regex.Pattern[str]:
        """Anything that may interrupt prose."""
        return any_of(*self._markers)

    @functools.cached_property
    def call_opener(self) -> regex.Pattern[str]:
        return any_of(*self._call_openers)

    @functools.cached_property
    def thinking_opener(self) -> regex.Pattern[str]:
        return any_of(*self.thinking.openers)

    @functools.cached_property
    def call_closer(self) -> regex.Pattern[str]:
        # A single character ends only the call that it belongs to.
        wrappers = (closer for closer in self.wrappers.closers if closer != ">")
        return any_of(*wrappers, *self.heads.closers, *dialects.END_OF_TURN)

    @functools.cached_property
    def lone_closer(self) -> regex.Pattern[str]:
        """A thinking closer whose opener may have been in the prompt."""
        return any_of(*self._lone_closers)


@functools.lru_cache(maxsize=64)
def grammar(*own: Dialect, erases_marker: bool = False, untagged: bool = False) -> Grammar:
    """The table, and after it the markers that one model's template adds."""
    return Grammar([*_table, *own], erases_marker=erases_marker, untagged=untagged)
