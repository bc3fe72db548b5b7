"""The server's counts of earlier prompts, and what they say about the next one.

A count speaks for the chat that it was made on. Text that took unusually many tokens, as Finnish
does, speaks only for text that looks like it, so one user's language never sizes another's window.
"""

import threading
from collections import Counter
from dataclasses import dataclass
from typing import Self

from cachetools import LRUCache

from ollama_fix.core.types import jsonio
from ollama_fix.core.types.messages import Message
from ollama_fix.core.window.choice import ESTIMATE_MARGIN
from ollama_fix.core.window.estimate import Size

_CHATS_REMEMBERED = 64
_LEAST_WEIGHT_TO_LEARN = 200  # below this, the template outweighs the text
_LEAST_DENSITY, _MOST_USUAL_DENSITY = 0.7, 1.1  # tokens for each unit of weight
_UNINFORMED_MARGIN = 1.5
_SAMPLE = 2000  # characters
_LEAST_OVERLAP = 0.8  # of two samples' characters. English and Finnish share about 0.7.


@dataclass(frozen=True)
class Outline:
    """A prompt without its text."""

    frame: int
    """A hash of the tools, and of whatever else comes with the messages."""
    messages: tuple[int, ...]
    size: Size

    @classmethod
    def of(cls, frame: object, messages: list[Message], size: Size) -> Self:
        return cls(hash(frame), tuple(hash(jsonio.encode(m)) for m in messages), size)

    def extends(self, earlier: Outline) -> bool:
        start = self.messages[: len(earlier.messages)]
        return (self.frame, start) == (earlier.frame, earlier.messages)


@dataclass(frozen=True)
class Counted:
    outline: Outline
    tokens: int


@dataclass(frozen=True)
class Forecast:
    likely: int = 0
    high: int = 0
    """Seldom exceeded."""
    most: int = 0
    """Never exceeded, but for what the template adds."""
    informed: bool = False
    """The server's counts stand behind all of it."""


class Counts:
    """For one tokenizer. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._chats: LRUCache[str, Counted] = LRUCache(_CHATS_REMEMBERED)
        self._usual_density = 0.0
        self._dense_text: tuple[Counter[str], float] = (Counter(), 0.0)

    def latest(self, chat: str) -> Counted | None:
        with self._lock:
            return self._chats.get(chat)

    def learn(self, chat: str, counted: Counted, messages: list[Message]) -> None:
        size = counted.outline.size
        telling = size.weight >= _LEAST_WEIGHT_TO_LEARN and not size.images
        with self._lock:
            self._chats[chat] = counted
            if telling and (density := counted.tokens / size.weight) > _MOST_USUAL_DENSITY:
                self._dense_text = _sample(messages), density
            elif telling:
                self._usual_density = max(density, _LEAST_DENSITY)

    def forecast(self, chat: str, outline: Outline, messages: list[Message]) -> Forecast:
        known, new, earlier = 0, outline.size, self.latest(chat)
        if earlier and outline.extends(earlier.outline):
            known, new = earlier.tokens, new - earlier.outline.size
            messages = messages[len(earlier.outline.messages) :]
        if density := self._density_of(messages):
            high = known + new.tokens(density * ESTIMATE_MARGIN)
            return Forecast(known + new.tokens(density), high, known + new.most, informed=True)
        high = known + round(new.tokens(1) * _UNINFORMED_MARGIN)
        return Forecast(known + new.tokens(1), high, known + new.most, new.most == 0)

    def _density_of(self, messages: list[Message]) -> float:
        """0 if nothing that was counted speaks for this text."""
        dense, density = self._dense_text
        if density:
            ours = _sample(messages)
            # Whole numbers: each sample's counts are scaled by the other's length.
            length, dense_length = ours.total(), dense.total()
            shared = sum(min(n * dense_length, dense[c] * length) for c, n in ours.items())
            if shared > _LEAST_OVERLAP * dense_length * length:
                return density
        return self._usual_density


def _sample(messages: list[Message]) -> Counter[str]:
    """How often each character occurs in the middle of the longest message."""
    text = max((message["content"] for message in messages), key=len, default="")
    start = max(len(text) - _SAMPLE, 0) // 2
    return Counter(text[start : start + _SAMPLE].lower())
