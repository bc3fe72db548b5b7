"""The server and model under examination, asked both raw and through ollama-fix."""

from typing import TypeVar

import httpx

from ollama_fix.cli.doctor.raw import RawReply
from ollama_fix.core import ChatRequest, Client, Done, Reply, errors
from ollama_fix.core.jsonio import Json, encode
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.failures import Cause
from ollama_fix.core.server.wire import Send, Talk, ask, read_all

T = TypeVar("T")
_PATIENCE = httpx.Timeout(900, connect=10)
_FATAL = (errors.ServerUnavailableError, errors.ServerTimeoutError, errors.ModelNotFoundError)


class Patient:
    def __init__(self, host: str | None) -> None:
        self.client = Client(host, timeout=_PATIENCE)
        self.server = self.client.server
        self.model = ""
        self.backend = Backend()

    def run(self, talk: Talk[T], seconds: float | None = None) -> T:
        return self.client.converse(talk, timeout=seconds or _PATIENCE)

    def get(self, path: str, body: Json | None = None) -> Json:
        """A request that loads nothing, and so must be quick."""
        return self.run(ask(path, body), seconds=20) or {}

    def admit(self, model: str) -> None:
        self.model, self.backend = model, self.run(self.server.describe(model), seconds=20)
        if not self.backend.known:  # the server says why, or else it only hides /api/show
            error = self.raw({"messages": []}).error
            if error:
                raise error.named(model, self.server.host)

    def window(self) -> int:
        return self.run(self.server.loaded(self.model, self.backend)).window

    def with_window(self, options: Json) -> Json:
        """Keep the window that is loaded: a request without one would reload the model."""
        return ({"num_ctx": window} if (window := self.window()) else {}) | options

    def raw(self, body: Json, path: str = "/api/chat") -> RawReply:
        def talk() -> Talk[RawReply]:
            status = yield Send("POST", path, encode(body | {"model": self.model}))
            return RawReply.read(status, (yield from read_all()))

        reply = self.run(talk())
        failed = reply.error is not None and reply.error.cause is Cause.PARSER
        if failed and self.backend.hangs_after_parser_error:
            self.run(self.server.unload(self.model, self.backend))
        return reply

    def fixed(self, request: ChatRequest, *, stream: bool = False) -> Reply | errors.OllamaFixError:
        try:
            if not stream:
                return self.client.chat(request)
            *_, done = self.client.stream(request)
        except _FATAL:
            raise
        except errors.OllamaFixError as error:
            return error
        assert isinstance(done, Done)
        return done.reply
