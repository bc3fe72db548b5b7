"""The drop-in for LlamaIndex's `Ollama`."""

from ollama_fix.core.errors import missing_extra

try:
    import llama_index.llms.ollama  # noqa: F401
except ModuleNotFoundError:
    raise missing_extra("llamaindex") from None

from ollama_fix.llamaindex.llm import FixedOllama

__all__ = ["FixedOllama"]
