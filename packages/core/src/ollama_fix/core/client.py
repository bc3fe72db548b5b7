"""The sync and the async client. Both are safe to share between threads and tasks."""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import AsyncGenerator, Generator, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ollama_fix.core.drivers import adrive, drive
from ollama_fix.core.errors import OllamaFixError
from ollama_fix.core.events import Done, Event, Reply
from ollama_fix.core.exchange import Exchange
from ollama_fix.core.request import ChatRequest
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.hosts import authorization_for, resolve_host
from ollama_fix.core.server.probes import Server
from ollama_fix.core.server.wire import Send, Talk
from ollama_fix.core.settings import Settings

if TYPE_CHECKING:  # httpx takes longer to import than all of the core, so it waits for a client
    import ssl

    import httpx

T = TypeVar("T")
_JSON = {"content-type": "application/json"}
_CONNECT_SECONDS = 10
_DESCRIBE_SECONDS = 3


@functools.cache
def _default_tls() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


class _Base:
    timeout_is_per_reply = False
    """Whether a read timeout may cover all of a whole reply, and not just the gaps in it."""

    def __init__(
        self,
        host: str | None,
        settings: Settings | Mapping[str, Any] | None,
        options: dict[str, Any],
        server: Server | None,
    ) -> None:
        self._root = resolve_host(host)
        self._options = options
        self.settings = Settings.of(settings)
        self.server = server or Server(self._root)

    def _http_options(self) -> dict[str, Any]:
        import httpx

        given = self._options.get("headers") or {}
        headers = httpx.Headers({key: value for key, value in given.items() if value is not None})
        if authorization := authorization_for(self._root):
            headers.setdefault("authorization", authorization)
        defaults: dict[str, Any] = {
            "timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS),
            "limits": httpx.Limits(max_connections=None, max_keepalive_connections=20),
            "follow_redirects": True,
        }
        if not self._options.keys() & {"verify", "cert", "trust_env"}:
            defaults["verify"] = _default_tls()
        return defaults | self._options | {"headers": headers}

    def _request(self, http: httpx.Client | httpx.AsyncClient, step: Send, **more: Any) -> Any:
        url = self.server.host + step.path
        return http.build_request(step.method, url, content=step.body, headers=_JSON, **more)

    def _exchange(self, request: ChatRequest, timeout: httpx.Timeout, *, whole: bool) -> Exchange:
        patient = self.timeout_is_per_reply or timeout.read is None
        return Exchange(self.server, self.settings, request, whole=whole, patient=patient)


class Client(_Base):
    """Talks to `host`, or to `OLLAMA_HOST`. Other keywords go to `httpx.Client`."""

    def __init__(
        self,
        host: str | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
        http_client: httpx.Client | None = None,
        server: Server | None = None,
        **options: Any,
    ) -> None:
        super().__init__(host, settings, options, server)
        self._given = http_client
        self._own: httpx.Client | None = None
        self._lock = threading.Lock()

    def chat(self, request: ChatRequest) -> Reply:
        *_, done = self._run(request, whole=True)
        assert isinstance(done, Done)
        return done.reply

    def stream(self, request: ChatRequest) -> Generator[Event, None, None]:
        """Closing the generator closes the connection, and the server stops generating."""
        return self._run(request, whole=False)

    def describe(self, model: str) -> Backend:
        """What is known about a model, quickly and without raising. See `Backend.known`."""
        if backend := self.server.cached(model):
            return backend
        try:
            return self.converse(self.server.describe(model), timeout=_DESCRIBE_SECONDS)
        except OllamaFixError:
            return Backend()

    def converse(self, talk: Talk[T], *, timeout: float | httpx.Timeout) -> T:
        """Run a conversation that has no events, and return its result."""
        try:
            next(drive(talk, functools.partial(self._send, timeout=timeout), self.server.host))
        except StopIteration as stop:
            result: T = stop.value
        return result

    def close(self) -> None:
        own, self._own = self._own, None
        if own is not None:
            own.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _http(self) -> httpx.Client:
        import httpx

        with self._lock:
            if (http := self._given or self._own) is None:
                http = self._own = httpx.Client(**self._http_options())
                if "transport" not in self._options:
                    weakref.finalize(self, http.close)
            return http

    def _send(self, step: Send, **more: Any) -> httpx.Response:
        http = self._http()
        return http.send(self._request(http, step, **more), stream=True)

    def _run(self, request: ChatRequest, *, whole: bool) -> Generator[Event, None, None]:
        exchange = self._exchange(request, self._http().timeout, whole=whole)
        return drive(exchange.run(), self._send, self.server.host)


class AsyncClient(_Base):
    """The same for asyncio. One instance can serve several event loops, in turn or at once."""

    def __init__(
        self,
        host: str | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
        http_client: httpx.AsyncClient | None = None,
        server: Server | None = None,
        **options: Any,
    ) -> None:
        import httpx

        from ollama_fix.core.loops import PerLoop

        super().__init__(host, settings, options, server)
        self._given = http_client
        self._own = PerLoop(lambda: httpx.AsyncClient(**self._http_options()))
        self._timeout = (
            http_client.timeout if http_client else httpx.Timeout(options.get("timeout"))
        )

    async def chat(self, request: ChatRequest) -> Reply:
        *_, done = [event async for event in self._run(request, whole=True)]
        assert isinstance(done, Done)
        return done.reply

    def stream(self, request: ChatRequest) -> AsyncGenerator[Event, None]:
        """Closing or cancelling it closes the connection, and the server stops generating."""
        return self._run(request, whole=False)

    async def aclose(self) -> None:
        await self._own.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _send(self, step: Send) -> httpx.Response:
        http = self._given or await self._own.get()
        return await http.send(self._request(http, step), stream=True)

    def _run(self, request: ChatRequest, *, whole: bool) -> AsyncGenerator[Event, None]:
        exchange = self._exchange(request, self._timeout, whole=whole)
        return adrive(exchange.run(), self._send, self.server.host)
