"""`FixedOpenAI` and `AsyncFixedOpenAI`. Every private hook of the SDK is in this file."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import openai

from ollama_fix.core import Done, InvalidRequestError, Settings
from ollama_fix.core.drivers import adrive, drive
from ollama_fix.core.loops import PerLoop, on_asyncio
from ollama_fix.core.server.hosts import environment_key, resolve_host
from ollama_fix.core.server.probes import Server
from ollama_fix.core.server.wire import Send
from ollama_fix.openai_compat.routing import route_for
from ollama_fix.openai_compat.translated import Translated, sdk_errors

_PLACEHOLDER_KEY = "ollama"
_OPENAI_ONLY = ("provider", "workload_identity", "data_residency")
_AMBIENT = ("admin_api_key", "organization", "project")


def _default_key(host: str) -> str:
    return environment_key(host) or _PLACEHOLDER_KEY


class _Fixed:
    """What the two clients share. It comes before the SDK's class among their bases."""

    api_key: str
    base_url: Any
    max_retries: int

    def __init__(self, *, fix: Settings | Mapping[str, Any] | None = None, **kwargs: Any) -> None:
        for name in _OPENAI_ONLY:
            if kwargs.get(name):
                raise InvalidRequestError(f"`{name}` leads away from Ollama. Use `base_url`.")
        given_url, key = kwargs.get("base_url"), kwargs.get("api_key")
        host = resolve_host(str(given_url) if given_url else None)
        if not given_url and key == os.environ.get("OPENAI_API_KEY"):
            key = None  # it was meant for OpenAI
        self.fix = Settings.of(fix)
        self._server = Server(host)
        local = {
            "base_url": f"{host}/v1",
            "api_key": key or _default_key(host),
            "max_retries": kwargs.get("max_retries", self.fix.retries),
        }
        super().__init__(**kwargs | local)
        # The SDK fills these from OPENAI_* variables, which are not meant for Ollama either.
        vars(self).update({name: kwargs.get(name) for name in _AMBIENT})
        self._custom_headers: Mapping[str, str] = dict(kwargs.get("default_headers") or {})

    def copy(self, *, fix: Settings | Mapping[str, Any] | None = None, **kwargs: Any) -> Self:
        """A client with some options changed, which keeps the others and `fix`."""
        extra = {"fix": self.fix if fix is None else fix, **kwargs.pop("_extra_kwargs", {})}
        if kwargs.get("base_url") and self.api_key == environment_key(self._server.host):
            host = resolve_host(str(kwargs["base_url"]))  # the key may not be safe to send there
            kwargs["api_key"] = kwargs.get("api_key") or _default_key(host)
        copied: Self = super().copy(_extra_kwargs=extra, **kwargs)  # type: ignore[misc]
        copied._server = self._server
        return copied

    with_options = copy

    def _translate(self, request: Any) -> Translated | None:
        route = route_for(request.method, request.url.path.removeprefix(self.base_url.path))
        if route is None:
            return None
        server = Server(resolve_host(str(self.base_url)))
        if server.host != self._server.host:  # base_url can be assigned
            self._server = server
        settings = replace(self.fix, retries=int(min(self.max_retries, 100)))
        return Translated(request, route.read(request.read()), self._server, settings)


def _for_upstream(kwargs: dict[str, Any]) -> dict[str, Any]:
    """The SDK's retry statistics should see one attempt, however many requests it takes."""
    options = kwargs | {"stream": True}
    kwargs.pop("observation", None)
    return options


class FixedOpenAI(_Fixed, openai.OpenAI):
    """`OpenAI` for Ollama, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. With none it reaches the local Ollama, never OpenAI.
    Each reply's `ollama_fix` field says what was repaired.
    """

    def _send_request(self, request: Any, **kwargs: Any) -> Any:
        send = super()._send_request
        with sdk_errors(request):
            if (call := self._translate(request)) is None:
                return send(request, **kwargs)

            def upstream(step: Send) -> Any:
                return send(call.upstream(step), **_for_upstream(kwargs))

            events = drive(call.talk(), upstream, self._server.host)
            if isinstance(first := next(events), Done):
                events.close()
            return call.respond(first, events)


class AsyncFixedOpenAI(_Fixed, openai.AsyncOpenAI):
    """The async twin of `FixedOpenAI`. One instance can serve several event loops."""

    def __init__(self, **kwargs: Any) -> None:
        kwargs["http_client"] = kwargs.get("http_client") or _AnyLoopClient()
        super().__init__(**kwargs)

    async def _send_request(self, request: Any, **kwargs: Any) -> Any:
        send = super()._send_request
        with sdk_errors(request):
            if (call := self._translate(request)) is None:
                return await send(request, **kwargs)

            def upstream(step: Send) -> Any:
                return send(call.upstream(step), **_for_upstream(kwargs))

            events = adrive(call.talk(), upstream, self._server.host)
            if isinstance(first := await anext(events), Done):
                await events.aclose()
            return call.respond(first, events)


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
