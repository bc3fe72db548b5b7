"""What is remembered about one set of weights on one host, and who is using it now.

All of it is a hint. It may choose a window that the server then refuses, but it never drops a
message or ends a reply. Only `Memory` changes it, and only under its lock.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from ollama_fix.core.server.catalog import IDLE_SECONDS
from ollama_fix.core.server.slots import Slots
from ollama_fix.core.window.choice import USUAL_DEFAULT

_QUICKEST_LOAD_SECONDS = 0.1


@dataclass(frozen=True)
class Window:
    """What we take to be loaded."""

    size: int = 0
    """0 for nothing."""
    tight: bool = False
    """A larger one did not fit in memory."""
    batch: int = 0
    """The window and batch that embeddings have had to grow to."""
    default: int | None = None
    """The server's own, or 0 if that does not fit in memory."""
    doubtful: bool = True
    """The server should be asked before this is relied on."""


@dataclass(eq=False)
class Ticket:
    """One request that is under way. Others only read it."""

    may_hang: bool = False
    """It goes through a parser whose error would hang the requests that are queued behind it."""
    pause: int = 0
    """Not 0 while it waits for its caller to take an event, and different each time."""
    overlapped: bool = False
    may_hang_up: bool = False
    """We watch its reply for thinking to close, or for a stop sequence."""
    has_hung_up: bool = False
    _pauses: int = 0

    def wait_for_caller(self) -> None:
        self.pause = self._pauses = self._pauses + 1

    def go_on(self) -> None:
        self.pause = 0

    def finish(self) -> None:
        self.may_hang = False


class Memory:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._window = Window()
        self._tickets: list[Ticket] = []
        self._used_at = clock()
        self._overlaps = False
        self._warm_seconds: float | None = None
        self.slots = Slots()

    @property
    def window(self) -> Window:
        return self._window

    @property
    def overlaps(self) -> bool:
        """Requests have been under way together, and may well be again."""
        return self._overlaps

    def is_alone(self, ticket: Ticket) -> bool:
        with self._lock:
            return self._is_alone(ticket)

    def shares_with_hang_ups(self, ticket: Ticket) -> bool:
        """Whether requests overlap, so that one may get queued behind one that hangs up."""
        with self._lock:
            return not self._is_alone(ticket) and any(t.may_hang_up for t in self._tickets)

    def wake(self) -> None:
        """Before a request. After a pause the model has unloaded, and its window with it."""
        with self._lock:
            if self._clock() - self._used_at > IDLE_SECONDS and not self._tickets:
                self._window, self._overlaps = Window(), False
            self._used_at = self._clock()

    def doubt(self, *, default_too: bool = False) -> None:
        with self._lock:
            default = None if default_too else self._window.default
            self._window = replace(self._window, doubtful=True, default=default)

    def see(self, ticket: Ticket, size: int) -> None:
        """Take the server's word, unless another request has chosen a window in the meantime."""
        with self._lock:
            if self._is_alone(ticket):
                known = self._window
                if size != known.size:
                    known = Window(size, default=known.default)
                self._window = replace(known, doubtful=False)

    def see_default(self, size: int) -> None:
        """`size` was loaded for a request that named no window."""
        with self._lock:
            if (known := self._window).size <= USUAL_DEFAULT:  # or we have loaded another since
                self._window = replace(known, default=size, size=known.size and size)

    def avoid_default(self) -> None:
        """It does not fit in memory, so each request has to name its window."""
        with self._lock:
            self._window = replace(self._window, default=0)

    def claim(self, ticket: Ticket, decide: Callable[[Window], Window]) -> None:
        """Choose and note a window in one step, so that requests that overlap agree on it."""
        with self._lock:
            self._window = decide(self._window)
            if ticket not in self._tickets:
                self._tickets.append(ticket)
            if self._tickets[1:]:
                self._overlaps = ticket.overlapped = self._tickets[0].overlapped = True

    def keep_batch(self, size: int) -> None:
        with self._lock:
            known = self._window
            self._window = replace(known, size=size or known.size, batch=size)

    def withdraw(self, ticket: Ticket, earlier: int) -> None:
        """The window that was claimed has not been loaded, unless another request is using it."""
        with self._lock:
            if self._is_alone(ticket):
                self._window = replace(self._window, size=earlier, tight=False)

    def release(self, ticket: Ticket) -> None:
        with self._lock:
            self._used_at = self._clock()
            if ticket in self._tickets:
                self._tickets.remove(ticket)

    def take_turn(self, ticket: Ticket, *, may_hang: bool) -> list[int]:
        """The pauses of the requests that this one must wait for. With none, it is its turn."""
        with self._lock:
            ahead = [t.pause for t in self._tickets if t.may_hang and t is not ticket]
            ticket.may_hang = may_hang and not ahead
            return ahead

    def is_load(self, seconds: float, *, seen_running: bool) -> bool:
        """Whether a `load_duration` is more than this model takes when it is loaded."""
        with self._lock:
            if seen_running or self._warm_seconds is not None:
                self._warm_seconds = min(seconds, self._warm_seconds or seconds)
            return seconds > _QUICKEST_LOAD_SECONDS + 2 * (self._warm_seconds or 0)

    def _is_alone(self, ticket: Ticket) -> bool:
        return all(other is ticket for other in self._tickets)
