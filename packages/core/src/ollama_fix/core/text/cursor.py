"""A position in text that is still arriving.

Readers are generators over a cursor. They yield when they need more text, so one reader serves
whole and streamed replies, and no character is scanned again when a chunk arrives.
"""

import re
from collections.abc import Generator
from enum import Enum, auto

import regex

from ollama_fix.core.types import limits
from ollama_fix.core.types.errors import LimitError
from ollama_fix.core.types.rope import Rope

type Wait[T] = Generator[None, None, T]

SPACE = re.compile(r"\s*")


class Ending(Enum):
    STOP = auto()
    """The model finished."""
    ERROR = auto()
    """The server's parser gave up, and the last token may be missing."""
    CUT = auto()
    """A token limit ended the reply."""


class UnreadableError(Exception):
    """The text at the cursor is not what the reader expects. The model is told the message."""


class Cursor:
    """`offset` counts the characters that were read since the last `take`."""

    __slots__ = ("_held", "_start", "ending", "pos", "text")

    def __init__(self, text: str = "", ending: Ending | None = None) -> None:
        self.text = text
        self.pos = 0
        self.ending = ending
        self._held = Rope()  # read, not taken, and no longer in `text`
        self._start = 0

    def feed(self, chunk: str) -> None:
        if self._start < self.pos:
            self._held.append(self.text[self._start : self.pos])
            if self._held.size > limits.HELD_CHARACTERS:
                raise LimitError(
                    f"The model wrote over {limits.HELD_CHARACTERS:,} characters inside one tool "
                    "call. Set num_predict to stop a runaway reply."
                )
        self.text = self.text[self.pos :] + chunk
        self.pos = self._start = 0

    @property
    def offset(self) -> int:
        return self._held.size + self.pos - self._start

    def take(self) -> str:
        text = self.text[self._start : self.pos]
        self._start = self.pos
        return self._held.drain() + text if self._held.size else text

    def rewind(self, offset: int) -> None:
        if offset >= self._held.size:
            self.pos = self._start + offset - self._held.size
        else:
            self.text = self._held.pop(self._held.size - offset) + self.text[self._start :]
            self.pos = self._start = 0

    def between(self, start: int, end: int) -> str:
        """The text between two offsets that were already passed."""
        here = self.offset
        self.rewind(start)
        text = self.text[self.pos : self.pos + end - start]
        self.pos += here - start
        return text

    def peek(self) -> Wait[str]:
        """The next character, or "" at the end."""
        while self.pos == len(self.text):
            if self.ending:
                return ""
            yield
        return self.text[self.pos]

    def skip(self, run: re.Pattern[str] = SPACE) -> Wait[str]:
        """Pass a run of one class of characters, and return the character after it."""
        while True:
            if match := run.match(self.text, self.pos):
                self.pos = match.end()
            if self.pos < len(self.text):
                return self.text[self.pos]
            if self.ending:
                return ""
            yield

    def accept(self, literal: str) -> Wait[bool]:
        """Pass `literal` if it comes next."""
        while not self.text.startswith(literal, self.pos):
            if self.ending or not literal.startswith(self.text[self.pos : self.pos + len(literal)]):
                return False
            yield
        self.pos += len(literal)
        return True

    def sees(self, marker: regex.Pattern[str]) -> Wait[regex.Match[str] | None]:
        """Match `marker` here, without passing it.

        A marker has a bounded length and no optional tail, or chunking would change the result.
        """
        while True:
            match = marker.match(self.text, self.pos, partial=not self.ending)
            if not match or self.ending or (not match.partial and match.end() < len(self.text)):
                return match
            yield

    def match(self, marker: regex.Pattern[str]) -> Wait[regex.Match[str] | None]:
        """Pass `marker` if it comes next."""
        if match := (yield from self.sees(marker)):
            self.pos = match.end()
        return match

    def ends_within(self, marker: regex.Pattern[str]) -> bool:
        """Pass the rest of the reply if it is over, and nothing but part of `marker` is left."""
        if self.ending and marker.fullmatch(self.text, self.pos, partial=True):
            self.pos = len(self.text)
            return True
        return False
