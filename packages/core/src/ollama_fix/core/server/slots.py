"""Whether one of our hang-ups may have cost a loaded model its last slot."""

import contextlib
import threading
import time
from collections.abc import Iterator


class Slots:
    """Those of one set of weights on one host. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting, self._hung_up_at = 0, 0.0
        self.in_doubt = False
        """We have hung up, and no request has been given a slot since."""
        self.stalled = False
        """On top of that, a check has found none free."""

    @property
    def seconds_in_doubt(self) -> float:
        return time.monotonic() - self._hung_up_at if self.in_doubt else 0

    def note_hang_up(self) -> None:
        self._hung_up_at, self.in_doubt = time.monotonic(), True

    def note_stall(self) -> None:
        with self._lock:
            self.stalled = self.in_doubt

    def note_life(self) -> None:
        with self._lock:
            self.in_doubt = self.stalled = False

    @contextlib.contextmanager
    def waiting(self, *, only_alone: bool = False) -> Iterator[bool]:
        """Count a request as queued at the server. False if it may not join the others."""
        with self._lock:
            joins = not (only_alone and self._waiting)
            self._waiting += joins
        try:
            yield joins
        finally:
            with self._lock:
                self._waiting -= joins
