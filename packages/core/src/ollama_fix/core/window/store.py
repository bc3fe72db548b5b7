"""What is known about models that are in use, shared by every client that is given the store."""

import os
import threading
import time
from collections.abc import Callable
from weakref import WeakSet

from cachetools import LRUCache

from ollama_fix.core.prompt.steady import Steadier
from ollama_fix.core.server.catalog import Catalog, full_name
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.probes import Probed
from ollama_fix.core.server.turns import Turns
from ollama_fix.core.window.counts import Counts
from ollama_fix.core.window.memory import Memory

_MODELS_REMEMBERED = 256


class Store:
    """It hands out the owners of what is remembered. Each has its own lock."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._catalogs: WeakSet[Catalog] = WeakSet()
        self.clear()

    def clear(self) -> None:
        """Forget all that decides which requests are sent, for existing clients too."""
        self._lock = threading.Lock()
        self._memories: LRUCache[tuple[str, str], Memory] = LRUCache(_MODELS_REMEMBERED)
        self._counts: LRUCache[tuple[str, str], Counts] = LRUCache(_MODELS_REMEMBERED)
        self._probed: LRUCache[tuple[str, ModelInfo], Probed] = LRUCache(_MODELS_REMEMBERED)
        self._turns: LRUCache[str, Turns] = LRUCache(_MODELS_REMEMBERED)
        self.steadier = Steadier()
        for catalog in list(self._catalogs):
            catalog.clear()

    def new_catalog(self, host: str) -> Catalog:
        """Clients do not share one, as a host may show each key other models."""
        catalog = Catalog(host, self._now)
        with self._lock:
            self._catalogs.add(catalog)
        return catalog

    def memory(self, host: str, model: str, info: ModelInfo) -> Memory:
        return self._one(self._memories, _weights(host, model, info), lambda: Memory(self._now))

    def counts(self, host: str, model: str, info: ModelInfo) -> Counts:
        return self._one(self._counts, _weights(host, model, info), Counts)

    def turns(self, host: str) -> Turns:
        return self._one(self._turns, host, Turns)

    def probed(self, host: str, info: ModelInfo) -> Probed:
        if not info.known:  # nothing tells one such model from another
            return Probed(info.template, settled=True)
        return self._one(self._probed, (host, info), lambda: Probed(info.template))

    def _one[K, V](self, known: LRUCache[K, V], key: K, make: Callable[[], V]) -> V:
        with self._lock:
            if key not in known:
                known[key] = make()
            return known[key]

    def _now(self) -> float:
        return self.clock()  # which a test may replace at any time


def _weights(host: str, model: str, info: ModelInfo) -> tuple[str, str]:
    """Names that share their weights share one runner. Each variant has weights of its own."""
    return host, info.weights or full_name(model)


SHARED_STORE = Store()
"""The default, so that all the clients in a process agree on a window."""

if hasattr(os, "register_at_fork"):  # a child has none of its parent's requests under way
    os.register_at_fork(after_in_child=SHARED_STORE.clear)
