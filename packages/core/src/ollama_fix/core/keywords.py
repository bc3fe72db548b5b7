"""Turn the keyword arguments that frameworks pass around into a `ChatRequest`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ollama_fix.core.errors import InvalidRequestError
from ollama_fix.core.jsonio import Json
from ollama_fix.core.request import ChatRequest, merge_options

OPTION_NAMES = (
    *("num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap", "num_keep"),
    *("num_predict", "max_tokens", "max_completion_tokens", "stop", "seed", "temperature"),
    *("top_k", "top_p", "min_p", "typical_p", "tfs_z", "mirostat", "mirostat_tau", "mirostat_eta"),
    *("repeat_last_n", "repeat_penalty", "presence_penalty", "frequency_penalty"),
)
_FIELDS = ("model", "tools", "tool_choice", "parallel_tool_calls", "format", "keep_alive")
_LOGPROBS = ("logprobs", "top_logprobs")
_THINK_NAMES = ("reasoning", "reasoning_effort", "thinking", "think")
_UNSUPPORTED = {
    "n": "Ollama gives one choice, so send one request for each",
    "logit_bias": "Ollama cannot bias tokens, so leave it out",
    "audio": "Ollama writes only text, so leave it out",
    "modalities": 'Ollama writes only text, so use ["text"]',
    "web_search_options": "offer search as a function tool",
    "functions": "use `tools`",
    "function_call": "use `tool_choice`",
}
KNOWN_KEYWORDS = frozenset((*OPTION_NAMES, *_FIELDS, *_LOGPROBS, *_THINK_NAMES, *_UNSUPPORTED)) | {
    "options",
    "response_format",
}


def refuse_unsupported(keywords: Mapping[str, Any]) -> None:
    for name, cure in _UNSUPPORTED.items():
        if keywords.get(name) and keywords[name] not in (1, ["text"]):
            raise InvalidRequestError(f"`{name}` cannot be honoured: {cure}.")


def build_request(
    messages: Sequence[Mapping[str, Any]], keywords: Mapping[str, Any], **defaults: Any
) -> ChatRequest:
    """`keywords` belong to one call and win over `defaults`, which are fields of the request."""
    refuse_unsupported(keywords)
    given = {name: value for name, value in keywords.items() if value is not None}
    fields = defaults | {name: given[name] for name in _FIELDS + _LOGPROBS if name in given}
    fields["options"] = merge_options(
        defaults.get("options"),
        given.get("options"),
        {name: given[name] for name in OPTION_NAMES if name in given},
    )
    for name in _THINK_NAMES:
        if (level := _level(given.get(name))) is not None:
            fields["think"] = level
    if "response_format" in given and not fields.get("format"):
        fields["format"] = read_response_format(given["response_format"])
    return ChatRequest(fields.pop("model", ""), messages, **fields)


def _level(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    return given.get("effort") or {"enabled": True, "disabled": False}.get(given.get("type", ""))


def read_response_format(given: Any) -> str | Json | None:
    """Ollama's `format` for OpenAI's `response_format`, or for a Pydantic class."""
    if hasattr(given, "model_json_schema"):
        return dict(given.model_json_schema())
    kind = given.get("type") if isinstance(given, Mapping) else None
    if kind in ("text", "json_object"):
        return "json" if kind == "json_object" else None
    holder = given.get("json_schema", given) if kind == "json_schema" else None
    if isinstance(holder, Mapping) and isinstance(holder.get("schema"), Mapping):
        return dict(holder["schema"])
    raise InvalidRequestError(
        '`response_format` needs the type "text", "json_object", or "json_schema" with a schema.'
    )
