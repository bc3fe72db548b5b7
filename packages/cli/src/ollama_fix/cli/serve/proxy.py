"""The ASGI application: chat routes go through the core, and the rest stream through unchanged."""

import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable

import anyio
import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ollama_fix.cli.serve import guards
from ollama_fix.cli.serve.native import NativeRoute
from ollama_fix.cli.serve.upstream import Pairs, Upstream, end_to_end
from ollama_fix.core import Done, InvalidRequestError, LimitError, OllamaFixError, Settings
from ollama_fix.core.drivers import adrive
from ollama_fix.core.jsonio import encode
from ollama_fix.core.server import wire
from ollama_fix.openai_compat.route import Route
from ollama_fix.openai_compat.routing import route_for

LARGEST_CHAT_BYTES = 64 * 1024 * 1024
_CLIENT_CLOSED = 499

log = logging.getLogger("ollama_fix.serve")


class Proxy:
    def __init__(
        self, upstream: str, settings: Settings, *, key: str | None = None, check_host: bool = True
    ) -> None:
        self.upstream = Upstream(upstream)
        self.settings = settings
        self.key = key
        self.check_host = check_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit, started = _Visit(self, Request(scope, receive), send), time.monotonic()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(visit.cancel_on_hang_up, tasks.cancel_scope)
                await visit.answer()
                tasks.cancel_scope.cancel()
        finally:
            seconds = time.monotonic() - started
            path, notes = ascii(scope["path"][:200]), " ".join(visit.notes)
            log.info("%s %s %d %.2fs %s", scope["method"], path, visit.status, seconds, notes)


