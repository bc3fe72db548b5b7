"""Named errors. Each message gives the cause and the cure.

None inherits `ValueError` or `TypeError`: LlamaIndex turns those into "Empty Response". An adapter
adds `ValueError` only where its stock class raises one, for structured output.
"""

import functools
import re
from typing import Any, ClassVar


class OllamaFixError(Exception):
    """Base of every error that this library raises.

    `status` is the HTTP status that fits the failure. `retryable` is true when asking again
    may help and the library has not already done so.
    """

    code: ClassVar[str] = "server_error"
    status: int = 500
    retryable: bool = False

    def __init__(self, message: str, *, status: int | None = None) -> None:
        Exception.__init__(self, message)
        if status is not None:
            self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class ServerUnavailableError(OllamaFixError):
    """Nothing answers at the host."""

    code = "server_unavailable"
    status = 502
    retryable = True


class ServerTimeoutError(OllamaFixError):
    """The server sent nothing for longer than the timeout."""

    code = "server_timeout"
    status = 504
    retryable = True


class ServerError(OllamaFixError):
    """The server, or a gateway before it, answered with an error."""


class StreamEndedError(OllamaFixError):
    """The reply stopped before the server marked it as done."""

    code = "stream_ended_early"
    status = 502
    retryable = True


class ModelNotFoundError(OllamaFixError):
    """The model has not been pulled."""

    code = "model_not_found"
    status = 404


class InvalidRequestError(OllamaFixError):
    """The request is malformed, or asks for something that cannot be honoured."""

    code = "invalid_request"
    status = 400


class LimitError(InvalidRequestError):
    """A schema or a reply is past one of the stated limits."""

    code = "limit_exceeded"


class PromptTooLargeError(OllamaFixError):
    """The prompt does not fit the largest window allowed."""

    code = "context_length_exceeded"
    status = 400


class OutOfMemoryError(OllamaFixError):
    """No window that holds the prompt fits in the server's memory."""

    code = "out_of_memory"


class FlawedReplyError(OllamaFixError):
    """The model answered, but not as asked. `reply` holds what it gave."""

    reply: Any = None


class UnusableReplyError(FlawedReplyError):
    """Even when asked again, the reply was swallowed or lacked the required call."""

    code = "unusable_reply"


class OutputCutError(FlawedReplyError):
    """Structured output or a required call was cut off."""

    code = "output_cut"


def also_catchable_as[E: OllamaFixError](error: E, *others: type[BaseException]) -> E:
    """Copy `error` into a class that also inherits a framework's errors.

    Their constructors are not run: the caller sets the attributes that they promise.
    """
    bases: Any = (type(error), others)
    kind = _blend(*bases)
    blended: E = kind.__new__(kind)
    blended.args = error.args
    vars(blended).update(vars(error))
    return blended


@functools.cache
def _blend(ours: type[OllamaFixError], others: tuple[type[BaseException], ...]) -> Any:
    def reduce(self: OllamaFixError) -> tuple[Any, ...]:
        return also_catchable_as, (ours(str(self)), *others), vars(self)

    return type(ours.__name__, (ours, *others), {"__module__": __name__, "__reduce__": reduce})


def require(extra: str, **floors: str) -> None:
    """Raise one line that names the cure, unless each distribution is there and new enough."""
    from importlib import metadata  # slow to import, and the frameworks have done so already

    def numbers(version: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", version)[:3]]

    for keyword, floor in floors.items():
        name = keyword.replace("_", "-")
        try:
            found = metadata.version(name)
        except metadata.PackageNotFoundError:
            raise ImportError(
                f"This needs the {extra} extra: in a clone of ollama-fix, run "
                f'pip install ".[{extra}]"'
            ) from None
        if numbers(found) < numbers(floor):
            raise ImportError(
                f"ollama-fix needs {name} {floor} or later, and {found} is installed: run "
                f'pip install "{name}>={floor}"'
            )
