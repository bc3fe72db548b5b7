"""The little that is remembered between requests."""

import threading
from collections.abc import Callable

from cachetools import TTLCache


class Recent[V]:
    """Values that expire, and of which the oldest make room. Threads may share it."""

    def __init__(
        self, capacity: int, seconds: float, weigh: Callable[[V], int] = lambda _: 1
    ) -> None:
        self._values: TTLCache[str, V] = TTLCache(capacity, seconds, getsizeof=weigh)
        self._lock = threading.Lock()

    def get(self, key: str) -> V | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: str, value: V) -> None:
        with self._lock:
            if self._values.getsizeof(value) <= self._values.maxsize:
                self._values[key] = value