class _Visit:
    """One request from a client."""

    def __init__(self, proxy: Proxy, request: Request, send: Send) -> None:
        self._proxy, self._request, self._send = proxy, request, send
        self._path = "/" + "/".join(filter(None, request.scope["path"].split("/")))
        own_key = (b"authorization", b"x-api-key") if proxy.key else ()
        self._headers = end_to_end(request.headers.raw, *own_key)
        self._cors: Pairs = []
        self._body_read = anyio.Event()
        self.status = _CLIENT_CLOSED
        self.notes: list[str] = []

    async def cancel_on_hang_up(self, scope: anyio.CancelScope) -> None:
        await self._body_read.wait()
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        scope.cancel()

    async def answer(self) -> None:
        is_openai = self._path.startswith("/v1/")
        try:
            self._admit()
            route = route_for(self._request.method, self._path[3:]) if is_openai else None
            if (self._request.method, self._path) == ("POST", "/api/chat"):
                route = NativeRoute
            await (self._fix(route) if route else self._pass_through())
        except OllamaFixError as error:
            self.notes.append(f"error={error.code}")
            body = (Route if is_openai else NativeRoute).error_body(error)
            retry = b"true" if error.retryable else b"false"
            await self._json(error.status, encode(body), [(b"x-should-retry", retry)])
        except ClientDisconnect:
            pass

    def _admit(self) -> None:
        proxy, request = self._proxy, self._request
        if proxy.check_host and not guards.is_local_host(request.headers.get("host", "")):
            raise InvalidRequestError("This Host is not allowed. Use localhost.", status=403)
        # A browser sends no key with a preflight, and Ollama does nothing for one.
        preflight = request.method == "OPTIONS" and "origin" in request.headers
        if proxy.key and not preflight and not guards.has_key(request.headers, proxy.key):
            raise InvalidRequestError("Send the proxy's API key as a Bearer token.", status=401)
        if not request.scope["raw_path"].startswith(b"/") or {".", ".."} & set(
            self._path.split("/")
        ):
            raise InvalidRequestError("The request target must be a plain path, such as /api/tags.")

    async def _check_origin(self) -> None:
        """Ollama decides which web pages may call it, so ask it."""
        if "origin" not in self._request.headers:
            return
        headers = [pair for pair in self._headers if pair[0] in (b"origin", b"authorization")]
        answer = await self._proxy.upstream.send("GET", b"/api/version", headers)
        await answer.aclose()
        if answer.status_code != 200:
            raise InvalidRequestError("This Origin is not in Ollama's OLLAMA_ORIGINS.", status=403)
        headers = end_to_end(answer.headers.raw)
        self._cors = [pair for pair in headers if pair[0].startswith((b"access-control-", b"vary"))]

    async def _upload(self) -> AsyncIterator[bytes]:
        async for chunk in self._request.stream():
            yield chunk
        self._body_read.set()

    async def _read_chat_body(self) -> bytes:
        body, declared = bytearray(), int(self._request.headers.get("content-length", 0))
        if declared <= LARGEST_CHAT_BYTES:
            async for chunk in self._upload():
                body += chunk
                if len(body) > LARGEST_CHAT_BYTES:
                    break
            else:
                return bytes(body)
        raise LimitError(
            f"The request is over {LARGEST_CHAT_BYTES >> 20} MiB. Send fewer or smaller images.",
            status=413,
        )

    async def _fix(self, kind: type[Route]) -> None:
        await self._check_origin()
        body = await self._read_chat_body()
        route, upstream = kind.read(body), self._proxy.upstream
        if isinstance(route, NativeRoute) and not route.generates:  # a load or an unload
            return await self._pass_through(body)
        self.notes.append(f"model={str(route.request.model)[:100]!a}")
        headers = end_to_end(self._headers, b"content-length", b"content-type", b"accept-encoding")
        headers.append((b"content-type", b"application/json"))

        def send(step: wire.Send) -> Awaitable[httpx.Response]:
            return upstream.send(step.method, step.path.encode(), headers, step.body)

        talk = route.talk(upstream.server, self._proxy.settings)
        async with contextlib.aclosing(adrive(talk, send, upstream.server.host)) as events:
            event = await anext(events)  # an error before it still has its own status
            if route.stream:
                await self._start(200, [(b"content-type", route.stream_type.encode()), *self._cors])
                try:
                    while not isinstance(event, Done):
                        await self._write(route.frames(event))
                        event = await anext(events)
                except OllamaFixError as error:
                    self.notes.append(f"error={error.code}")
                    return await self._write(route.failure(error), last=True)
            assert isinstance(event, Done)
        fixes = dict.fromkeys(finding.kind.value for finding in event.reply.report.findings)
        self.notes.append(f"fixes={','.join(fixes) or 'none'}")
        if route.stream:
            return await self._write(route.frames(event), last=True)
        return await self._json(200, encode(route.whole(event.reply)), [])

    async def _pass_through(self, read: bytes | None = None) -> None:
        request, scope = self._request, self._request.scope
        body: bytes | AsyncIterator[bytes] | None = read
        if read is None and ({"content-length", "transfer-encoding"} & set(request.headers)):
            body = self._upload()
        else:
            self._body_read.set()
        target = scope["raw_path"] + (
            b"?" + scope["query_string"] if scope["query_string"] else b""
        )
        answer = await self._proxy.upstream.send(request.method, target, self._headers, body)
        try:
            await self._start(answer.status_code, end_to_end(answer.headers.raw))
            async for chunk in answer.aiter_raw():
                await self._write(chunk)
            await self._write(b"", last=True)
        except httpx.RequestError:  # leaving the response unfinished tells the client
            self.notes.append("error=stream_ended_early")
        finally:
            with anyio.CancelScope(shield=True):
                await answer.aclose()

    async def _start(self, status: int, headers: Pairs) -> None:
        self.status = status
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def _write(self, data: bytes, *, last: bool = False) -> None:
        if data or last:
            await self._send({"type": "http.response.body", "body": data, "more_body": not last})

    async def _json(self, status: int, body: bytes, headers: Pairs) -> None:
        response = Response(body, status, media_type="application/json")
        await self._start(status, [*response.raw_headers, *headers, *self._cors])
        await self._write(body, last=True)
