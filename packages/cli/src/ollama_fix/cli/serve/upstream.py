"""The one server that the proxy talks to."""

from collections.abc import AsyncIterable, Iterable

import httpx

from ollama_fix.core import Server, authorization_for, name_failure

Pairs = list[tuple[bytes, bytes]]

_HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"}
_HOP_BY_HOP |= {b"host", b"expect", b"proxy-authorization", b"proxy-authenticate"}


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *dropped: bytes) -> Pairs:
    named = ((name.lower(), value) for name, value in headers)
    return [pair for pair in named if pair[0] not in _HOP_BY_HOP and pair[0] not in dropped]


class Upstream:
    def __init__(self, host: str) -> None:
        self.server = Server(host)
        self._root = httpx.URL(self.server.host)
        self._authorization = authorization_for(host)
        # A bare transport: no redirects, no cookie jar and no proxy from the environment.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
        self._transport = httpx.AsyncHTTPTransport(limits=limits)
        self._timeout = httpx.Timeout(None, connect=10).as_dict()

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def send(
        self,
        method: str,
        target: bytes,
        headers: Pairs,
        body: bytes | AsyncIterable[bytes] | None = None,
    ) -> httpx.Response:
        url = self._root.copy_with(raw_path=self._root.raw_path.rstrip(b"/") + target)
        extensions = {"timeout": self._timeout}
        request = httpx.Request(method, url, headers=headers, content=body, extensions=extensions)
        if self._authorization:
            request.headers["authorization"] = self._authorization
        try:
            response = await self._transport.handle_async_request(request)
        except httpx.RequestError as error:
            raise name_failure(error, self.server.host, httpx) from error
        response.request = request
        return response
