"""The drop-ins for LangChain's `ChatOllama`, `OllamaLLM` and `OllamaEmbeddings`."""

from ollama_fix.core import nest_spans_under, require

require("langchain", langchain_ollama="1.0.1", langchain_core="1.2.7")

from ollama_fix.langchain.chat_model import FixedChatOllama  # noqa: E402
from ollama_fix.langchain.spans import current_span  # noqa: E402
from ollama_fix.langchain.with_clients import FixedOllamaEmbeddings, FixedOllamaLLM  # noqa: E402

nest_spans_under(current_span)

__all__ = ["FixedChatOllama", "FixedOllamaEmbeddings", "FixedOllamaLLM"]
