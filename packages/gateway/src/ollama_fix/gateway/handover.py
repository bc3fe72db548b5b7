"""Ollama is the floor: a request that we cannot translate goes to its own route, untouched."""

from collections.abc import Callable
from dataclasses import dataclass

from ollama_fix.core import (
    READ,
    REPORT_KEY,
    Finding,
    InvalidRequestError,
    Json,
    Kind,
    Lines,
    OllamaFixError,
    RefusalError,
    Report,
    Send,
    Streaming,
    decode_object,
    read_all,
)

DONE = b"[DONE]"
_NO_SUCH_ROUTE = (404, 405)


@dataclass(frozen=True)
class Handover:
    obstacle: InvalidRequestError
    model: str
    host: str

    @property
    def report(self) -> Report:
        """The reason can quote the request, so it is not in the message, which is logged."""
        message = "The request could not be translated, so Ollama answered it without the fixes."
        return Report((Finding(Kind.PASSED_THROUGH, message, {"reason": str(self.obstacle)}),))

    def send(self, path: str, data: bytes) -> Streaming[Json | bytes, None]:
        status = yield Send("POST", path, data)
        if status != 200:
            raise self._explained(RefusalError.read(status, (yield from read_all())))
        self.report.log()

    def relay(
        self, holder_of_report: Callable[[Json, bool], Json | None]
    ) -> Streaming[Json | bytes, None]:
        """Yields the objects of Ollama's answer, whether it is whole, in lines or in events."""
        lines, answered, received = Lines(), False, None
        while received != b"":
            received = yield READ
            for line in lines.feed(received):
                text = line.removeprefix(b"data:").strip()
                if text == DONE:
                    yield DONE
                elif part := decode_object(text):
                    if part.get("error"):
                        raise self._explained(RefusalError.read(200, text))
                    if (holder := holder_of_report(part, line.startswith(b"data:"))) is not None:
                        holder[REPORT_KEY] = self.report.to_dict()
                    answered = True
                    yield part
        if not answered:
            raise self.obstacle

    def _explained(self, refusal: RefusalError) -> OllamaFixError:
        """Where both find fault with the request, our error is the one that names a cure."""
        lacks_route = refusal.status in _NO_SUCH_ROUTE and not refusal.is_missing_model
        if refusal.is_about_the_request or lacks_route:
            return self.obstacle
        return refusal.named(self.model, self.host)
