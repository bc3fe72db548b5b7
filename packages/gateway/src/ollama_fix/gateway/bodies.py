"""What the requests of several protocols have in common."""

from collections.abc import Container
from typing import ClassVar, Literal

import msgspec

from ollama_fix.core import THINKING_KEYWORDS, ChatRequest, Json, known_keywords
from ollama_fix.gateway.wire import Wire, declared

# One request can reach Ollama as a chat or as raw text, so a stray field of either route is not
# passed on: it would take effect where Ollama itself ignores it.
_OLLAMAS_OWN = frozenset(
    {"messages", "tools", "prompt", "suffix", "system", "template", "context", "raw", "images"}
    | {"stream", "truncate", "logprobs", "top_logprobs", "width", "height", "steps"}
)
_LABELS = frozenset(
    {"user", "metadata", "store", "include", "service_tier", "safety_identifier", "shift"}
    | {"prompt_cache_key", "client_metadata", "stream_options", "context_management"}
)
_OURS = {"extra", "min_ctx", "raise_on_cut", "names_stop"}


class Body(Wire, kw_only=True):
    """A request to a model."""

    model: str = ""
    runner: str | None = None
    options: Json | None = None
    keep_alive: int | float | str | None = None

    loose: ClassVar[Container[str]] = ()
    """Undeclared fields that the core reads all the same."""
    ignored: ClassVar[Container[str]] = ()

    def keywords(self) -> Json:
        """The request as the core reads it. What nobody here knows goes to Ollama in `extra`."""
        keywords, extra = declared(self), {}
        for key, value in self.unknown.items():
            if (name := key.lower()) in self.loose:
                keywords[name] = value
            elif name not in self.ignored:
                extra[key] = value
        return keywords | {"extra": extra}


class TextBody(Body, kw_only=True):
    stream: bool = False
    format: str | Json | None = None
    think: bool | str | None = None
    renders_only: bool = msgspec.field(default=False, name="_debug_render_only")

    loose = frozenset(THINKING_KEYWORDS)
    ignored = _OLLAMAS_OWN


class Reasoning(Wire, kw_only=True):
    """OpenAI's `reasoning`, with OpenRouter's additions, and Anthropic's `thinking`."""

    effort: str | None = None
    enabled: bool | None = None
    max_tokens: int | None = None
    type: str | None = None
    budget_tokens: int | None = None


class NamedSchema(Wire, kw_only=True):
    schema: Json | None = None


class OutputFormat(NamedSchema, kw_only=True):
    type: str = ""
    json_schema: NamedSchema | None = None


class _Named(Wire, kw_only=True):
    name: str


class _AllowedTools(Wire, kw_only=True):
    mode: Literal["auto", "required"] = "auto"
    tools: list[Json]


class ToolChoice(Wire, kw_only=True):
    """OpenAI's. Chat nests what the Responses API has at the top."""

    type: str | None = None
    name: str | None = None
    namespace: str | None = None
    function: _Named | None = None
    allowed_tools: _AllowedTools | None = None
    mode: Literal["auto", "required"] | None = None
    tools: list[Json] | None = None

    def __post_init__(self) -> None:
        if self.tools is not None:
            self.mode = self.mode or "auto"


class CompatibleBody(TextBody, kw_only=True):
    """A request in OpenAI's or Anthropic's form, where options stand at the top."""

    temperature: int | float | None = None
    top_p: int | float | None = None
    reasoning: Reasoning | bool | str | None = None
    thinking: Reasoning | bool | str | None = None

    ignored = _OLLAMAS_OWN | _LABELS
    loose = frozenset(known_keywords(ChatRequest)) - ignored - _OURS
