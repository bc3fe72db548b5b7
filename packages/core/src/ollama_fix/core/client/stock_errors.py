"""Keep named errors catchable as those of the `ollama` client, which the stock classes use."""

from typing import Any

from ollama_fix.core.types import errors


def like_stock(
    error: errors.OllamaFixError, response_error: type[BaseException], *more: type[BaseException]
) -> Any:
    """`response_error` is `ollama.ResponseError`, which the core does not depend on."""
    import httpx

    transport_errors: dict[type, tuple[type[BaseException], ...]] = {
        errors.ServerUnavailableError: (httpx.ConnectError, ConnectionError),
        errors.ServerTimeoutError: (httpx.ReadTimeout, httpx.ConnectTimeout),
        errors.StreamEndedError: (httpx.RemoteProtocolError, httpx.ReadError),
    }
    stock = transport_errors.get(type(error), (response_error,))
    blended = errors.also_catchable_as(error, *more, *stock)
    vars(blended).update(error=str(error), status_code=error.status, _request=None)
    return blended
