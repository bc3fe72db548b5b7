"""What this process has learned about a model's window, shared by all its clients and threads."""

import functools
import time
from dataclasses import dataclass, field


class Lapsing:
    """A number that is forgotten after a while, since servers restart and memory frees up."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._held: tuple[int | None, float] = (None, 0)

    def get(self) -> int | None:
        value, until = self._held
        return value if time.monotonic() < until else None

    def set(self, value: int | None) -> None:
        self._held = (value, time.monotonic() + self._seconds)


@dataclass
class Memory:
    factor: float | None = None
    """The server's token count over our estimate's weight."""
    default: Lapsing = field(default_factory=lambda: Lapsing(600))
    """The server's own window, or 0 if that does not fit in memory."""
    too_big: Lapsing = field(default_factory=lambda: Lapsing(1800))
    """The smallest window that ran out of memory."""
    last: Lapsing = field(default_factory=lambda: Lapsing(300))
    """Our latest window, for servers that do not report theirs."""
    room: Lapsing = field(default_factory=lambda: Lapsing(300))
    """Room for a reply, after one ran out of it."""
    active: dict[object, int] = field(default_factory=dict)
    """Windows of requests in flight, which `/api/ps` may not show yet."""
    counted: tuple[int, int, int] = (0, 0, 0)
    """The latest prompt known to be whole: its messages, their hash, and its tokens."""


@functools.lru_cache(maxsize=256)
def memory_of(host: str, model: str) -> Memory:
    return Memory()
