"""The drop-in for LangChain's `ChatOllama`."""

from ollama_fix.core.errors import missing_extra

try:
    import langchain_ollama  # noqa: F401
except ModuleNotFoundError:
    raise missing_extra("langchain") from None

from ollama_fix.langchain.chat_model import FixedChatOllama

__all__ = ["FixedChatOllama"]
