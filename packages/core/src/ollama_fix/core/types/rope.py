"""Text that grows by small pieces, in linear time and with little more memory than the text."""

_LOOSE_PIECES = 256


class Rope:
    __slots__ = ("_joined", "_pieces", "size")

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._joined = 0  # pieces before this index are never copied again
        self.size = 0

    def append(self, text: str) -> None:
        pieces = self._pieces
        pieces.append(text)
        self.size += len(text)
        if len(pieces) - self._joined > _LOOSE_PIECES:
            pieces[self._joined :] = ["".join(pieces[self._joined :])]
            self._joined += 1

    def pop(self, count: int) -> str:
        """Remove and return the last `count` characters."""
        self.size -= count
        taken = []
        while count > 0:
            piece = self._pieces.pop()
            if len(piece) > count:
                self._pieces.append(piece[:-count])
                piece = piece[-count:]
            taken.append(piece)
            count -= len(piece)
        self._joined = min(self._joined, len(self._pieces))
        return "".join(reversed(taken))

    def tail(self, count: int) -> str:
        return "".join(piece[-count:] for piece in self._pieces[-count:])[-count:]

    def drain(self) -> str:
        text = "".join(self._pieces)
        self._pieces.clear()
        self._joined = self.size = 0
        return text

    def __str__(self) -> str:
        if len(self._pieces) != 1:
            self._pieces[:] = ["".join(self._pieces)]
            self._joined = 1
        return self._pieces[0]
