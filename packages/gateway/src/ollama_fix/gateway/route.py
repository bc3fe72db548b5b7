"""What every wire protocol provides, and what they share."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, TypeVar

from ollama_fix.core import (
    ChatRequest,
    Conversation,
    Done,
    Event,
    GenerateRequest,
    InvalidRequestError,
    Json,
    OllamaFixError,
    Reply,
    Report,
    Server,
    Settings,
    build_request,
    decode_object,
    encode,
)
from ollama_fix.gateway.memory import Recent

R = TypeVar("R", ChatRequest, GenerateRequest)

_MINUTE = 60
_ITEM_BYTES = 32_000_000


@dataclass(frozen=True)
class Gateway:
    """One Ollama server, and what is remembered of the requests to it."""

    server: Server
    settings: Settings = field(default_factory=Settings)
    may_be_silent: bool = True
    items: Recent[bytes] = field(default_factory=lambda: Recent(_ITEM_BYTES, 60 * _MINUTE, len))
    """Output items of the Responses API, for clients that send only their ids back."""
    cloud_is_on: Recent[bool] = field(default_factory=lambda: Recent(1, 5 * _MINUTE))
    windows: Recent[tuple[int, bool]] | None = None
    """Each model's last `num_ctx`, and whether it has moved. None keeps every one as given."""

    @classmethod
    def for_many_clients(cls, server: Server, settings: Settings) -> Self:
        return cls(server, settings, windows=Recent(256, 30 * _MINUTE))


class Route(ABC):
    """One request in an HTTP API's own form. The defaults are those of OpenAI's APIs."""

    stream_type: ClassVar[str] = "text/event-stream"
    ping: ClassVar[bytes] = b""
    """A frame that means nothing, for clients that give up on a silent stream."""

    def __init__(self, body: Json, gateway: Gateway) -> None:
        self.gateway = gateway
        self.model = str(body.get("model") or "")
        self.stream = False
        self.passes_through = bool(body.get("_debug_render_only"))
        """There is nothing to fix, so the request goes to Ollama as it is."""
        self.report: Report | None = None

    @classmethod
    def read(cls, data: bytes | Json, gateway: Gateway) -> Self:
        if (body := data if isinstance(data, dict) else decode_object(data)) is None:
            raise InvalidRequestError("The request body must be a JSON object in UTF-8.")
        try:
            return cls(body, gateway)
        except (AttributeError, KeyError, TypeError) as error:
            raise InvalidRequestError(
                f"A field of the request is missing or has the wrong type ({error})."
            ) from error

    @abstractmethod
    def answer(self) -> Conversation[None]:
        """Yields the JSON body, or the objects of a stream, for `encode` to write."""

    def encode(self, part: Any) -> bytes:
        return self.frame(part) if self.stream else encode(part)

    def frame(self, part: Any) -> bytes:
        return b"data: %b\n\n" % (part if type(part) is bytes else encode(part))

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        kind = "invalid_request_error" if error.status < 500 else "server_error"
        return {"error": {"message": str(error), "type": kind, "param": None, "code": error.code}}

    def failure(self, error: OllamaFixError) -> bytes:
        """The frame for an error after the stream has begun."""
        return self.frame(self.error_body(error))


class TextRoute(Route):
    """A route that makes the model write."""

    request: ChatRequest | GenerateRequest
    may_drop_turns = False

    def build(self, kind: type[R], keywords: Json) -> R:
        # In each of these APIs, cut output shows as a reason for stopping.
        return build_request(kind, keywords | {"raise_on_cut": False, "min_ctx": None})

    @abstractmethod
    def whole(self, reply: Reply) -> Json: ...

    @abstractmethod
    def parts(self, event: Event) -> Iterable[Any]: ...

    def answer(self) -> Conversation[None]:
        reply = yield from self.converse(self.request)
        yield from self.finish(reply)

    def converse(self, request: ChatRequest | GenerateRequest) -> Conversation[Done]:
        """Yields the parts of one reply as it streams, and returns its end."""
        gateway, (request, settings) = self.gateway, self._with_settings(request)
        conversation = gateway.server.reply(
            request, settings, whole=not self.stream, may_be_silent=gateway.may_be_silent
        )
        try:
            step = next(conversation)
            while type(step) is not Done:
                if isinstance(step, Event):
                    for part in self.parts(step):  # noqa: UP028 (a list cannot take what is sent)
                        yield part
                    step = next(conversation)
                    continue
                try:
                    result = yield step
                except OllamaFixError as failure:
                    step = conversation.throw(failure)
                else:
                    step = conversation.send(result)
            return step
        finally:
            conversation.close()

    def finish(self, done: Done) -> Conversation[None]:
        self.report = done.reply.report
        for part in self.parts(done) if self.stream else [self.whole(done.reply)]:  # noqa: UP028
            yield part

    def _with_settings(
        self, request: ChatRequest | GenerateRequest
    ) -> tuple[ChatRequest | GenerateRequest, Settings]:
        """A client that sends a new `num_ctx` on each turn only wants at least that much."""
        settings, windows = self.gateway.settings, self.gateway.windows
        if self.may_drop_turns:
            settings = replace(settings, on_overflow="drop_oldest")
        if windows is None or not (asked := request.options.get("num_ctx")):
            return request, settings
        last, moved = windows.get(request.model) or (asked, False)
        windows.put(request.model, (asked, moved := moved or asked != last))
        if not moved:
            return request, settings
        options = {name: value for name, value in request.options.items() if name != "num_ctx"}
        return replace(request, options=options, min_ctx=asked), settings


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(12)}"


def named_event(part: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (part["type"].encode(), encode(part))
