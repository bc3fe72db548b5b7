"""The sync and the async client. Both are safe to share between threads and tasks."""

import contextlib
import functools
import os
import weakref
from collections.abc import AsyncGenerator, Generator, Mapping
from typing import TYPE_CHECKING, Any, Self

from ollama_fix.core.client.drivers import adrive, drive, ending_with_result
from ollama_fix.core.client.loops import PerLoop
from ollama_fix.core.client.recalls import impatient
from ollama_fix.core.operations.server import Server
from ollama_fix.core.server.hosts import authorization_for, resolve_host
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import Conversation, Send, Streaming
from ollama_fix.core.types.errors import InvalidRequestError, OllamaFixError
from ollama_fix.core.types.events import Embeddings, Event, Reply
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.requests import ChatRequest, EmbedRequest, GenerateRequest
from ollama_fix.core.types.settings import Settings

if TYPE_CHECKING:  # httpx takes longer to import than all of the core, so it waits for a client
    import ssl

    import httpx

_CONNECT_SECONDS = 10
_PER_REQUEST = {"headers", "timeout", "params", "auth", "follow_redirects"}
# This is asked while a model is constructed, perhaps just before a fork, so no socket may stay.
_DESCRIBING = {"timeout": 3, "headers": {"connection": "close"}}


@functools.cache
def _default_tls() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


class _Base:
    def __init__(
        self,
        host: str | None,
        settings: Settings | Mapping[str, Any] | None,
        given: httpx.Client | httpx.AsyncClient | None,
        server: Server | None,
        options: dict[str, Any],
    ) -> None:
        import httpx

        root = resolve_host(host)
        self.settings = Settings.of(settings)
        self.server = server or Server(root)
        self._httpx = httpx
        self._given: Any = given
        headers = {k: v for k, v in (options.get("headers") or {}).items() if v is not None}
        self._headers = httpx.Headers(headers)
        if (key := authorization_for(root)) and not (given and "authorization" in given.headers):
            self._headers.setdefault("authorization", key)
        self._options = {name: value for name, value in options.items() if name != "headers"}
        if given and (unusable := self._options.keys() - _PER_REQUEST):
            raise InvalidRequestError(
                f"`{min(unusable)}` has no effect beside `http_client`. Give it to that client."
            )
        self._per_request = self._options if given else {}
        timeout = httpx.Timeout(options.get("timeout", given.timeout if given else None))
        self.may_be_silent = timeout.read is None
        """Whether the read timeout may cover all of a whole reply, and not just the gaps in it."""

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it holds locks and sockets, and is safe to share

    def _http_options(self) -> dict[str, Any]:
        defaults: dict[str, Any] = {
            "timeout": self._httpx.Timeout(None, connect=_CONNECT_SECONDS),
            "limits": self._httpx.Limits(max_connections=None, max_keepalive_connections=20),
            "follow_redirects": True,
        }
        if not self._options.keys() & {"verify", "cert", "trust_env"}:
            defaults["verify"] = _default_tls()
        return defaults | self._options | {"headers": self._headers}

    def _build(self, http: Any, step: Send, changes: Mapping[str, Any]) -> tuple[Any, Json]:
        """The request, and the keywords to send it with."""
        more = {**self._per_request, **changes}
        headers = step.headers | more.pop("headers", {})
        if http is self._given:
            headers = {**self._headers, **headers}
        sending = {name: more.pop(name) for name in ("auth", "follow_redirects") if name in more}
        url = _url(self.server.host + step.path)
        request = http.build_request(step.method, url, content=step.body, headers=headers, **more)
        return request, sending | {"stream": True}

    def _reply(
        self, request: ChatRequest | GenerateRequest, *, whole: bool
    ) -> Streaming[Event, None]:
        return self.server.reply(
            request, self.settings, whole=whole, may_be_silent=self.may_be_silent
        )


