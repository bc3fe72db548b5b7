"""What is known about models that are in use, shared by every client that is given the store."""

import os
import threading
import time
from collections.abc import Callable

from cachetools import LRUCache

from ollama_fix.core.server.catalog import full_name
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.probes import Probed
from ollama_fix.core.server.turns import Turns
from ollama_fix.core.window.counts import Counts
from ollama_fix.core.window.memory import Memory, Ticket  # noqa: F401

_MODELS_REMEMBERED = 256


class Store:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.clear()

    def clear(self) -> None:
        self._lock = threading.Lock()
        self._memories: LRUCache[tuple[str, str], Memory] = LRUCache(_MODELS_REMEMBERED)
        self._counts: LRUCache[tuple[str, str], Counts] = LRUCache(_MODELS_REMEMBERED)
        self._probed: LRUCache[tuple[str, ModelInfo], Probed] = LRUCache(_MODELS_REMEMBERED)
        self._turns: LRUCache[str, Turns] = LRUCache(_MODELS_REMEMBERED)

    def turns(self, host: str) -> Turns:
        with self._lock:
            return self._turns.setdefault(host, Turns())

    def memory(self, host: str, model: str, info: ModelInfo) -> Memory:
        with self._lock:
            return self._memories.setdefault(_weights(host, model, info), Memory(self.clock))

    def counts(self, host: str, model: str, info: ModelInfo) -> Counts:
        with self._lock:
            if (key := _weights(host, model, info)) not in self._counts:
                self._counts[key] = Counts()
            return self._counts[key]

    def probed(self, host: str, info: ModelInfo) -> Probed:
        if not info.known:  # nothing tells one such model from another
            return Probed(info.template, settled=True)
        with self._lock:
            return self._probed.setdefault((host, info), Probed(info.template))


def _weights(host: str, model: str, info: ModelInfo) -> tuple[str, str]:
    """Names that share their weights share one runner. Each variant has weights of its own."""
    return host, info.weights or full_name(model)


SHARED_STORE = Store()
"""The default, so that all the clients in a process agree on a window."""

if hasattr(os, "register_at_fork"):  # a child has none of its parent's requests under way
    os.register_at_fork(after_in_child=SHARED_STORE.clear)
