"""Notice a model that repeats itself."""

import re
from collections.abc import Iterable

_VISIBLE = re.compile(r"\S+")
_SAMPLE = 48
_LEAST_LOOP = 600  # characters; tables and refrains repeat exactly for less
_LEAST_TURNS = 3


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
    """Whether `text` ends in one passage, written over and over."""
    end = len(text) - _SAMPLE
    for _ in range(64):  # the sample may also occur inside the passage
        if end < 0 or (end := text.rfind(text[-_SAMPLE:], 0, end + _SAMPLE - 1)) < 0:
            return False
        period = len(text) - _SAMPLE - end
        length = max((_LEAST_TURNS - 1) * period, min(_LEAST_LOOP, len(text) // 2))
        if text[-length:] == text[-length - period : -period]:
            return True
    return False
