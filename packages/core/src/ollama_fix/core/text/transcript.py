"""Put thinking, text and candidates in order, and turn them into deltas.

Whitespace is held until text follows it, so none is released ahead of a call. A call inside
thinking is held until more thinking or an answer shows that it was only a draft.
"""

from collections.abc import Callable
from dataclasses import dataclass

from ollama_fix.core.text.candidates import Candidate, Judge, Verdict
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.types.events import Delta, TextDelta, ThinkingDelta
from ollama_fix.core.types.rope import Rope

_PREAMBLE = 300


class Lane:
    """One kind of text. Whitespace and candidates wait until prose comes after them."""

    def __init__(self, on_prose: Callable[[str], None]) -> None:
        self._on_prose = on_prose
        self.waiting: list[tuple[str, Candidate]] = []  # each with the whitespace before it
        self.space = Rope()

    def text(self, text: str) -> None:
        if not text[-1].isspace():
            self._on_prose(text)
            return
        if prose := text.rstrip():
            self._on_prose(prose)
        self.space.append(text[len(prose) :])

    def candidate(self, candidate: Candidate) -> None:
        self.waiting.append((self.space.drain(), candidate))

    def drain(self) -> str:
        """Everything that waits, as text."""
        text = "".join(space + candidate.text for space, candidate in self.waiting)
        self.waiting.clear()
        return text + self.space.drain()


@dataclass(slots=True)
class Settled:
    candidate: Candidate
    verdict: Verdict
    position: int
    """Where in the answer the candidate stood."""


class Transcript:
    """With `whole`, no deltas are made and nothing counts as released."""

    def __init__(self, judge: Judge, *, whole: bool) -> None:
        self._judge = judge
        self._whole = whole
        self.thoughts = Lane(self._think)
        self.answer = Lane(self._answer)
        self.thinking = Rope()
        self.content = Rope()
        self.deltas: list[Delta] = []
        self.settled: list[Settled] = []
        self.trim_start = False
        """Whitespace that starts the answer only set it apart from markup."""
        self.faulty = False
        """A verdict has found a mistake."""
        self._answered = self._interrupted = False

    def _think(self, prose: str) -> None:
        if self.thoughts.waiting or self.thoughts.space.size:
            prose = self.thoughts.drain() + prose
        if not self.thinking.size:
            prose = prose.lstrip()
        elif self._interrupted:
            prose = "\n\n" + prose.lstrip()
        self._interrupted = False
        self.thinking.append(prose)
        if not self._whole:
            self.deltas.append(ThinkingDelta(prose))

    def _end_thinking(self) -> None:
        if drafts := self.thoughts.drain().rstrip():
            self._think(drafts)

    def interrupt_thinking(self) -> None:
        """What waits is only thinking, and any more of it starts a new paragraph."""
        self._end_thinking()
        self._interrupted = True

    def _answer(self, prose: str) -> None:
        if not self._answered or self.thoughts.waiting:
            self._answered = True
            self._end_thinking()
        if self.answer.waiting:
            prose = self._settle(self.answer) + prose
        elif self.answer.space.size:
            prose = self.answer.space.drain() + prose
        self._say(prose)

    def _say(self, text: str) -> None:
        if self.trim_start and not self.content.size:
            text = text.lstrip()
        if text:
            self.content.append(text)
            if not self._whole:
                self.deltas.append(TextDelta(text))

    def _settle(self, lane: Lane) -> str:
        """Judge what waits in `lane`, and return the text that is left of it."""
        left = Rope()
        for space, candidate in lane.waiting:
            left.append(space)
            candidate.preamble = self.content.tail(_PREAMBLE)
            verdict = self._judge.settle(candidate)
            self.settled.append(Settled(candidate, verdict, self.content.size + left.size))
            self.faulty |= bool(verdict.mistake)
            if verdict.call or verdict.held:
                self.trim_start = True
            elif not (candidate.cut and self.has_calls):  # beside calls it is only reported
                left.append(candidate.text)
        lane.waiting.clear()
        return left.drain() + lane.space.drain()

    @property
    def has_calls(self) -> bool:
        return any(item.verdict.call for item in self.settled)

    def close_unopened(self, closer: str) -> None:
        """All so far was thinking. A stream has released its text, but can still drop its calls."""
        drafts = [item for item in self.settled if item.verdict.call or item.verdict.held]
        self.settled.clear()
        self._judge.start_over()
        self.faulty = False
        if self._whole and not self.thinking.size:
            text, start = self.content.drain(), 0
            for item in drafts:
                self._think(text[start : item.position] + item.candidate.text)
                start = item.position
            if text[start:]:
                self._think(text[start:])
        else:
            self._end_thinking()
            space = "" if self.answer.waiting else self.answer.drain()
            self._say("".join(item.candidate.text for item in drafts) + space + closer)
        self.thoughts.waiting, self.answer.waiting = self.answer.waiting, []
        self.answer.space.drain()
        self._answered, self.trim_start = False, True

    def finish(self, ending: Ending) -> None:
        if not (self._answered or self.answer.waiting) and ending is not Ending.CUT:
            for _, candidate in self.thoughts.waiting:
                candidate.in_thinking = True
            self.thoughts.space.append(self._settle(self.thoughts))
        self._end_thinking()
        rest = self._settle(self.answer)
        self._say(rest.rstrip() if self.has_calls else rest)
