"""Keep named errors catchable as those of the `ollama` client, which two stock classes use."""

from typing import Any

import httpx

from ollama_fix.core import errors

_TRANSPORT_ERRORS: dict[type, tuple[type[BaseException], ...]] = {
    errors.ServerUnavailableError: (httpx.ConnectError, ConnectionError),
    errors.ServerTimeoutError: (httpx.ReadTimeout, httpx.ConnectTimeout),
    errors.StreamEndedError: (httpx.RemoteProtocolError, httpx.ReadError),
}


def like_stock(
    error: errors.OllamaFixError, response_error: type[BaseException], *more: type[BaseException]
) -> Any:
    """`response_error` is `ollama.ResponseError`, which the core does not depend on."""
    stock = _TRANSPORT_ERRORS.get(type(error), (response_error,))
    blended = errors.also_catchable_as(error, *more, *stock)
    vars(blended).update(error=str(error), status_code=error.status, _request=None)
    return blended
