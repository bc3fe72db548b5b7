"""Raise the core's errors as the SDK's own types."""

import contextlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import openai

from ollama_fix import core
from ollama_fix.gateway import Route

_CARRIED = "ollama_fix_error"
_BY_CLASS: dict[type, type[openai.APIError]] = {
    core.ServerUnavailableError: openai.APIConnectionError,
    core.StreamEndedError: openai.APIConnectionError,
    core.ServerTimeoutError: openai.APITimeoutError,
}


def as_response(error: Exception, request: Any, library: ModuleType) -> Any:
    """The SDK would retry an exception from its HTTP client, but obeys this header.

    One that is not ours comes from the application's own code, such as `on_report`.
    """
    named = error if isinstance(error, core.OllamaFixError) else core.ServerError("")
    body, headers = Route.error_body(named), {"x-should-retry": "false"}
    return library.Response(
        named.status, json=body, headers=headers, request=request, extensions={_CARRIED: error}
    )


@contextlib.contextmanager
def named_errors() -> Iterator[None]:
    """Make the SDK's error for such a response also the named one that it stands for."""
    try:
        yield
    except openai.APIStatusError as raised:
        if (error := raised.response.extensions.get(_CARRIED)) is None:
            raise
        if not isinstance(error, core.OllamaFixError):
            raise error from error.__cause__
        if type(error) in _BY_CLASS:
            raise in_stream(error, raised.request) from error.__cause__
        typed = core.also_catchable_as(error, type(raised))
        vars(typed).update(vars(raised), message=str(error))
        raise typed from error.__cause__


def in_stream(error: core.OllamaFixError, request: Any) -> core.OllamaFixError:
    """The error where there is no status to go with it."""
    typed = core.also_catchable_as(error, _BY_CLASS.get(type(error), openai.APIError))
    vars(typed).update(
        vars(openai.APIError(str(error), request, body=Route.error_body(error)["error"]))
    )
    return typed
