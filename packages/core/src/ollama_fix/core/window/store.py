"""What is known about models that are in use, shared by every client that is given the store."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from cachetools import LRUCache

from ollama_fix.core.server.catalog import IDLE_SECONDS, Loaded, full_name
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.probes import Probed

_MODELS_REMEMBERED = 256
_QUICKEST_LOAD_SECONDS = 0.1
# Behind a balancer, a second host loads our window once. A client that wants another one makes
# us load it again and again.
_RELOADS_TO_YIELD = 2


@dataclass(eq=False)
class Ticket:
    """One request that is under way."""

    may_hang: bool = False
    """It goes through a parser whose error would hang the requests that are queued behind it."""
    pause: int = 0
    """Not 0 while it waits for its caller to take an event, and different each time."""


@dataclass
class Memory:
    """About one set of weights on one host. Threads share it unlocked, as it holds only hints."""

    window: int = 0
    """The one that we take to be loaded, or 0 for none."""
    embedding_window: int = 0
    """The same for embeddings, if it has had to grow."""
    default: int | None = None
    """The server's own window, or 0 if that does not fit in memory."""
    tight: bool = False
    """`window` was chosen because a larger one did not fit in memory."""
    factor: float | None = None
    """The server's token count over our estimate's weight."""
    used_at: float | None = None
    reloads: int = 0
    """Loads that we did not cause, since a request last needed `window`."""
    doubtful: bool = False
    warm_seconds: float | None = None
    """The least `load_duration` of a loaded model, which grows with its vocabulary."""
    shared: bool = False
    """Requests have overlapped."""
    tickets: list[Ticket] = field(default_factory=list)
    counted: tuple[int, int, int] = (0, 0, 0)
    """The latest prompt known to be whole: its messages, their hash, and its tokens."""

    def wake(self, now: float) -> None:
        """Before a request. After a pause the model has unloaded, and its window with it."""
        if self.used_at is not None and now - self.used_at > IDLE_SECONDS and not self.tickets:
            self.window, self.default, self.doubtful = 0, None, True
            self.tight, self.shared, self.embedding_window = False, False, 0
        self.used_at = now

    def see(self, loaded: Loaded) -> None:
        """A smaller window than ours may be that of another host behind the same address."""
        self.doubtful = False
        if not loaded.running:
            self.window, self.tight, self.reloads = 0, False, 0
        elif loaded.window >= self.window or (loaded.window and self.reloads >= _RELOADS_TO_YIELD):
            self.tight &= loaded.window == self.window
            self.window, self.reloads = loaded.window, 0

    def was_loaded(self, seconds: float, *, seen_running: bool) -> bool:
        """Whether a `load_duration` is that of a real load."""
        if seen_running or self.warm_seconds is not None:
            self.warm_seconds = min(seconds, self.warm_seconds or seconds)
        return seconds > _QUICKEST_LOAD_SECONDS + 2 * (self.warm_seconds or 0)


class Store:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.clear()

    def clear(self) -> None:
        self._lock = threading.Lock()
        self._memories: LRUCache[tuple[str, str], Memory] = LRUCache(_MODELS_REMEMBERED)
        self._probed: LRUCache[tuple[str, ModelInfo], Probed] = LRUCache(_MODELS_REMEMBERED)

    def memory(self, host: str, model: str, info: ModelInfo) -> Memory:
        with self._lock:
            return self._memories.setdefault((host, info.weights or full_name(model)), Memory())

    def probed(self, host: str, info: ModelInfo) -> Probed:
        if not info.known:  # nothing tells one such model from another
            return Probed(info.template, {"tools", "calls", "late system"})
        with self._lock:
            return self._probed.setdefault((host, info), Probed(info.template))


SHARED_STORE = Store()
"""The default, so that all the clients in a process agree on a window."""

if hasattr(os, "register_at_fork"):  # a child has none of its parent's requests under way
    os.register_at_fork(after_in_child=SHARED_STORE.clear)
