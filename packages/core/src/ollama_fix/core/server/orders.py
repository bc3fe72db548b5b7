"""The orders that a conversation gives its driver. A conversation does no I/O itself."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.types import jsonio, limits
from ollama_fix.core.types.errors import LimitError, ServerError
from ollama_fix.core.types.jsonio import Json

CONVERSATION_HEADER = "x-ollama-fix-conversation"


class RecalledError(Exception):
    """A request's patience ended before its status came, and the driver has taken it back."""


@dataclass(frozen=True, slots=True)
class Patience:
    seconds: float
    """How long a sync driver waits, since it has to say so beforehand."""
    is_over: Callable[[float], bool]
    """An async driver keeps asking this instead, with the seconds that it has waited."""


@dataclass(frozen=True, slots=True)
class Send:
    """Start a request, closing the one before. The driver answers with the status."""

    method: str
    path: str
    body: bytes | None = None
    conversation: str = ""
    """The same for every turn of one chat, so that a balancer can keep it on one host."""
    patience: Patience | None = None

    @property
    def headers(self) -> dict[str, str]:
        label = {CONVERSATION_HEADER: self.conversation} if self.conversation else {}
        return {"content-type": "application/json", **label}


@dataclass(frozen=True, slots=True)
class Read:
    """The driver answers with the next bytes of the response, or b"" at its end."""


@dataclass(frozen=True, slots=True)
class Sleep:
    seconds: float


type Order = Send | Read | Sleep
type Conversation[T] = Generator[Order, Any, T]
"""It is sent the answer to each order. A transport failure is thrown in."""
type Streaming[Part, T] = Generator[Order | Part, Any, T]
"""A conversation that also yields parts of its result, which go on to the caller."""

READ = Read()


def check_size(received: int) -> None:
    if received > limits.RESPONSE_BYTES:
        raise LimitError(
            f"The server sent over {limits.RESPONSE_BYTES:,} bytes in one piece. "
            "Check that the host is an Ollama server."
        )


def read_all() -> Conversation[bytes]:
    body = bytearray()
    while data := (yield READ):
        body += data
        check_size(len(body))
    return bytes(body)


def not_ollama(body: bytes) -> ServerError:
    return ServerError(
        f"The answer is not Ollama's ({RefusalError.read(200, body).summary!r}). Check the "
        "URL, and any gateway before the server.",
        status=502,
    )


def call(path: str, body: Json | bytes | None = None, conversation: str = "") -> Conversation[Json]:
    """One JSON request and its answer. Raises the server's refusal."""
    data = jsonio.encode(body) if isinstance(body, dict) else body
    status = yield Send("GET" if body is None else "POST", path, data, conversation)
    return (yield from read_answer(status))


def read_answer(status: int) -> Conversation[Json]:
    answer = yield from read_all()
    value = jsonio.decode_object(answer)
    if status != 200 or (value and value.get("error")):
        raise RefusalError.read(status, answer)
    if value is None:
        raise not_ollama(answer)
    return value


def ask(path: str, body: Json | None = None, conversation: str = "") -> Conversation[Json | None]:
    """The same, where we can do without. None means that the host refuses or hides the route."""
    try:
        return (yield from call(path, body, conversation))
    except RefusalError, ServerError:
        return None
