"""Raise the core's errors as the types that LangChain's middleware understands."""

import contextlib
from collections.abc import Iterator

from langchain_core import exceptions
from ollama import ResponseError

from ollama_fix import core

# By name, since each release of langchain-core has only some of them.
_BY_CLASS: dict[type, str] = {
    core.PromptTooLargeError: "ContextOverflowError",
    core.ModelNotFoundError: "ModelNotFoundError",
    core.InvalidRequestError: "ModelInvalidRequestError",
    core.LimitError: "ModelInvalidRequestError",
    core.ServerUnavailableError: "ModelConnectionError",
    core.ServerTimeoutError: "ModelTimeoutError",
    core.StreamEndedError: "IncompleteStreamError",
}
_BY_STATUS = {
    401: "ModelAuthenticationError",
    403: "ModelPermissionDeniedError",
    429: "ModelRateLimitError",
}


def as_langchain_error(error: core.OllamaFixError) -> Exception:
    name = _BY_CLASS.get(type(error)) or _BY_STATUS.get(error.status, "ModelAPIError")
    kinds = [getattr(exceptions, name)] if hasattr(exceptions, name) else []
    fields: core.Json = {"is_retryable": error.retryable}
    if isinstance(error, core.FlawedReplyError):  # with the stock class, the parser would raise
        kinds.insert(0, exceptions.OutputParserException)
        output = error.reply.content if error.reply else None
        fields |= {"llm_output": output, "observation": None, "send_to_llm": False}
    typed: Exception = core.like_stock(error, ResponseError, *kinds)
    vars(typed).update(fields)
    return typed


@contextlib.contextmanager
def langchain_errors() -> Iterator[None]:
    try:
        yield
    except core.OllamaFixError as error:
        raise as_langchain_error(error) from error.__cause__
