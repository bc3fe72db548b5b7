"""The drop-ins for the clients of the official `ollama` package."""

from ollama_fix.core import require

require("ollama", ollama="0.6.1")

from ollama_fix.ollama.clients import AsyncFixedClient, FixedClient  # noqa: E402
from ollama_fix.ollama.hooks import check_skipped, connection_of, is_stock, refuse_replaced  # noqa: E402
from ollama_fix.ollama.translation import as_logprobs, settings_as_json, stock_errors  # noqa: E402

__all__ = [
    "AsyncFixedClient",
    "FixedClient",
    "as_logprobs",
    "check_skipped",
    "connection_of",
    "is_stock",
    "refuse_replaced",
    "settings_as_json",
    "stock_errors",
]
