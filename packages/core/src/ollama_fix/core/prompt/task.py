"""What the caller asks for, checked and brought into one form."""

import re
import zlib
from collections.abc import Mapping
from typing import Any

from ollama_fix.core.prompt.messages import read_messages
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.options import merge_options
from ollama_fix.core.types.requests import ChatRequest, GenerateRequest, Request
from ollama_fix.core.types.settings import Settings

_MODES = ("auto", "none", "required", "any")
_LEVEL_BUDGETS = {"minimal": 1024, "low": 1024, "medium": 8192}
_SWITCHES = {"false": "off", "none": "off", "true": "on"}


class Task:
    """A checked request."""

    conversation = ""
    min_ctx = 0

    def __init__(self, request: Request) -> None:
        if not isinstance(request.model, str) or not request.model.strip():
            raise InvalidRequestError("`model` is missing. Name one that `ollama list` shows.")
        self.model = request.model.strip()
        self.options = merge_options(request.options)
        self.keep_alive = request.keep_alive
        self.runner, self.extra = request.runner or None, dict(request.extra)

    @property
    def unloads(self) -> bool:
        """Whether the model leaves memory as soon as it has answered."""
        return bool(re.fullmatch(r"0+(?:\.0*)?[a-z]*", str(self.keep_alive)))


class TextTask(Task):
    """A chat, or a generation as the one question that it is."""

    def __init__(self, request: ChatRequest | GenerateRequest) -> None:
        super().__init__(request)
        self.request, self.min_ctx = request, request.min_ctx or 0
        if isinstance(request, ChatRequest):
            offered, choice = Toolbox.of(request.tools), request.tool_choice
            self.messages = read_messages(request.messages)
        else:
            offered, choice = Toolbox.of(None), None
            question = {"role": "user", "content": request.prompt, "images": request.images}
            system = [{"role": "system", "content": request.system}] if request.system else []
            self.messages = read_messages([*system, question])
        self.hosted_tools = offered.hosted
        self.is_chat = isinstance(request, ChatRequest)
        self.names_stop = isinstance(request, ChatRequest) and request.names_stop
        self.toolbox, self.must_call = _choose_tools(offered, choice)
        self.format = None if self.must_call else _read_format(request.format)
        self._budget = _read_budget(request.thinking_budget)
        self.think = "off" if self._budget == 0 else _read_level(request.think)
        first = next((m["content"] for m in self.messages if m["role"] != "system"), "")
        self.conversation = f"{zlib.crc32(first.encode(errors='replace')):08x}"

    def limit(self, model: ModelInfo) -> int:
        """The caller's own limit on the reply, or 0 for none."""
        return max(int(self.options.get("num_predict", model.modelfile_limit or 0)), 0)

    def thinking_budget(self, model: ModelInfo, settings: Settings) -> int | None:
        """The request's own number, or else the least that its level and the settings allow."""
        if self._budget is not None:
            return self._budget if self._budget >= 0 else None
        level = self.think or ""
        by_level = None if model.has_level(level) else _LEVEL_BUDGETS.get(level)
        return min((n for n in (by_level, settings.thinking_budget) if n is not None), default=None)

    def mentions(self, tag: str) -> bool:
        """Whether the application or its user asks for this tag, which is then theirs."""
        name = re.escape(tag.strip("<>[]/ \n"))
        mention = re.compile(rf"[<\[]/?{name}[>\]]|\b{name}\W{{1,2}}(?:XML )?tags?\b", re.I)
        asked = (m["content"] for m in self.messages if m["role"] in ("system", "user"))
        return any(map(mention.search, asked))


def _read_level(think: object) -> str | None:
    """ "off", "on" or a level. A model may define its own, so any name is taken."""
    if not isinstance(think, str | bool | int | None):
        raise InvalidRequestError("The thinking level must be true, false or a name, such as low.")
    name = "" if think is None else str(think if isinstance(think, str) else bool(think))
    name = name.strip().lower()
    return _SWITCHES.get(name, name) or None


def _read_budget(tokens: object) -> int | None:
    if tokens is None or type(tokens) is int:
        return tokens
    raise InvalidRequestError("`thinking_budget` must be a whole number of tokens.")


def _read_format(given: object) -> str | Json | None:
    if isinstance(given, Mapping):
        return dict(given) or "json"
    if given in (None, "", "null"):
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
        if allowed.get("type") not in (None, "function", "tool", "custom", "allowed_tools"):
            return "auto", []  # a hosted tool, which is left out
        names = [spec.get("function", spec)["name"] for spec in allowed.get("tools", [allowed])]
    except AttributeError, KeyError, TypeError:
        raise InvalidRequestError(
            "`tool_choice` must be auto, none, required or a function tool's name."
        ) from None
    return allowed.get("mode", "required"), names


def _choose_tools(offered: Toolbox, choice: Any) -> tuple[Toolbox, bool]:
    """The tools that the model may call, and whether it must call one."""
    mode, names = _read_choice(choice)
    if mode == "none" or not offered:
        return Toolbox.of(None), False
    if unknown := [name for name in names if name not in offered.names]:
        raise InvalidRequestError(
            f"`tool_choice` names {unknown[0]!r}, which is not an offered tool. "
            f"Use auto, none, required or one of: {', '.join(offered.names)}."
        )
    if names:
        offered = offered.only(names)
    return offered, mode != "auto"
