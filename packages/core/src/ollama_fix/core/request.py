"""What the caller asks for, checked and brought into one form."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from ollama_fix.core.errors import InvalidRequestError
from ollama_fix.core.jsonio import Json
from ollama_fix.core.prompt.messages import read_messages
from ollama_fix.core.tools.toolbox import Toolbox, ToolSpecs

Level: TypeAlias = Literal["off", "on", "low", "medium", "high", "max"]

_MODES = ("auto", "none", "required", "any")
_LEVELS: dict[str, Level] = {
    **dict.fromkeys(("off", "false", "none"), "off"),
    **dict.fromkeys(("on", "true"), "on"),
    **dict.fromkeys(("low", "minimal"), "low"),
    **dict.fromkeys(("max", "xhigh"), "max"),
    "medium": "medium",
    "high": "high",
}


@dataclass(frozen=True)
class ChatRequest:
    """Messages and tools may be in Ollama's or in OpenAI's form. They are never changed."""

    model: str
    messages: Sequence[Mapping[str, Any]]
    _: KW_ONLY
    tools: ToolSpecs | None = None
    tool_choice: str | bool | Mapping[str, Any] | None = None
    """ "auto", "none", "required" (or "any"), or a tool's name."""
    parallel_tool_calls: bool = True
    format: str | Mapping[str, Any] | None = None
    """ "json" or a JSON Schema. With tools, it holds only for the final answer."""
    think: str | bool | None = None
    """off, on, low, medium, high or max. Unset leaves the model's default."""
    options: Mapping[str, Any] = field(default_factory=dict)
    keep_alive: float | str | None = None
    logprobs: bool = False
    top_logprobs: int | None = None
    raise_on_cut: bool = True
    """Raise, and do not just end with `length`, when structured output is cut off."""


class Task:
    """A checked request."""

    def __init__(self, request: ChatRequest) -> None:
        if not isinstance(request.model, str) or not request.model.strip():
            raise InvalidRequestError("`model` is missing. Name one that `ollama list` shows.")
        self.request = request
        self.model = request.model.strip()
        self.messages = read_messages(request.messages)
        self.toolbox, self.must_call = _choose_tools(Toolbox.of(request.tools), request.tool_choice)
        self.format = None if self.must_call else _read_format(request.format)
        self.think = _read_level(request.think)
        self.options = merge_options(request.options)


def merge_options(*layers: Mapping[str, Any] | None) -> Json:
    """Ollama's options from several sets, where later ones win and None means unset."""
    options: Json = {}
    for layer in layers:
        if not isinstance(layer, Mapping | None):
            raise InvalidRequestError('`options` must be a dict, such as {"temperature": 0}.')
        given = {key: value for key, value in (layer or {}).items() if value is not None}
        for alias in ("max_tokens", "max_completion_tokens"):
            if alias in given:
                given["num_predict"] = given.pop(alias)
        options |= given
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    stops = options.get("stop", ())
    if not (isinstance(stops, list | tuple) and all(isinstance(stop, str) for stop in stops)):
        raise InvalidRequestError("The option `stop` must be a string or a list of strings.")
    for name in options.keys() & {"num_ctx", "num_predict"}:
        if type(options[name]) not in (int, float) or options[name] % 1:
            raise InvalidRequestError(f"The option `{name}` must be a whole number of tokens.")
        options[name] = int(options[name])
    if options.get("num_ctx", 1) <= 0:
        del options["num_ctx"]
    return options


def _read_level(think: object) -> Level | None:
    if think is None:
        return None
    if level := _LEVELS.get(str(think).strip().lower()):
        return level
    raise InvalidRequestError(
        f"The thinking level {str(think)[:40]!r} is unknown. Use off, on, low, medium, high or max."
    )


def _read_format(given: object) -> str | Json | None:
    if isinstance(given, Mapping):
        return dict(given) or "json"
    if given in (None, ""):
        return None
    if isinstance(given, str) and given.lower() == "json":
        return "json"
    raise InvalidRequestError('`format` must be "json" or a JSON Schema.')


def _read_choice(choice: Any) -> tuple[str, list[Any]]:
    """The mode, and the names that it is limited to."""
    if choice is None or isinstance(choice, bool):
        return "required" if choice else "auto", []
    if isinstance(choice, str):
        return (choice.lower(), []) if choice.lower() in _MODES else ("required", [choice])
    try:
        allowed = choice.get("allowed_tools", choice)
        if allowed.get("type") in _MODES:
            return allowed["type"], []
        names = [spec.get("function", spec)["name"] for spec in allowed.get("tools", [allowed])]
    except (AttributeError, KeyError, TypeError):
        raise InvalidRequestError(
            "`tool_choice` must be auto, none, required or a function tool's name."
        ) from None
    return allowed.get("mode", "required"), names


def _choose_tools(offered: Toolbox, choice: Any) -> tuple[Toolbox, bool]:
    """The tools that the model may call, and whether it must call one."""
    mode, names = _read_choice(choice)
    if mode == "none":
        return Toolbox.of(None), False
    if unknown := [name for name in names if name not in offered.names]:
        raise InvalidRequestError(
            f"`tool_choice` names {unknown[0]!r}, which is not an offered tool. "
            f"Use auto, none, required or one of: {', '.join(offered.names) or '(no tools)'}."
        )
    if mode != "auto" and not offered:
        raise InvalidRequestError("`tool_choice` requires a call, but no tools are offered.")
    if names:
        offered = offered.only(names)
    return offered, mode != "auto"
