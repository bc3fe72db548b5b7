"""The drop-ins for the OpenAI SDK's clients."""

from ollama_fix.core import require

require("openai", openai="2.14")

from ollama_fix.openai_compat.clients import AsyncFixedOpenAI, FixedOpenAI  # noqa: E402

__all__ = ["AsyncFixedOpenAI", "FixedOpenAI"]
