"""What every wire protocol provides, and what they share."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from ollama_fix.core import (
    InvalidRequestError,
    Json,
    ModelNotFoundError,
    OllamaFixError,
    Reply,
    Report,
    Server,
    Settings,
    Streaming,
    decode_leniently,
    encode,
)
from ollama_fix.gateway.handover import Handover
from ollama_fix.gateway.memory import Recent
from ollama_fix.gateway.wire import field_of

_MINUTE = 60
_ITEM_BYTES = 32_000_000


@dataclass(frozen=True)
class Gateway:
    """One Ollama server, and what is remembered of the requests to it."""

    server: Server
    settings: Settings = field(default_factory=Settings)
    may_be_silent: bool = True
    is_proxy: bool = False
    """Its clients are other people's programs, whose users seldom chose what they send."""
    spare_model: str | None = None
    """It answers for names that Ollama does not have."""
    items: Recent[bytes] = field(default_factory=lambda: Recent(_ITEM_BYTES, 60 * _MINUTE, len))
    """Output items of the Responses API, for clients that send only their ids back."""
    cloud_is_on: Recent[bool] = field(default_factory=lambda: Recent(1, 5 * _MINUTE))
    cannot_think: Recent[bool] = field(default_factory=lambda: Recent(256, 24 * 60 * _MINUTE))
    """The models of which that has been reported."""


class Route(ABC):
    """One request in an HTTP API's own form. The defaults are those of OpenAI's APIs."""

    path: ClassVar[str]
    stream_type: ClassVar[str] = "text/event-stream"

    def __init__(self, data: bytes, gateway: Gateway) -> None:
        self._data, self.gateway = data, gateway
        self.model = ""
        self.client = ""
        """Its User-Agent, where that is known."""
        self.stream = False
        self.passes_through = False
        """There is nothing to fix, so the request goes to Ollama as it is."""
        self.obstacle: InvalidRequestError | None = None
        """Why the request cannot be translated."""
        self.begun = False
        """The model has written, so it is too late to ask another way."""
        self.reply: Reply | None = None
        self.report: Report | None = None

    @classmethod
    def read(cls, data: bytes | Json, gateway: Gateway) -> Self:
        route = cls(data if isinstance(data, bytes) else encode(data), gateway)
        try:
            route._read()
        except InvalidRequestError as obstacle:
            route.obstacle = obstacle
        return route

    def _read(self) -> None:
        given = decode_leniently(self._data)
        if not isinstance(given, dict):
            self.stream = self.streams(None)
            raise InvalidRequestError("The request body must be a JSON object.")
        model = field_of(given, "model")
        self.model = model if isinstance(model, str) else ""
        self.stream = self.streams(field_of(given, "stream"))
        self.translate(given)

    def streams(self, asked: object) -> bool:
        return False

    @abstractmethod
    def translate(self, given: Json) -> None:
        """Read the body, or raise `InvalidRequestError`."""

    @abstractmethod
    def fixed_answer(self) -> Streaming[Json | bytes, None]: ...

    def use_model(self, model: str) -> bool:
        """Ask `model` in place of a missing one, if another model can do this route's job."""
        return False

    def answer(self) -> Streaming[Json | bytes, None]:
        """Yields the JSON body, or the objects of a stream, for `encode` to write."""
        if self.obstacle is None:
            try:
                return (yield from self._with_any_model())
            except InvalidRequestError as obstacle:
                if self.begun:
                    raise
                self.obstacle = obstacle
        return (yield from self._ollamas_answer(self.obstacle))

    def _with_any_model(self) -> Streaming[Json | bytes, None]:
        try:
            yield from self.fixed_answer()
        except ModelNotFoundError:
            spare = self.gateway.spare_model
            if self.begun or not (spare and self.use_model(spare)):
                raise
            yield from self.fixed_answer()

    def _ollamas_answer(self, obstacle: InvalidRequestError) -> Streaming[Json | bytes, None]:
        handover = Handover(obstacle, self.model, self.gateway.server.host)
        yield from handover.send(self.path, self._data)
        self.report = handover.report
        if on_report := self.gateway.settings.on_report:
            on_report(self.report)
        yield from handover.relay(self._holder_of_report)

    def _holder_of_report(self, part: Json, is_event: bool) -> Json | None:
        self.stream |= is_event  # we may have been unable to read that from the body
        return self.closing_part(part) if self.stream else part

    def closing_part(self, part: Json) -> Json | None:
        """The object that holds the report, if this part of a stream has it."""
        return None

    def encode(self, part: Any) -> bytes:
        return self.frame(part) if self.stream else encode(part)

    def frame(self, part: Any) -> bytes:
        return b"data: %b\n\n" % (part if type(part) is bytes else encode(part))

    def ping(self) -> bytes:
        """Frames that add nothing, for clients that give up on a silent stream."""
        return b": ping\n\n"

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        kind = "invalid_request_error" if error.status < 500 else "server_error"
        return {"error": {"message": str(error), "type": kind, "param": None, "code": error.code}}

    def failure(self, error: OllamaFixError) -> bytes:
        """The frame for an error after the stream has begun."""
        return self.frame(self.error_body(error))


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(12)}"


def named_event(part: Json) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (part["type"].encode(), encode(part))
