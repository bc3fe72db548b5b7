"""The server and model under test, asked both as a stock client would and through ollama-fix."""

import time

import httpx

from ollama_fix import core
from ollama_fix.cli.doctor.raw import RawReply
from ollama_fix.core import ChatRequest, Conversation, Json, OllamaFixError, Reply

_TIMEOUT = httpx.Timeout(900, connect=10)
_QUICK_SECONDS = 20
_UNLOAD_SECONDS = 0.3
FATAL = (core.ServerUnavailableError, core.ServerTimeoutError, core.ModelNotFoundError)


class Subject:
    def __init__(self, host: str | None) -> None:
        self.client = core.Client(host, timeout=_TIMEOUT)
        self.server = self.client.server
        self.model = ""
        self.info = core.ModelInfo()

    def get(self, path: str) -> Json:
        """A request that loads nothing, and so must be quick."""
        return self.client.run(core.ask(path), timeout=_QUICK_SECONDS) or {}

    def post(self, path: str, body: Json) -> Json:
        return self.client.run(core.ask(path, body | {"model": self.model})) or {}

    def render(self, body: Json) -> str:
        """The prompt that Ollama alone makes of a chat, or "" if it refuses."""
        answer = self.post("/api/chat", body | {"stream": False, "_debug_render_only": True})
        return str(answer.get("_debug_info", {}).get("rendered_template", ""))

    def choose(self, model: str) -> None:
        self.model = model
        self.info = self.client.run(self.server.describe(model), timeout=_QUICK_SECONDS)
        # The server says why, or else it only hides /api/show.
        if not self.info.known and (error := self.raw({"messages": []}).error):
            raise error.named(model, self.server.host)

    def window(self) -> int:
        return self.client.run(self.server.loaded_window(self.model), timeout=_QUICK_SECONDS)

    def with_window(self, options: Json) -> Json:
        """Keep the window that is loaded: a request without one would reload the model."""
        return ({"num_ctx": window} if (window := self.window()) else {}) | options

    def raw(self, body: Json, path: str = "/api/chat") -> RawReply:
        def converse() -> Conversation[RawReply]:
            status = yield core.Send("POST", path, core.encode(body | {"model": self.model}))
            return RawReply.read(status, (yield from core.read_all()))

        reply = self.client.run(converse())
        if reply.error and reply.error.may_be_a_parsers and self.info.hangs_after_parser_error:
            self.post("/api/chat", {"messages": [], "keep_alive": 0})
            time.sleep(_UNLOAD_SECONDS)
        return reply

    def raw_with_tokens(self, body: Json) -> RawReply:
        """With `logprobs`, which show what a parser swallowed, unless the server refuses them."""
        reply = self.raw(body | {"logprobs": True})
        return self.raw(body) if reply.error and "logprobs" in reply.error.message else reply

    def fixed(self, request: ChatRequest, *, stream: bool = False) -> Reply | OllamaFixError:
        try:
            if not stream:
                return self.client.chat(request)
            *_, done = self.client.stream(request)
        except FATAL:
            raise
        except OllamaFixError as error:
            return error
        assert isinstance(done, core.Done)
        return done.reply