@functools.lru_cache(maxsize=256)
def _url(text: str) -> httpx.URL:
    """Parsing one takes a fifth of a short request's time."""
    import httpx

    return httpx.URL(text)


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
        super().__init__(host, settings, http_client, server, options)
        self._own: dict[int, httpx.Client] = {}  # by process, as a child must not share sockets

    def chat(self, request: ChatRequest) -> Reply:
        return self._whole(request)

    def generate(self, request: GenerateRequest) -> Reply:
        return self._whole(request)

    def stream(self, request: ChatRequest | GenerateRequest) -> Generator[Event]:
        """Closing the generator closes the connection, and the server stops generating."""
        return self.drive(self._reply(request, whole=False))

    def embed(self, request: EmbedRequest) -> Embeddings:
        return self.run(self.server.embed(request, self.settings))

    def render(self, request: ChatRequest) -> str:
        """The prompt that the model would be given."""
        return self.run(self.server.render(request, self.settings))

    def describe(self, model: str) -> ModelInfo:
        """What is known about a model, quickly and without raising. See `ModelInfo.known`."""
        with contextlib.suppress(OllamaFixError):
            return self.server.described(model) or self.run(
                self.server.describe(model), **_DESCRIBING
            )
        return ModelInfo()

    def run[T](self, conversation: Conversation[T], **changes: Any) -> T:
        """The result of a conversation. `changes` apply to each of its requests."""
        result: T
        *_, result = self.drive(ending_with_result(conversation), **changes)
        return result

    def drive(self, conversation: Streaming[Any, Any], **changes: Any) -> Generator[Any]:
        def send(step: Send) -> Any:
            http = self._http()
            request, sending = self._build(http, step, changes)
            with impatient(request, step.patience, self._httpx):
                return http.send(request, **sending)

        return drive(conversation, send, self.server.host, self._httpx)

    def close(self) -> None:
        if own := self._own.pop(os.getpid(), None):
            own.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _whole(self, request: ChatRequest | GenerateRequest) -> Reply:
        *_, done = self.drive(self._reply(request, whole=True))
        reply: Reply = done.reply
        return reply

    def _http(self) -> httpx.Client:
        http: httpx.Client | None
        if http := self._given or self._own.get(os.getpid()):
            return http
        http = self._own.setdefault(os.getpid(), self._httpx.Client(**self._http_options()))
        if "transport" not in self._options:
            weakref.finalize(self, http.close)
        return http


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
        super().__init__(host, settings, http_client, server, options)
        self._own = PerLoop(lambda: self._httpx.AsyncClient(**self._http_options()))

    async def chat(self, request: ChatRequest) -> Reply:
        return await self._whole(request)

    async def generate(self, request: GenerateRequest) -> Reply:
        return await self._whole(request)

    def stream(self, request: ChatRequest | GenerateRequest) -> AsyncGenerator[Event]:
        """Closing or cancelling it closes the connection, and the server stops generating."""
        return self.drive(self._reply(request, whole=False))

    async def embed(self, request: EmbedRequest) -> Embeddings:
        return await self.run(self.server.embed(request, self.settings))

    async def render(self, request: ChatRequest) -> str:
        return await self.run(self.server.render(request, self.settings))

    async def describe(self, model: str) -> ModelInfo:
        with contextlib.suppress(OllamaFixError):
            return await self.run(self.server.describe(model), **_DESCRIBING)
        return ModelInfo()

    async def run[T](self, conversation: Conversation[T], **changes: Any) -> T:
        result: T
        *_, result = [
            item async for item in self.drive(ending_with_result(conversation), **changes)
        ]
        return result

    def drive(self, conversation: Streaming[Any, Any], **changes: Any) -> AsyncGenerator[Any]:
        async def send(step: Send) -> Any:
            http = self._given or await self._own.get()
            request, sending = self._build(http, step, changes)
            return await http.send(request, **sending)

        return adrive(conversation, send, self.server.host, self._httpx)

    async def aclose(self) -> None:
        await self._own.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _whole(self, request: ChatRequest | GenerateRequest) -> Reply:
        *_, done = [event async for event in self.drive(self._reply(request, whole=True))]
        reply: Reply = done.reply
        return reply
