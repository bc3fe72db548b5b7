"""The drop-ins for LlamaIndex's `Ollama` and `OllamaEmbedding`."""

from typing import TYPE_CHECKING, Any

from ollama_fix.core import require

require("llamaindex", llama_index_llms_ollama="0.9.1", llama_index_core="0.14.12")

from ollama_fix.llamaindex.llm import FixedOllama  # noqa: E402

if TYPE_CHECKING:
    from ollama_fix.llamaindex.embedding import FixedOllamaEmbedding

__all__ = ["FixedOllama", "FixedOllamaEmbedding"]


def __getattr__(name: str) -> Any:
    """The embedding class has a package of its own, which a project that only chats may lack."""
    if name != "FixedOllamaEmbedding":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("llamaindex", llama_index_embeddings_ollama="0.8.5")
    from ollama_fix.llamaindex.embedding import FixedOllamaEmbedding

    return FixedOllamaEmbedding
