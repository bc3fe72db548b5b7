"""The ASGI application: the gateway's routes are fixed, and the rest stream through unchanged."""

import contextlib
import logging
import re
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Awaitable
from urllib.parse import quote

import anyio
import httpx
from anyio.abc import TaskGroup
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from ollama_fix import core
from ollama_fix.cli.serve import guards
from ollama_fix.cli.serve.bodies import read_body
from ollama_fix.cli.serve.metrics import Metrics
from ollama_fix.cli.serve.pings import with_pings
from ollama_fix.cli.serve.sessions import label_of
from ollama_fix.cli.serve.upstream import Pairs, Upstream, end_to_end
from ollama_fix.gateway import Gateway, Route, listing_for, route_for, route_for_errors

_CLIENT_CLOSED = 499
_SLOW_TO_READ = 256_000  # bytes; a larger body may hold a PDF, and is read off the event loop
_BODY_HEADERS = (b"content-length", b"content-encoding")
# Clients differ in whether their base URL ends in /v1, and one variable has to serve them all.
_EXTRA_V1 = re.compile(r"^/v1(?=/(?:v1|api)/)")
_MISSING_V1 = re.compile(
    r"^(?=/(?:chat/completions|completions|embeddings|responses|messages|models)\b)"
)
_FLAGS = {
    'set on_overflow="drop_oldest"': "start the proxy with --drop-oldest",
    "max_ctx": "--max-ctx",
    "Turn `strict` off": "Start the proxy without --strict",
    "`strict`": "--strict",
    "set OLLAMA_HOST to": "set --upstream to",
}

log = logging.getLogger("ollama_fix.serve")


class Proxy:
    def __init__(
        self,
        upstream: str,
        settings: core.Settings,
        *,
        key: str | None = None,
        check_host: bool = True,
        spare_model: str | None = None,
    ) -> None:
        self.upstream = Upstream(upstream)
        self.gateway = Gateway(
            self.upstream.server, settings, is_proxy=True, spare_model=spare_model
        )
        self.metrics = Metrics()
        self.key = key
        self.check_host = check_host
        self.open_answers: set[anyio.CancelScope] = set()

    def stop(self, grace: float) -> None:
        """End each answer that is still open after `grace` seconds, with its route's error."""
        for answer in self.open_answers:
            answer.deadline = anyio.current_time() + grace

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit, started = _Visit(self, Request(scope, receive), send), time.monotonic()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(visit.cancel_on_hang_up, tasks.cancel_scope)
                await visit.answer(tasks)
                tasks.cancel_scope.cancel()
        finally:
            visit.record(time.monotonic() - started)


