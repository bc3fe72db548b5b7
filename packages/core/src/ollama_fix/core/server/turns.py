"""Keep requests for other models from coming between a render and its generation.

Both load the model. On a server with room for only one, a request that slips between them
evicts it, and it is loaded twice. Once that has been seen, requests take turns by model. A turn
ends as soon as its generation has been sent, so generations still overlap as the server allows.
"""

import contextlib
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ollama_fix.core.server.catalog import IDLE_SECONDS
from ollama_fix.core.server.orders import Conversation, Sleep

_POLL_SECONDS = 0.02
_SECONDS_TO_ARRIVE = 0.1  # for the generation, which is sent right after its turn


@dataclass(eq=False)
class Turn:
    model: str
    ends: float = math.inf


class Turns:
    """Those of one host. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue: list[Turn] = []
        self._crowded_until = -math.inf

    def note_eviction(self) -> None:
        self._crowded_until = time.monotonic() + IDLE_SECONDS

    @contextlib.contextmanager
    def queued(self, model: str) -> Iterator[Turn]:
        """Hold a place in the queue while a generation is being prepared."""
        turn, now = Turn(model), time.monotonic()
        with self._lock:
            self._queue = [*(other for other in self._queue if other.ends > now), turn]
        try:
            yield turn
        finally:
            turn.ends = time.monotonic() + _SECONDS_TO_ARRIVE

    def wait_for(self, turn: Turn, *, must_load: bool = False) -> Conversation[None]:
        """The server loads one model at a time, so a request that `must_load` would wait anyway."""
        while (now := time.monotonic()) < self._crowded_until or must_load:
            with self._lock:
                ahead = self._queue[: self._queue.index(turn)]
            if all(other.model == turn.model or other.ends <= now for other in ahead):
                return
            yield Sleep(_POLL_SECONDS)
