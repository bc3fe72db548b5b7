"""The steps that a conversation asks of its driver. A conversation does no I/O itself."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ollama_fix.core import jsonio, limits
from ollama_fix.core.errors import LimitError
from ollama_fix.core.events import Event
from ollama_fix.core.jsonio import Json


@dataclass(frozen=True, slots=True)
class Send:
    """Start a request, closing the one before. The driver answers with the status."""

    method: str
    path: str
    body: bytes | None = None


@dataclass(frozen=True, slots=True)
class Read:
    """The driver answers with the next bytes of the response, or b"" at its end."""


@dataclass(frozen=True, slots=True)
class Sleep:
    seconds: float


T = TypeVar("T")
Talk: TypeAlias = Generator[Send | Read | Sleep | Event, Any, T]
"""Events go on to the caller. A transport failure is thrown in as a named error."""

READ = Read()


def check_size(received: int) -> None:
    if received > limits.RESPONSE_BYTES:
        raise LimitError(
            f"The server sent over {limits.RESPONSE_BYTES:,} bytes in one piece. "
            "Check that the host is an Ollama server."
        )


def read_all() -> Talk[bytes]:
    body = bytearray()
    while data := (yield READ):
        body += data
        check_size(len(body))
    return bytes(body)


def ask(path: str, body: Json | None = None) -> Talk[Json | None]:
    """A small JSON request. None means that the host refuses or hides the route."""
    status = yield Send("GET", path) if body is None else Send("POST", path, jsonio.encode(body))
    answer = yield from read_all()
    return jsonio.decode_object(answer) if status == 200 else None