class _Visit:
    """One request from a client."""

    def __init__(self, proxy: Proxy, request: Request, send: Send) -> None:
        self._proxy, self._request, self._send = proxy, request, send
        self._client = request.headers.get("user-agent", "")
        self._responding = False
        self._path = _with_one_v1("/" + "/".join(filter(None, request.scope["path"].split("/"))))
        own_key = (b"authorization", b"x-api-key") if proxy.key else ()
        self._headers = end_to_end(request.headers.raw, *own_key)
        self._cors: Pairs = []
        self._body_read = anyio.Event()
        self._route: Route | None = None
        self._status, self._error = _CLIENT_CLOSED, ""

    async def cancel_on_hang_up(self, scope: anyio.CancelScope) -> None:
        await self._body_read.wait()
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        scope.cancel()

    async def answer(self, tasks: TaskGroup) -> None:
        with core.continuing_trace(self._request.headers), anyio.CancelScope() as scope:
            self._proxy.open_answers.add(scope)
            try:
                await self._answer(tasks)
            finally:
                self._proxy.open_answers.discard(scope)
        if scope.cancelled_caught:
            await self._say_stopped()

    async def _say_stopped(self) -> None:
        error = core.ServerUnavailableError("The proxy is shutting down. Try again.", status=503)
        route = self._route
        if not self._responding:
            await self._refuse(error)
        elif route and route.stream and not route.passes_through:
            frame = route.failure(self._noted(error))
            await self._send({"type": "http.response.body", "body": frame})

    async def _refuse(self, error: core.OllamaFixError) -> None:
        body = route_for_errors(self._path).error_body(self._noted(error))
        retry = {"x-should-retry": "true" if error.retryable else "false"}
        await self._respond(JSONResponse(body, error.status, retry))

    async def _send_message(self, message: Message) -> None:
        self._responding = True
        await self._send(message)

    async def _answer(self, tasks: TaskGroup) -> None:
        method, path = self._request.method, self._path
        try:
            if path == "/healthz":  # a balancer has no key, and sends any Host
                return await self._respond(await self._health())
            self._admit()
            if path == "/metrics":
                text = generate_latest(self._proxy.metrics.registry)
                await self._respond(Response(text, media_type=CONTENT_TYPE_LATEST))
            elif kind := route_for(method, path):
                await self._fix(kind, tasks)
            elif method == "GET" and (listing := self._listing()):
                await self._check_origin()
                self._body_read.set()
                await self._play(listing, tasks)
            elif method == "POST" and path.startswith("/api/blobs/") and await self._has_blob():
                await self._respond(Response())
            else:
                await self._pass_through()
        except core.OllamaFixError as error:
            await self._refuse(error)
        except ClientDisconnect:
            pass

    def record(self, seconds: float) -> None:
        route, request = self._route, self._request
        if self._path in ("/healthz", "/metrics"):
            return
        report = route.report if route else None
        fixed = route is not None and route.model and not route.passes_through
        reply = route.reply if route else None
        self._proxy.metrics.record(
            self._path if fixed else "other", self._status, seconds, report, self._error
        )
        notes = [f"model={route.model[:100]!a}"] if route and route.model else []
        if reply and reply.cached_tokens is not None and reply.input_tokens:
            self._proxy.metrics.record_prompt(reply.input_tokens, reply.cached_tokens)
            share = reply.cached_tokens / reply.input_tokens
            notes.append(f"prompt={reply.input_tokens} cached={share:.0%}")
        if report:
            notes.append(
                f"fixes={','.join(dict.fromkeys(f.kind for f in report.findings)) or 'none'}"
            )
        notes += [f"error={self._error}"] if self._error else []
        path = ascii(request.scope["path"][:200])
        log.info("%s %s %d %.2fs %s", request.method, path, self._status, seconds, " ".join(notes))

    def _noted(self, error: core.OllamaFixError) -> core.OllamaFixError:
        """The error, with the proxy's flags in place of Python's settings."""
        self._error, message = error.code, str(error)
        for setting, flag in _FLAGS.items():
            message = message.replace(setting, flag)
        error.args = (message,)
        return error

    def _admit(self) -> None:
        proxy, request = self._proxy, self._request
        if proxy.check_host and not guards.is_local_host(request.headers.get("host", "")):
            raise core.InvalidRequestError("This Host is not allowed. Use localhost.", status=403)
        # A browser sends no key with a preflight, and Ollama does nothing for one.
        preflight = request.method == "OPTIONS" and "origin" in request.headers
        needs_key = proxy.key and not (preflight and self._path != "/metrics")
        if needs_key and not guards.has_key(request.headers, proxy.key or ""):
            raise core.InvalidRequestError(
                "Send the proxy's API key as a Bearer token.", status=401
            )
        if not request.scope["raw_path"].startswith(b"/") or {".", ".."} & set(
            self._path.split("/")
        ):
            raise core.InvalidRequestError(
                "The request target must be a plain path, such as /api/tags."
            )

    async def _ask(self, method: str, path: str, *names: bytes) -> httpx.Response:
        """A request without a body, with only the named ones of the client's headers."""
        headers = [pair for pair in self._headers if pair[0] in (b"authorization", *names)]
        answer = await self._proxy.upstream.send(method, path.encode(), headers)
        await answer.aread()
        return answer

    def _listing(self) -> Route | None:
        return listing_for(quote(self._path, safe="/:"), self._client, self._proxy.gateway)

    async def _health(self) -> Response:
        with contextlib.suppress(core.OllamaFixError, httpx.RequestError), anyio.move_on_after(5):
            if not (await self._ask("GET", "/api/version")).is_server_error:
                return JSONResponse({"status": "ok"})
        return JSONResponse({"status": "Ollama does not answer"}, 503)

    async def _has_blob(self) -> bool:
        """Ollama answers such an upload at once and hangs up, which would look like a failure."""
        path = self._request.scope["raw_path"].decode("latin-1")
        if (await self._ask("HEAD", path, b"origin")).status_code != 200:
            return False
        async for _ in self._upload():
            pass
        return True

    async def _check_origin(self) -> None:
        """Ollama decides which web pages may call it, so ask it."""
        if "origin" not in self._request.headers:
            return
        answer = await self._ask("GET", "/api/version", b"origin")
        if answer.status_code != 200:
            raise core.InvalidRequestError(
                "This Origin is not in Ollama's OLLAMA_ORIGINS.", status=403
            )
        headers = end_to_end(answer.headers.raw)
        self._cors = [pair for pair in headers if pair[0].startswith((b"access-control-", b"vary"))]

    async def _upload(self) -> AsyncIterator[bytes]:
        async for chunk in self._request.stream():
            yield chunk
        self._body_read.set()

    async def _fix(self, kind: type[Route], tasks: TaskGroup) -> None:
        await self._check_origin()
        body, gateway = await read_body(self._request.headers, self._upload()), self._proxy.gateway
        slow = len(body) > _SLOW_TO_READ
        route = (
            await anyio.to_thread.run_sync(kind.read, body, gateway)
            if slow
            else kind.read(body, gateway)
        )
        self._route, route.client = route, self._client
        if route.passes_through:
            return await self._pass_through(body)
        return await self._play(route, tasks)

    async def _play(self, route: Route, tasks: TaskGroup) -> None:
        frames = self._frames(route)
        frames = with_pings(frames, route.ping, tasks) if route.stream else frames
        async with contextlib.aclosing(frames) as chunks:
            first = await anext(chunks)  # an error before it still has its own status
            if not route.stream:
                return await self._respond(Response(first, media_type="application/json"))
            headers = {"cache-control": "no-cache", "x-accel-buffering": "no"}
            body_chunks = self._to_the_end(route, first, chunks)
            return await self._respond(
                StreamingResponse(body_chunks, 200, headers, route.stream_type)
            )

    async def _frames(self, route: Route) -> AsyncGenerator[bytes]:
        upstream = self._proxy.upstream
        headers = end_to_end(self._headers, *_BODY_HEADERS, b"content-type", b"accept-encoding")
        headers += label_of(self._request.headers)

        def send(step: core.Send) -> Awaitable[httpx.Response]:
            own = [(name.encode(), value.encode()) for name, value in step.headers.items()]
            # A label from the client names its conversation better than our hash does.
            given = {name for name, _ in headers}
            more = [pair for pair in own if pair[0] not in given]
            return upstream.send(step.method, step.path.encode(), headers + more, step.body)

        async with contextlib.aclosing(
            core.adrive(route.answer(), send, upstream.server.host, httpx)
        ) as parts:
            async for part in parts:
                yield route.encode(part)

    async def _to_the_end(
        self, route: Route, first: bytes, rest: AsyncIterator[bytes]
    ) -> AsyncIterator[bytes]:
        yield first
        try:
            async for chunk in rest:
                yield chunk
        except core.OllamaFixError as error:
            yield route.failure(self._noted(error))

    async def _pass_through(self, read: bytes | None = None) -> None:
        request, scope, headers = self._request, self._request.scope, self._headers
        body: bytes | AsyncIterable[bytes] | None = read
        if read is not None:
            headers = end_to_end(headers, *_BODY_HEADERS)
        elif {"content-length", "transfer-encoding"} & set(request.headers):
            body = self._upload()
        else:
            self._body_read.set()
        target = _with_one_v1(scope["raw_path"].decode("latin-1")).encode("latin-1")
        target += b"?" + scope["query_string"] if scope["query_string"] else b""
        answer = await self._proxy.upstream.send(request.method, target, headers, body)
        response = StreamingResponse(answer.aiter_raw(), answer.status_code)
        response.raw_headers, self._cors = end_to_end(answer.headers.raw), []
        try:
            await self._respond(response)
        except httpx.RequestError:  # leaving the response unfinished tells the client
            self._error = core.StreamEndedError.code
        finally:
            with anyio.CancelScope(shield=True):
                await answer.aclose()

    async def _respond(self, response: Response) -> None:
        self._status = response.status_code
        response.raw_headers += self._cors
        if isinstance(response, StreamingResponse):  # we already listen for a hang-up
            await response.stream_response(self._send_message)
        else:
            await response(self._request.scope, self._request.receive, self._send_message)


def _with_one_v1(path: str) -> str:
    return _MISSING_V1.sub("/v1", _EXTRA_V1.sub("", path))
