"""Notice what an application has put in place of a stock method, so that none is skipped unseen.

The drop-ins talk to Ollama themselves, and so never reach some of their parents' methods. A mock
there would let a test call a real server, and an override that redacts would send the secret.
"""

import inspect
import warnings
from types import FunctionType, MethodType
from typing import Any

from ollama_fix.core import InvalidRequestError, Json

_STOCK_PACKAGES = ("ollama.", "ollama_fix.", "langchain_ollama.", "llama_index.")
_CURE_FOR_CLIENTS = (
    "To see or change the requests, give the client httpx's `event_hooks` or `transport`."
)


def is_stock(method: object) -> bool:
    """By where its code is from, which holds even for a patch that was made before our import."""
    function = method.__func__ if type(method) is MethodType else method
    if type(function) is not FunctionType:
        return False
    return str(function.__globals__.get("__name__")).startswith(_STOCK_PACKAGES)


def refuse_replaced(owner: object, *names: str, cure: str) -> None:
    """Raise if one of these methods, which we will not call, is a mock or an override."""
    for name in names:
        method = getattr(owner, name, None)
        if method is not None and not is_stock(method) and not _wraps_stock(method):
            raise InvalidRequestError(
                f"`{name}` has been overridden or patched, and ollama-fix would not call it. "
                f"{cure} In a test, script the replies with ollama_fix.testing.ScriptedOllama."
            )


def check_skipped(owner: object, *names: str, cure: str = _CURE_FOR_CLIENTS) -> None:
    """The same, and warn of a wrapper. Tracers add those, and must not stop a program."""
    for name in names:
        method = getattr(owner, name, None)
        if method is not None and not is_stock(method):
            refuse_replaced(owner, name, cure=cure)
            message = f"ollama-fix does not call the wrapper around `{name}`. {cure}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)


def connection_of(client: Any) -> Json:
    """The core client's arguments for an application's own, with its headers and transport."""
    check_skipped(client, "chat")
    return {"host": str(client._client.base_url), "http_client": client._client}


def _wraps_stock(method: Any) -> bool:
    return is_stock(inspect.unwrap(method))
