"""Tell the server's errors apart, and name them."""

import re
from enum import Enum, auto

from ollama_fix.core import errors, jsonio


class Cause(Enum):
    OVERFLOW = auto()
    MEMORY = auto()
    NO_TOOLS = auto()
    NO_THINKING = auto()
    NO_LEVELS = auto()
    NO_TAP = auto()
    PARSER = auto()
    CRASH = auto()
    BUSY = auto()
    OTHER = auto()


# The first match wins. Parser errors lead, because they can quote anything that the model wrote.
_CAUSES = {
    Cause.PARSER: r"error parsing tool call|XML syntax error|invalid tool call arguments"
    r"|failed to parse (?:JSON|XML|tool)|tool '.*' not found|expected element type",
    Cause.OVERFLOW: r"exceeds? the (?:available )?context|exceed_context_size|longer than the "
    r"context length|input length \(\d+ tokens\) exceeds|prompt (?:is )?too long",
    Cause.MEMORY: r"requires more \w+ memory|memory layout cannot|out.of.memory|cudaMalloc failed"
    r"|(?:failed|unable) to allocate|process has terminated: (?:signal: killed|exit status)",
    Cause.NO_TOOLS: r"does not support tools",
    Cause.NO_THINKING: r"does not support thinking",
    Cause.NO_LEVELS: r"think value",
    Cause.NO_TAP: r"logprobs (?:is|are) not supported|not support logprobs",
    Cause.CRASH: r"unexpectedly stopped|encountered while running|process has terminated",
    Cause.BUSY: r"server busy",
}


class RefusalError(Exception):
    """An error from the server, before it is cured or named."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        matches = (
            cause for cause, text in _CAUSES.items() if re.search(text, message[:4096], re.I)
        )
        self.cause = next(matches, Cause.BUSY if status in (429, 503) else Cause.OTHER)

    @classmethod
    def read(cls, status: int, body: bytes) -> "RefusalError":
        """From an error body, or from an error line in a stream."""
        answer = jsonio.decode_object(body) or {}
        error = answer.get("error") or re.sub(
            r"<[^<>]*>", " ", body[:4096].decode(errors="replace")
        )
        message = error if isinstance(error, str) else jsonio.dumps(error)
        if answer.get("signin_url"):
            message += f" (sign in at {answer['signin_url']})"
        if status == 200:
            status = answer["status"] if isinstance(answer.get("status"), int) else 500
        return cls(status, message)

    def number(self, name: str) -> int:
        """A count that a newer server gives with an overflow, or 0."""
        found = re.search(rf"{name}\W+(\d{{1,9}})", self.message)
        return int(found[1]) if found else 0

    @property
    def summary(self) -> str:
        """The message, short and safe to print."""
        words = " ".join(self.message[:2000].split())[:300]
        return "".join(char for char in words if char.isprintable())

    def named(self, model: str, host: str) -> errors.OllamaFixError:
        said = f"Ollama at {host} answered {self.status}: {self.summary or 'no message'}."
        if self.status == 404 and re.search(r"model.*not found", self.summary):
            return errors.ModelNotFoundError(
                f"The model {model!r} was not found on {host}. Run: ollama pull {model}"
            )
        if self.status in (400, 413, 422):
            return errors.InvalidRequestError(f"{said} Correct the request.", status=self.status)
        if self.status in (401, 403):
            cure = "Pass the key in an Authorization header (OLLAMA_API_KEY needs https)."
        elif self.status in (404, 405):
            cure = "Check that the URL is the root of an Ollama server."
        elif self.cause is Cause.BUSY:
            cure = "Send fewer requests at once, or raise OLLAMA_MAX_QUEUE."
        else:
            cure = "See the log of the server, or of the gateway before it."
        error = errors.ServerError(f"{said} {cure}", status=self.status)
        error.retryable = self.status >= 500 or self.status == 429
        return error
