"""The drop-ins for the OpenAI SDK's clients.

They load on first use, so that the proxy can share the translation without the SDK.
"""

from typing import TYPE_CHECKING, Any

from ollama_fix.core.errors import missing_extra

if TYPE_CHECKING:
    from ollama_fix.openai_compat.clients import AsyncFixedOpenAI, FixedOpenAI

__all__ = ["AsyncFixedOpenAI", "FixedOpenAI"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        import openai  # noqa: F401
    except ModuleNotFoundError:
        raise missing_extra("openai") from None
    from ollama_fix.openai_compat import clients

    return getattr(clients, name)
