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
    """Released text is never taken back, and a follow-up releases only what is new."""

    def __init__(self) -> None:
        self.thinking, self.content = Rope(), Rope()
        self._echoes: dict[type, Echo] = {}
        self._in_thinking = self._mutes_thinking = False
        self._logprobs: list[Json] = []
        self._logprobs_sent = 0

    @property
    def size(self) -> int:
        return self.thinking.size + self.content.size

    def for_attempt(self, logprobs: list[Json]) -> "Outbox":
        """One that shares the released text. `logprobs` grows as the attempt's lines are read."""
        box = Outbox()
        box.thinking, box.content, box._logprobs = self.thinking, self.content, logprobs
        box._in_thinking = self._in_thinking
        if self.size:
            said = {ThinkingDelta: self.thinking, TextDelta: self.content}
            box._echoes = {kind: Echo([str(text)], separator="\n\n") for kind, text in said.items()}
            box._mutes_thinking = bool(self.content.size)  # thinking comes before the answer
        return box

    def release(self, deltas: Iterable[Delta]) -> list[Event]:
        events: list[Event] = []
        for delta in deltas:
            is_thinking = type(delta) is ThinkingDelta
            if self._echoes:
                delta = type(delta)(self._echoes[type(delta)].feed(delta.text))
                if not delta.text or (is_thinking and self._mutes_thinking):
                    continue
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
