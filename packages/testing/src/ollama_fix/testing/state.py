"""Keep what one test taught the library from changing what the next one sends."""

import contextlib
from collections.abc import Iterator

from ollama_fix.core import SHARED_STORE


@contextlib.contextmanager
def clean_state() -> Iterator[None]:
    """Inside it, the same calls always make the same requests, as a recording needs.

    All that is known about servers and models is forgotten, and nothing expires.
    """
    clock = SHARED_STORE.clock
    SHARED_STORE.clock = lambda: 0.0
    SHARED_STORE.clear()
    try:
        yield
    finally:
        SHARED_STORE.clock = clock
        SHARED_STORE.clear()
