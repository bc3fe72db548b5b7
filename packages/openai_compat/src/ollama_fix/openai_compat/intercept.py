"""An HTTP client that answers the SDK's requests from the gateway, through the client it wraps."""

import contextlib
import functools
import sys
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator
from datetime import timedelta
from types import ModuleType
from typing import Any

from ollama_fix.core import OllamaFixError, Send, adrive, drive, impatient
from ollama_fix.gateway import Gateway, Route, route_for
from ollama_fix.openai_compat.errors import as_response, in_stream

_REPLACED_HEADERS = (b"content-length", b"content-type")


def intercepting(inner: Any, gateway_for: Callable[[], Gateway]) -> Any:
    """Wrap a client of `httpx` or `httpx2`, in a class that the SDK takes for one of the same."""
    inner = inner.inner if isinstance(inner, _Interceptor) else inner
    base = next((kind for kind in type(inner).__mro__ if _is_libraries_own(kind)), None)
    return inner if base is None else _class_for(base)(inner, gateway_for)  # the SDK refuses it


def _is_libraries_own(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in ("httpx", "httpx2") and kind.__name__.endswith(
        "Client"
    )


@functools.cache
def _class_for(base: type) -> Any:
    library = sys.modules[base.__module__.partition(".")[0]]
    own = _AsyncInterceptor if base is library.AsyncClient else _SyncInterceptor
    body = type("Body", (Body, library.SyncByteStream, library.AsyncByteStream), {})
    return type("Interceptor", (own, base), {"library": library, "body_class": body})


class _Interceptor:
    """It has no transport of its own, so a request that bypassed `send` would fail loudly."""

    library: ModuleType
    body_class: Any

    def __init__(self, inner: Any, gateway_for: Callable[[], Gateway]) -> None:
        self.inner, self._gateway_for = inner, gateway_for

    @property
    def timeout(self) -> Any:
        return self.inner.timeout

    @property
    def headers(self) -> Any:
        return self.inner.headers

    @property
    def is_closed(self) -> bool:
        return bool(self.inner.is_closed)

    def build_request(self, *args: Any, **kwargs: Any) -> Any:
        return self.inner.build_request(*args, **kwargs)

    def _route(self, request: Any) -> Route | None:
        gateway = self._gateway_for()
        root = _url(self.library, gateway.server.host, b"").path.rstrip("/")
        kind = route_for(request.method, request.url.path.removeprefix(root))
        route = kind.read(request.read(), gateway) if kind else None
        return None if route is None or route.passes_through else route

    def _upstream(self, request: Any, route: Route, step: Send) -> Any:
        """Requests to Ollama have the headers, query and timeout of the SDK's request."""
        headers = [pair for pair in request.headers.raw if pair[0].lower() not in _REPLACED_HEADERS]
        return self.library.Request(
            step.method,
            _url(self.library, route.gateway.server.host + step.path, request.url.query),
            headers=[*headers, *step.headers.items()],
            content=step.body,
            extensions=request.extensions,
        )

    def _response(self, request: Any, route: Route, first: Any, rest: Any, started: float) -> Any:
        """Headers wait for the first part, so an error before it has its own status."""
        kind, body = "application/json", {"content": route.encode(first)}
        if route.stream:
            kind, body = route.stream_type, {"stream": self.body_class(request, route, first, rest)}
        response = self.library.Response(
            200, headers={"content-type": kind}, request=request, **body
        )
        response.elapsed = timedelta(seconds=time.monotonic() - started)
        return response


@functools.lru_cache(maxsize=256)
def _url(library: ModuleType, text: str, query: bytes) -> Any:
    return library.URL(text, query=query or None)


class _SyncInterceptor(_Interceptor):
    def send(self, request: Any, **options: Any) -> Any:
        started = time.monotonic()
        try:
            if route := self._route(request):
                send = functools.partial(self._send_step, request, route, options)
                parts = drive(route.answer(), send, route.gateway.server.host, self.library)
                first = next(parts)
        except Exception as error:
            return as_response(error, request, self.library)
        if route is None:
            return self.inner.send(request, **options)
        if not route.stream:
            parts.close()
        return self._response(request, route, first, parts, started)

    def _send_step(self, request: Any, route: Route, options: dict[str, Any], step: Send) -> Any:
        upstream = self._upstream(request, route, step)
        with impatient(upstream, step.patience, self.library):
            return self.inner.send(upstream, **options | {"stream": True})

    def close(self) -> None:
        self.inner.close()


class _AsyncInterceptor(_Interceptor):
    async def send(self, request: Any, **options: Any) -> Any:
        started = time.monotonic()
        try:
            if route := self._route(request):
                send = functools.partial(self._send_step, request, route, options)
                parts = adrive(route.answer(), send, route.gateway.server.host, self.library)
                first = await anext(parts)
        except Exception as error:
            return as_response(error, request, self.library)
        if route is None:
            return await self.inner.send(request, **options)
        if not route.stream:
            await parts.aclose()
        return self._response(request, route, first, parts, started)

    def _send_step(self, request: Any, route: Route, options: dict[str, Any], step: Send) -> Any:
        return self.inner.send(self._upstream(request, route, step), **options | {"stream": True})

    async def aclose(self) -> None:
        await self.inner.aclose()


def unread_body(response: Any) -> Body | None:
    """None unless the gateway answers, and nobody has begun to read its bytes."""
    body = response.stream
    is_ours = isinstance(body, Body) and not body.is_ollamas
    return body if is_ours and not response.is_stream_consumed else None


class Body:
    """Closing it hangs up on Ollama, even from another thread or task."""

    def __init__(self, request: Any, route: Route, first: Any, rest: Any) -> None:
        self._request, self._frame, self._first = request, route.frame, first
        self._parts: Generator[Any] = rest
        self._async_parts: AsyncGenerator[Any] = rest
        self._closed = False
        self.is_ollamas = route.obstacle is not None

    def __iter__(self) -> Iterator[bytes]:
        return map(self._frame, self.parts())

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with contextlib.aclosing(self.async_parts()) as parts:
            async for part in parts:
                yield self._frame(part)

    def parts(self) -> Iterator[Any]:
        try:
            with contextlib.closing(self._parts):
                yield self._first
                for part in self._parts:
                    if self._closed:
                        return
                    yield part
        except OllamaFixError as error:
            raise in_stream(error, self._request) from error.__cause__

    async def async_parts(self) -> AsyncGenerator[Any]:
        try:
            async with contextlib.aclosing(self._async_parts):
                yield self._first
                async for part in self._async_parts:
                    if self._closed:
                        return
                    yield part
        except OllamaFixError as error:
            raise in_stream(error, self._request) from error.__cause__

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(ValueError):  # it is running, and stops at its next part
            self._parts.close()

    async def aclose(self) -> None:
        self._closed = True
        with contextlib.suppress(RuntimeError):  # likewise
            await self._async_parts.aclose()
