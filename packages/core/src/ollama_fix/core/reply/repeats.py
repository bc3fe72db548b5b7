"""Notice a model that repeats itself."""

import re
from collections.abc import Iterable, Iterator

_VISIBLE = re.compile(r"\S+")
_SAMPLE = 48
_LEAST_LOOP = 600  # characters; tables and refrains repeat exactly for less
_LEAST_TURNS = 3
_LONG_PASSAGE = 800  # characters; a model that checks its work may restate a shorter one twice
_SENTENCE_END = re.compile(r"[.!?…。！？؟।]")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|[,;，、]")
_AROUND_A_CLAUSE = " \t\r\n\"'“”„«»「」*_>"
_LIST_ITEM = re.compile(r"\s*[-*+•]\s")

LONGEST_PASSAGE = 4000
"""Characters. A loop of longer turns is noticed only when it has filled the window."""


class Echo:
    """Drops a repeat of what was already said from the start of a stream of text.

    A model that is shown the start of its reply usually goes on, but may begin again. Whitespace
    is ignored, since parsers trim it. `said` are the forms that the repeat may take.
    """

    def __init__(self, said: Iterable[str], *, separator: str = "") -> None:
        texts = [text for text in said if text.strip()]
        self._expected = ["".join(text.split()) for text in texts]
        self._spaces = len(texts[0]) - len(texts[0].rstrip()) if texts else 0
        self._separator = separator
        self._held: list[str] = []
        self._matched = 0
        self._repeated = False
        self.is_over = not texts

    def feed(self, text: str) -> str:
        """The part of `text` that is new, after anything held that turned out to be new."""
        if self.is_over:
            return text
        if self._repeated:
            return self._after_repeat(text)
        self._held.append(text)
        for word in _VISIBLE.finditer(text):
            start, self._matched = self._matched, self._matched + len(word[0])
            self._expected = [
                said for said in self._expected if word[0].startswith(said[start : self._matched])
            ]
            if not self._expected:
                new = self.flush()
                return self._separator + new.lstrip() if self._separator else new
            if (left := len(self._expected[0]) - start) <= len(word[0]):
                self._repeated = True
                self._held.clear()
                return self._after_repeat(text[word.start() + left :])
        return ""

    def flush(self) -> str:
        held, self._held, self.is_over = "".join(self._held), [], True
        return held

    def _after_repeat(self, text: str) -> str:
        """The whitespace that ended what was said may come again too."""
        again = min(self._spaces, len(text) - len(text.lstrip()))
        self._spaces -= again
        self.is_over = again < len(text)
        return text[again:]


def is_looping(text: str) -> bool:
    """Whether `text`, which has filled its window, ends in one passage written over and over."""
    least = min(_LEAST_LOOP, len(text) // 2)
    return any(_repeats(text, period, _LEAST_TURNS, least + period) for period in _periods(text))


def is_stuck(text: str, longest_data: int) -> bool:
    """The same for text that is still being written, where a false alarm would cut good work.

    Sentences that come back word for word are a loop within a few turns. Rows of a table or a grid
    may rightly be all alike, so they have to run for `longest_data` characters.
    """
    for period in _periods(text):
        if _is_prose(text[-period:]):
            turns, least = _LEAST_TURNS + (period < _LONG_PASSAGE), _LEAST_LOOP
        else:
            turns, least = _LEAST_TURNS + 1, max(longest_data, _LEAST_LOOP)
        if _repeats(text, period, turns, least):
            return True
    return False


def refrain_of(text: str, characters: int) -> str:
    """The longest clause of what `text` has been repeating for so long, if anything.

    Rows of data are no refrain, since a table, a list or a grid may rightly be all alike.
    """
    for period in _periods(text):
        passage = text[-period:]
        is_rows = "\n" in passage and not _is_prose(passage)
        if not is_rows and _repeats(text, period, _LEAST_TURNS + 1, max(characters, _LEAST_LOOP)):
            whole_clauses = _CLAUSE_END.split(passage * 2)[1:-1] or [passage]
            return max(whole_clauses, key=len).strip(_AROUND_A_CLAUSE) or passage
    return ""


def _periods(text: str) -> Iterator[int]:
    """How far back the end of `text` occurs again. It may also occur inside the passage."""
    end = len(text) - _SAMPLE
    for _ in range(64):
        if end < 0 or (end := text.rfind(text[-_SAMPLE:], 0, end + _SAMPLE - 1)) < 0:
            return
        yield len(text) - _SAMPLE - end


def _repeats(text: str, period: int, turns: int, characters: int) -> bool:
    length = max(turns * period, characters) - period
    return text[-length:] == text[-length - period : -period]


def _is_prose(passage: str) -> bool:
    """It is mostly letters, has a sentence's end, and is no part of a table or a list."""
    letters = sum(map(str.isalpha, passage))
    if 2 * letters < len(passage.replace(" ", "")) or not _SENTENCE_END.search(passage):
        return False
    lines = [line for line in (passage * 3).splitlines()[1:-1] if line.strip()]
    return "|" not in passage and not (lines and all(map(_LIST_ITEM.match, lines)))
