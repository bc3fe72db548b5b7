"""What a caller can ask for."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

type ToolSpecs = Sequence[Mapping[str, Any]]
"""Tools as OpenAI, Anthropic or MCP write them: a name, a description and a JSON Schema."""


@dataclass(frozen=True)
class Request:
    model: str
    _: KW_ONLY
    options: Mapping[str, Any] = field(default_factory=dict)
    keep_alive: float | str | None = None
    runner: str | None = None
    """Picks a variant of the model."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Fields that only Ollama knows. They go into the body as they are."""


@dataclass(frozen=True, kw_only=True)
class TextRequest(Request):
    format: str | Mapping[str, Any] | None = None
    """ "json" or a JSON Schema. With tools, it holds only for the final answer."""
    think: str | bool | None = None
    """off, on, low, medium, high, max or a model's own level. Unset leaves its default."""
    thinking_budget: int | None = None
    """Thinking is closed after this many tokens. 0 turns it off, and -1 lifts any budget."""
    logprobs: bool = False
    top_logprobs: int | None = None
    min_ctx: int | None = None
    """The least window that this turn wants. Unlike `num_ctx`, it may change without a reload."""
    raise_on_cut: bool = True
    """Raise, and do not just end with `length`, when structured output is cut off."""


@dataclass(frozen=True)
class ChatRequest(TextRequest):
    """Messages and tools may be in Ollama's or in OpenAI's form. They are never changed."""

    messages: Sequence[Mapping[str, Any]]
    _: KW_ONLY
    tools: ToolSpecs | None = None
    tool_choice: str | bool | Mapping[str, Any] | None = None
    """ "auto", "none", "required" (or "any"), or a tool's name."""
    parallel_tool_calls: bool = True
    names_stop: bool = False
    """Put the stop sequence that ended the answer in `stats`. Token counts are then estimates."""


@dataclass(frozen=True)
class GenerateRequest(TextRequest):
    """The fields of `/api/generate`. With `raw` or `suffix`, the reply's text is left alone."""

    prompt: str
    _: KW_ONLY
    suffix: str | None = None
    system: str | None = None
    template: str | None = None
    context: Sequence[int] | None = None
    raw: bool = False
    images: Sequence[str | bytes | Path] | None = None
    truncate: bool = False
    """Let the server cut a prompt that does not fit the largest window."""


@dataclass(frozen=True)
class EmbedRequest(Request):
    input: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]
    """Texts, or items with `text`, `image` or `audio`."""
    _: KW_ONLY
    truncate: bool | None = None
    """True cuts a long input, and False refuses it. Unset, it is embedded in parts."""
    dimensions: int | None = None
    normalize: bool = True
    """False gives the model's own scale, as `/api/embeddings` does."""


@dataclass(frozen=True)
class Delivery:
    """How the caller takes a reply."""

    whole: bool
    """It gets nothing until the end."""
    may_be_silent: bool = True
    """The transport can wait for a whole reply, which spares reading it token by token."""
