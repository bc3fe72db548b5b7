"""Raise the core's errors as the types that LangChain's middleware understands."""

import contextlib
from collections.abc import Iterator

from langchain_core import exceptions
from ollama import ResponseError

from ollama_fix.core import errors
from ollama_fix.core.stock_errors import like_stock

_BY_CLASS: dict[type, type[BaseException]] = {
    errors.PromptTooLargeError: exceptions.ContextOverflowError,
    errors.ModelNotFoundError: exceptions.ModelNotFoundError,
    errors.InvalidRequestError: exceptions.ModelInvalidRequestError,
    errors.LimitError: exceptions.ModelInvalidRequestError,
    errors.ServerUnavailableError: exceptions.ModelConnectionError,
    errors.ServerTimeoutError: exceptions.ModelTimeoutError,
    errors.StreamEndedError: exceptions.IncompleteStreamError,
}
_BY_STATUS: dict[int, type[BaseException]] = {
    401: exceptions.ModelAuthenticationError,
    403: exceptions.ModelPermissionDeniedError,
    429: exceptions.ModelRateLimitError,
}


@contextlib.contextmanager
def langchain_errors() -> Iterator[None]:
    try:
        yield
    except errors.OllamaFixError as error:
        kind = _BY_CLASS.get(type(error)) or _BY_STATUS.get(error.status, exceptions.ModelAPIError)
        typed = like_stock(error, ResponseError, kind)
        typed.is_retryable = error.retryable
        raise typed from error.__cause__
