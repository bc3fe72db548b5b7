"""Turn the keywords that frameworks and HTTP bodies carry into a request."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.options import OPTION_NAMES, merge_options
from ollama_fix.core.types.requests import Request

# Of several, the last wins: a switch that a client always sends yields to a level.
_THINK_NAMES = ("enable_thinking", "reasoning", "reasoning_effort", "thinking", "think")
_BUDGET_NAMES = (
    "thinking_budget",
    "thinking_token_budget",  # vLLM
    "reasoning_budget_tokens",  # llama.cpp
    "thinking_budget_tokens",  # llama.cpp, earlier
)
_TEMPLATE_SWITCHES = "chat_template_kwargs"
THINKING_KEYWORDS = (*_THINK_NAMES, *_BUDGET_NAMES, _TEMPLATE_SWITCHES)
_REQUIRED = ("model", "messages", "prompt", "input")
# To ignore one of these would give a wrong result.
_UNSUPPORTED = {
    "n": "Ollama gives one choice, so send one request for each",
    "logit_bias": "Ollama cannot bias tokens, so leave it out",
    "audio": "Ollama writes only text, so leave it out",
    "modalities": 'Ollama writes only text, so use ["text"]',
    "functions": "use `tools`",
    "function_call": "use `tool_choice`",
}


def known_keywords(kind: type[Request]) -> set[str]:
    """Those that `build_request` reads or refuses."""
    names = (field.name for field in fields(kind))
    return {*names, *OPTION_NAMES, *THINKING_KEYWORDS, *_UNSUPPORTED, "response_format"}


def refuse_unsupported(keywords: Mapping[str, Any]) -> None:
    for name, cure in _UNSUPPORTED.items():
        if keywords.get(name) and keywords[name] not in (1, ["text"]):
            raise InvalidRequestError(f"`{name}` cannot be honoured: {cure}.")


def build_request[R: Request](kind: type[R], keywords: Mapping[str, Any], **defaults: Any) -> R:
    """`keywords` belong to one call and win over `defaults`, even with the value None."""
    refuse_unsupported(keywords)
    names = kind.__dataclass_fields__
    values = defaults | {name: keywords[name] for name in names if name in keywords}
    loose = {name: keywords[name] for name in OPTION_NAMES if name in keywords}
    values["options"] = merge_options(defaults.get("options"), keywords.get("options"), loose)
    if not keywords.keys().isdisjoint(THINKING_KEYWORDS):
        values |= _read_thinking(keywords)
    if keywords.get("response_format") and not keywords.get("format"):
        values["format"] = _read_response_format(keywords["response_format"])
    given = {name: value for name, value in values.items() if value is not None and name in names}
    required: Json = {name: "" for name in _REQUIRED if name in names}
    return kind(**required | given)


def _read_thinking(keywords: Mapping[str, Any]) -> Json:
    """`think` and `thinking_budget`, as far as the keywords name them in any API's spelling."""
    switches = keywords.get(_TEMPLATE_SWITCHES)
    given = {**switches, **keywords} if isinstance(switches, Mapping) else keywords
    read: Json = {}
    if levels := [_level(given[name]) for name in _THINK_NAMES if name in given]:
        read["think"] = next((level for level in levels[::-1] if level not in (None, "")), None)
    if given.get("enable_thinking") is False and given.get("think") is None:
        read["think"] = False  # where it is known, it wins over an effort
    budgets = [given.get(name) for name in _BUDGET_NAMES]
    for holder, name in ("thinking", "budget_tokens"), ("reasoning", "max_tokens"):
        if isinstance(given.get(holder), Mapping):
            budgets.append(given[holder].get(name))
    budget = next((tokens for tokens in budgets if tokens is not None), None)
    if budget is not None:
        read["thinking_budget"] = budget
    return read


def _level(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    switch = {"enabled": True, "disabled": False}.get(str(given.get("type")), given.get("enabled"))
    return switch if switch is False else given.get("effort") or switch


def _read_response_format(given: Any) -> str | Json | None:
    """Ollama's `format` for OpenAI's. As in Ollama, one that holds no schema constrains nothing."""
    if hasattr(given, "model_json_schema"):
        return dict(given.model_json_schema())
    kind = str(given.get("type")).strip().lower() if isinstance(given, Mapping) else None
    holder = given.get("json_schema", given) if kind == "json_schema" else None
    if isinstance(holder, Mapping) and isinstance(holder.get("schema"), Mapping):
        return dict(holder["schema"])
    return "json" if kind == "json_object" else None
