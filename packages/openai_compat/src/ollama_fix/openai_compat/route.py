"""What every translated HTTP route provides, and OpenAI's form for errors."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

from ollama_fix.core import ChatRequest, Event, InvalidRequestError, OllamaFixError, Reply, Settings
from ollama_fix.core.exchange import Exchange
from ollama_fix.core.jsonio import Json, decode_object, encode
from ollama_fix.core.server.probes import Server
from ollama_fix.core.server.wire import Talk


class Route(ABC):
    """One request in an HTTP API's own form, and the way to write its reply."""

    stream_type: ClassVar[str] = "text/event-stream"
    request: ChatRequest
    stream: bool
    may_drop_turns = False

    @abstractmethod
    def __init__(self, body: Json) -> None: ...

    @classmethod
    def read(cls, data: bytes) -> Self:
        if (body := decode_object(data)) is None:
            raise InvalidRequestError("The request body must be a JSON object in UTF-8.")
        try:
            return cls(body)
        except (AttributeError, KeyError, TypeError) as error:
            raise InvalidRequestError(
                f"A field of the request is missing or has the wrong type ({error})."
            ) from error

    def talk(self, server: Server, settings: Settings) -> Talk[None]:
        if self.may_drop_turns:
            settings = replace(settings, on_overflow="drop_oldest")
        return Exchange(server, settings, self.request, whole=not self.stream, patient=True).run()

    @abstractmethod
    def whole(self, reply: Reply) -> Json: ...

    @abstractmethod
    def frames(self, event: Event) -> bytes: ...

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        kind = "invalid_request_error" if error.status < 500 else "server_error"
        return {"error": {"message": str(error), "type": kind, "param": None, "code": error.code}}

    def failure(self, error: OllamaFixError) -> bytes:
        """The frame for an error after the stream has begun."""
        return b"data: %b\n\n" % encode(self.error_body(error))
