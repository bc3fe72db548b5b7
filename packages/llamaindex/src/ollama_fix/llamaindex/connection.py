"""The core's clients for one `FixedOllama`, and the model's details without blocking a loop."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import httpx
import ollama

from ollama_fix.core import AsyncClient, Client, OllamaFixError, Settings
from ollama_fix.core.loops import on_asyncio
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.stock_errors import like_stock

_GRACE_SECONDS = 0.1


@contextlib.contextmanager
def stock_errors() -> Iterator[None]:
    try:
        yield
    except OllamaFixError as error:
        raise like_stock(error, ollama.ResponseError) from error.__cause__


class Connection:
    def __init__(
        self,
        host: str,
        settings: Settings,
        headers: dict[str, str] | None,
        timeout: float | None,
        given: tuple[ollama.Client | None, ollama.AsyncClient | None],
    ) -> None:
        def arguments(client: Any) -> dict[str, Any]:
            if client is not None:  # the user's own, with its host, headers and transport
                return {"host": str(client._client.base_url), "http_client": client._client}
            limit = {"timeout": httpx.Timeout(timeout)} if timeout else {}
            return {"host": host, "headers": headers, **limit}

        self.sync = Client(settings=settings, **arguments(given[0]))
        self.aio = AsyncClient(settings=settings, **arguments(given[1]))
        self.sync.timeout_is_per_reply = self.aio.timeout_is_per_reply = True  # as in `Ollama`
        if self.aio.server.host == self.sync.server.host:
            self.aio.server = self.sync.server
        self._asking: threading.Thread | None = None
        self._waited = False

    def __deepcopy__(self, memo: object) -> "Connection":
        return self  # it holds locks, and is safe to share

    def describe(self, model: str, *, wait: bool = True) -> Backend:
        """LlamaIndex asks synchronously, even on an event loop. There, a thread does the I/O."""
        if backend := self.sync.server.cached(model) or self.aio.server.cached(model):
            return backend
        if not on_asyncio():
            return self.sync.describe(model)
        if self._asking is None or not self._asking.is_alive():
            self._asking = threading.Thread(target=self.sync.describe, args=(model,), daemon=True)
            self._asking.start()
        if wait and not self._waited:
            self._waited = True
            self._asking.join(_GRACE_SECONDS)
        return self.sync.server.cached(model) or Backend()
