"""`FixedClient` and `AsyncFixedClient`."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any, ClassVar

import ollama
from ollama_fix import core
from ollama_fix.gateway import Gateway, Route, route_for
from ollama_fix.ollama import translation
from ollama_fix.ollama.hooks import check_skipped
from ollama_fix.ollama.translation import as_body, stock_errors

_RESPONSES: dict[str, Any] = {
    "chat": translation.ChatResponse,
    "generate": translation.GenerateResponse,
    "embed": translation.EmbedResponse,
    "embeddings": translation.EmbeddingsResponse,
}


def _fixed(stock: Callable[..., Any]) -> Any:
    """A method with the stock one's signature, which answers from the gateway."""
    signature, name = inspect.signature(stock), stock.__name__
    kind, response = route_for("POST", f"/api/{name}"), _RESPONSES[name]
    assert kind is not None

    def start(self: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        arguments = signature.bind(self, *args, **kwargs).arguments
        del arguments["self"]
        with stock_errors():
            check_skipped(super(_Fixed, self), name)
            check_skipped(self, "_request")
            route = kind.read({"stream": False} | as_body(arguments), self._gateway)
        return (
            stock(self, *args, **kwargs) if route.passes_through else self._answer(route, response)
        )

    @functools.wraps(stock)
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return start(self, args, kwargs)

    @functools.wraps(stock)
    async def async_method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return await start(self, args, kwargs)

    return async_method if inspect.iscoroutinefunction(stock) else method


class _Fixed:
    """What the two clients share. It comes before the package's class among their bases."""

    _client: Any
    _core_class: ClassVar[Any]

    def __init__(
        self,
        host: str | None = None,
        *,
        fix: core.Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        with stock_errors():
            root, self.fix = core.resolve_host(host), core.Settings.of(fix)
        self._core = self._core_class(root, settings=self.fix, **kwargs)
        self._gateway = Gateway(self._core.server, self.fix)
        super().__init__(self._core.server.host, **kwargs)  # type: ignore[call-arg]
        # The package would send OLLAMA_API_KEY to any host, even unencrypted.
        if not any(name.lower() == "authorization" for name in kwargs.get("headers") or ()):
            self._client.headers.pop("authorization", None)
            if key := core.authorization_for(root):
                self._client.headers["authorization"] = key


class FixedClient(_Fixed, ollama.Client):
    """`ollama.Client`, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. Each response's `ollama_fix` says what was repaired.
    """

    _core_class = core.Client
    chat = _fixed(ollama.Client.chat)
    generate = _fixed(ollama.Client.generate)
    embed = _fixed(ollama.Client.embed)
    embeddings = _fixed(ollama.Client.embeddings)

    def close(self) -> None:
        self._core.close()
        self._client.close()

    def _answer(self, route: Route, response: Any) -> Any:
        def parts() -> Iterator[Any]:
            with stock_errors(), closing(self._core.drive(route.answer())) as answer:
                for part in answer:
                    yield response(**part)

        return parts() if route.stream else [*parts()][0]  # noqa: RUF015 (it has to finish)


class AsyncFixedClient(_Fixed, ollama.AsyncClient):
    """The async twin of `FixedClient`. Its fixed methods can serve several event loops."""

    _core_class = core.AsyncClient
    chat = _fixed(ollama.AsyncClient.chat)
    generate = _fixed(ollama.AsyncClient.generate)
    embed = _fixed(ollama.AsyncClient.embed)
    embeddings = _fixed(ollama.AsyncClient.embeddings)

    async def close(self) -> None:
        await self._core.aclose()
        await self._client.aclose()

    async def _answer(self, route: Route, response: Any) -> Any:
        async def parts() -> AsyncIterator[Any]:
            with stock_errors():
                async with aclosing(self._core.drive(route.answer())) as answer:
                    async for part in answer:
                        yield response(**part)

        return parts() if route.stream else [part async for part in parts()][0]  # noqa: RUF015
