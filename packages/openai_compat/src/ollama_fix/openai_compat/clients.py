"""`FixedOpenAI` and `AsyncFixedOpenAI`. They hook in through `http_client` and `request`."""

import functools
import os
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import openai

from ollama_fix.core import (
    InvalidRequestError,
    PerLoop,
    Server,
    Settings,
    environment_key,
    on_asyncio,
    resolve_host,
)
from ollama_fix.gateway import Gateway
from ollama_fix.openai_compat.errors import named_errors
from ollama_fix.openai_compat.intercept import intercepting
from ollama_fix.openai_compat.streams import direct

_PLACEHOLDER_KEY = "ollama"
_OPENAI_ONLY = ("provider", "workload_identity", "data_residency")
_AMBIENT = ("admin_api_key", "organization", "project")
_MOST_RETRIES = 100  # the SDK takes infinity


def _default_key(host: str) -> str:
    return environment_key(host) or _PLACEHOLDER_KEY


class _OwnClient(openai.DefaultHttpxClient):
    def __del__(self) -> None:
        self.close()


class _AnyLoopClient(openai.DefaultAsyncHttpxClient):
    def __init__(self) -> None:
        super().__init__()
        self._per_loop = PerLoop(openai.DefaultAsyncHttpxClient)

    async def send(self, request: Any, **kwargs: Any) -> Any:
        if self.is_closed or not on_asyncio():
            return await super().send(request, **kwargs)
        return await (await self._per_loop.get()).send(request, **kwargs)

    async def aclose(self) -> None:
        if on_asyncio():
            await self._per_loop.aclose()
        await super().aclose()


class _Fixed:
    """What the two clients share. It comes before the SDK's class among their bases."""

    api_key: str
    base_url: Any
    max_retries: int
    _client: Any
    _custom_headers: Mapping[str, str]
    _new_http_client: ClassVar[Callable[[], Any]]

    def __init__(self, *, fix: Settings | Mapping[str, Any] | None = None, **kwargs: Any) -> None:
        for name in _OPENAI_ONLY:
            if kwargs.get(name):
                raise InvalidRequestError(f"`{name}` leads away from Ollama. Use `base_url`.")
        given_url, key = kwargs.get("base_url"), kwargs.get("api_key")
        host = resolve_host(str(given_url) if given_url else None)
        if not given_url and key == os.environ.get("OPENAI_API_KEY"):
            key = None  # it was meant for OpenAI
        self.fix = Settings.of(fix)
        self._gateway = Gateway(Server(host))
        self._gateway_key: tuple[Any, ...] = ()
        http_client = kwargs.get("http_client") or type(self)._new_http_client()
        local = {
            "base_url": f"{host}/v1",
            "api_key": key or _default_key(host),
            "max_retries": kwargs.get("max_retries", self.fix.retries),
            "http_client": self._intercepting(http_client),
        }
        super().__init__(**kwargs | local)
        # The SDK fills these from OPENAI_* variables, which are not meant for Ollama either.
        vars(self).update({name: kwargs.get(name) for name in _AMBIENT})
        if "OPENAI_CUSTOM_HEADERS" in os.environ:
            if not hasattr(self, "_custom_headers"):  # there is no public way to take them out
                raise InvalidRequestError("Unset OPENAI_CUSTOM_HEADERS, or it would reach Ollama.")
            self._custom_headers = dict(kwargs.get("default_headers") or {})

    def copy(self, *, fix: Settings | Mapping[str, Any] | None = None, **kwargs: Any) -> Self:
        """A client with some options changed, which keeps the others and `fix`."""
        settings = self.fix if fix is None else Settings.of(fix)
        if settings.retries != self.fix.retries:
            kwargs.setdefault("max_retries", settings.retries)
        if kwargs.get("base_url") and self.api_key == environment_key(
            resolve_host(str(self.base_url))
        ):
            host = resolve_host(str(kwargs["base_url"]))  # the key may not be safe to send there
            kwargs["api_key"] = kwargs.get("api_key") or _default_key(host)
        copied: Self = super().copy(**kwargs)  # type: ignore[misc]
        copied.fix, copied._gateway = settings, self._gateway
        return copied

    with_options = copy

    def __copy__(self) -> Self:
        """The HTTP client answers from its owner's settings, so a copy needs its own."""
        kind = type(self)
        copied = object.__new__(kind)
        # A cached resource, such as `chat`, would go on using the original.
        own = {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(kind, name, None), functools.cached_property)
        }
        vars(copied).update(own, _client=copied._intercepting(self._client))
        return copied

    def _intercepting(self, http_client: Any) -> Any:
        gateway_for = functools.partial(_Fixed._current_gateway, weakref.proxy(self))
        return intercepting(http_client, gateway_for)

    def _current_gateway(self) -> Gateway:
        """`base_url`, `max_retries` and `fix` can all be assigned."""
        key = self.base_url, self.max_retries, self.fix
        if key != self._gateway_key:
            server = Server(resolve_host(str(self.base_url)))
            gateway = self._gateway if server.host == self._gateway.server.host else Gateway(server)
            settings = replace(
                Settings.of(self.fix), retries=int(min(self.max_retries, _MOST_RETRIES))
            )
            self._gateway, self._gateway_key = replace(gateway, settings=settings), key
        return self._gateway


class FixedOpenAI(_Fixed, openai.OpenAI):
    """`OpenAI` for Ollama, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. With none it reaches the local Ollama, never OpenAI.
    Each reply's `ollama_fix` field says what was repaired.
    """

    _new_http_client = _OwnClient

    def request(self, *args: Any, stream_cls: Any = None, **kwargs: Any) -> Any:
        with named_errors():
            return super().request(*args, stream_cls=direct(stream_cls), **kwargs)


class AsyncFixedOpenAI(_Fixed, openai.AsyncOpenAI):
    """The async twin of `FixedOpenAI`. One instance can serve several event loops."""

    _new_http_client = _AnyLoopClient

    async def request(self, *args: Any, stream_cls: Any = None, **kwargs: Any) -> Any:
        with named_errors():
            return await super().request(*args, stream_cls=direct(stream_cls), **kwargs)
