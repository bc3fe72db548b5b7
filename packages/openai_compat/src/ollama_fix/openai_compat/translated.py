"""Answer one of the SDK's HTTP requests from the core, with the SDK's own types."""

import contextlib
import functools
import sys
import time
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from datetime import timedelta
from typing import Any

import openai

from ollama_fix.core import Done, Event, Settings, errors
from ollama_fix.core.jsonio import encode
from ollama_fix.core.server.probes import Server
from ollama_fix.core.server.wire import Send, Talk
from ollama_fix.openai_compat.route import Route

_BY_CLASS: dict[type, type[openai.APIError]] = {
    errors.ServerUnavailableError: openai.APIConnectionError,
    errors.StreamEndedError: openai.APIConnectionError,
    errors.ServerTimeoutError: openai.APITimeoutError,
}
_BY_STATUS: dict[int, type[openai.APIStatusError]] = {
    400: openai.BadRequestError,
    401: openai.AuthenticationError,
    403: openai.PermissionDeniedError,
    404: openai.NotFoundError,
    422: openai.UnprocessableEntityError,
    429: openai.RateLimitError,
}


def _library(request: Any) -> Any:
    """`httpx2`, or `httpx` if the user's own client is of that kind."""
    return sys.modules[type(request).__module__.partition(".")[0]]


@contextlib.contextmanager
def sdk_errors(request: Any) -> Iterator[None]:
    """The SDK passes its own errors on without retrying, so retries do not multiply."""
    try:
        yield
    except errors.OllamaFixError as error:
        body = Route.error_body(error)
        other = openai.InternalServerError if error.status >= 500 else openai.APIStatusError
        kind = _BY_CLASS.get(type(error)) or _BY_STATUS.get(error.status, other)
        typed: Any = errors.also_catchable_as(error, kind)
        if issubclass(kind, openai.APIStatusError):
            answer = _library(request).Response(error.status, json=body, request=request)
            vars(typed).update(vars(kind(str(error), response=answer, body=body["error"])))
        else:
            vars(typed).update(vars(openai.APIError(str(error), request, body=body["error"])))
        raise typed from error.__cause__


class Translated:
    def __init__(self, request: Any, route: Route, server: Server, settings: Settings) -> None:
        self._request, self._route, self._server = request, route, server
        self._settings = settings
        self._http = _library(request)
        self._started = time.monotonic()

    def talk(self) -> Talk[None]:
        return self._route.talk(self._server, self._settings)

    def upstream(self, step: Send) -> Any:
        """A request to Ollama with the headers, query and timeout of the SDK's request."""
        given = self._request
        path = self._http.URL(self._server.host).path.rstrip("/") + step.path
        return self._http.Request(
            step.method,
            given.url.copy_with(path=path),
            headers=[pair for pair in given.headers.raw if pair[0].lower() != b"content-length"],
            content=step.body,
            extensions=given.extensions,
        )

    def respond(self, first: Event, rest: Any) -> Any:
        """Headers wait for the first event, so an error before it has its own status."""
        if self._route.stream:
            kind = self._route.stream_type
            body = {"stream": _frames_for(self._http)(self._request, self._route, first, rest)}
        else:
            assert isinstance(first, Done)
            kind, body = "application/json", {"content": encode(self._route.whole(first.reply))}
        headers = {"content-type": kind}
        response = self._http.Response(200, headers=headers, request=self._request, **body)
        response.elapsed = timedelta(seconds=time.monotonic() - self._started)
        return response


class _Frames:
    """A response body. Closing it hangs up on Ollama, even from another thread or task."""

    def __init__(self, request: Any, route: Route, first: Event, rest: Any) -> None:
        self._request, self._route, self._first = request, route, first
        self._events: Generator[Event, None, None] = rest
        self._async_events: AsyncGenerator[Event, None] = rest
        self._closed = False

    def __iter__(self) -> Iterator[bytes]:
        with sdk_errors(self._request), contextlib.closing(self._events):
            yield self._route.frames(self._first)
            for event in self._events:
                if self._closed:
                    return
                yield self._route.frames(event)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with sdk_errors(self._request):
            async with contextlib.aclosing(self._async_events):
                yield self._route.frames(self._first)
                async for event in self._async_events:
                    if self._closed:
                        return
                    yield self._route.frames(event)

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(ValueError):  # it is running, and stops at its next event
            self._events.close()

    async def aclose(self) -> None:
        self._closed = True
        with contextlib.suppress(RuntimeError):  # likewise
            await self._async_events.aclose()


@functools.cache
def _frames_for(http: Any) -> Any:
    return type("Frames", (_Frames, http.SyncByteStream, http.AsyncByteStream), {})
