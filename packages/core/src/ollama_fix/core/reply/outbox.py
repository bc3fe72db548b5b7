"""What the caller of a stream has been given, over all attempts at one reply."""

from collections.abc import Iterable, Sequence

from ollama_fix.core.reply.repeats import Echo
from ollama_fix.core.types.events import (
    Delta,
    Event,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingStart,
)
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.rope import Rope


class Outbox:
    """Released text is never taken back, and a later attempt releases only what is new."""

    def __init__(self) -> None:
        self.thinking, self.content = Rope(), Rope()
        self._echoes: dict[type, Echo] = {}
        self._in_thinking = self._had_answer = False
        self._logprobs: list[Json] = []
        self._logprobs_sent = 0

    @property
    def size(self) -> int:
        return self.thinking.size + self.content.size

    def begin_attempt(self, logprobs: list[Json]) -> None:
        """`logprobs` grows as the attempt's lines are read."""
        self._logprobs, self._logprobs_sent = logprobs, 0
        self._had_answer = bool(self.content.size)
        if self.size:
            said = {ThinkingDelta: self.thinking, TextDelta: self.content}
            self._echoes = {kind: Echo([str(t)], separator="\n\n") for kind, t in said.items()}

    def only_new(self, deltas: list[Delta]) -> list[Delta]:
        """Without what this attempt repeats of earlier ones, or thinks after their answer."""
        if not self._echoes:
            return deltas
        kept = (delta for delta in deltas if type(delta) is TextDelta or not self._had_answer)
        new = (type(delta)(self._echoes[type(delta)].feed(delta.text)) for delta in kept)
        return [delta for delta in new if delta.text]

    def release(self, deltas: Iterable[Delta]) -> list[Event]:
        events: list[Event] = []
        for delta in deltas:
            is_thinking = type(delta) is ThinkingDelta
            if is_thinking != self._in_thinking:
                self._in_thinking = is_thinking
                events.append(ThinkingStart() if is_thinking else ThinkingEnd())
            (self.thinking if is_thinking else self.content).append(delta.text)
            if self._logprobs and (logprobs := self.take_logprobs()):
                delta = type(delta)(delta.text, logprobs)
            events.append(delta)
        return events

    def close(self) -> list[Event]:
        was_thinking, self._in_thinking = self._in_thinking, False
        return [ThinkingEnd()] if was_thinking else []

    def take_logprobs(self) -> Sequence[Json]:
        start, self._logprobs_sent = self._logprobs_sent, len(self._logprobs)
        return tuple(self._logprobs[start:])
