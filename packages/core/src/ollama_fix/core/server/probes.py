"""Find out what a template really shows, by rendering a made-up chat and looking for its words."""

import re
import threading
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Literal

from ollama_fix.core.server.catalog import Variant
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import Conversation, ask
from ollama_fix.core.server.template import Template
from ollama_fix.core.text.forms import JsonForm
from ollama_fix.core.text.grammar import any_of, grammar
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message, PastCall

type Aspect = Literal["tools", "calls", "late system"]
type Render = Callable[..., Conversation[str]]
"""It takes the fields of the request that are to be changed."""

_CONTROL = 3  # GGUF's token type
_EMPTY_THINKING = re.compile(r"<(\w+)>\s*</\1>\s*(?=marked_text)")
_SCHEMA = {"type": "object", "properties": {"note": {"type": "string", "description": "A note."}}}
_FUNCTION = {"name": "survey", "description": "marked_tool", "parameters": _SCHEMA}
_TOOLS = [{"type": "function", "function": _FUNCTION}]
_START: list[Message] = [
    {"role": "system", "content": "marked_system"},
    {"role": "user", "content": "Survey the bay."},
]
_LATE: list[Message] = [
    *_START,
    {"role": "assistant", "content": "marked_answer"},
    {"role": "system", "content": "marked_late"},
    {"role": "user", "content": "And the cape."},
]


def _step(call_id: str, text: str, argument: str) -> list[Message]:
    call: PastCall = {
        "id": call_id,
        "function": {"name": "survey", "arguments": {"note": argument}},
    }
    return [
        {"role": "assistant", "content": text, "tool_calls": [call]},
        {
            "role": "tool",
            "content": "marked_result",
            "tool_name": "survey",
            "tool_call_id": call_id,
        },
    ]


# Mistral's templates refuse an id that is not nine letters or digits.
_STEPS = (
    _START + _step("probe0001", "", "marked_call") + _step("probe0002", "marked_text", "beside")
)
_PLAIN = _START[1:]
_CHATS: dict[Aspect, list[Message]] = {"tools": _START, "calls": _STEPS, "late system": _LATE}
_IF_REFUSED: dict[Aspect, Json] = {"late system": {"shows_late_system": False}}


class Probed:
    """What has been found out about one model. Each aspect is probed when first needed."""

    def __init__(self, guess: Template, *, settled: bool = False) -> None:
        self._lock = threading.Lock()
        self._template = guess
        self._known: frozenset[Aspect] = frozenset(_CHATS if settled else ())
        self._control_tokens: frozenset[str] | None = None

    @property
    def template(self) -> Template:
        return self._template

    def unknown(self, needs: Collection[Aspect]) -> list[Aspect]:
        return [aspect for aspect in needs if aspect not in self._known]

    def probe(
        self, info: ModelInfo, needs: Collection[Aspect], render: Render
    ) -> Conversation[None]:
        """An aspect stays unknown if the server, and not the template, is what fails."""
        for aspect in needs:
            found = yield from _examine(aspect, info, render)
            # A refusal is the template's if a plain chat gets through between two of them.
            plain = _unless_refused(render(messages=_PLAIN, tools=None))
            if found is None and (yield from plain) is not None:
                found = (yield from _examine(aspect, info, render)) or _IF_REFUSED.get(aspect, {})
            if found is None:
                return
            with self._lock:
                self._template = replace(self._template, **found)
                self._known |= {aspect}

    def erased_in(self, markup: str, variant: Variant, info: ModelInfo) -> Conversation[list[str]]:
        """The tokens in `markup` that raw generation would leave out of the text."""
        if not (markup and info.erases_control_tokens):
            return []
        if self._control_tokens is None:
            show = (yield from ask("/api/show", variant.fields | {"verbose": True})) or {}
            details = show.get("model_info") or {}
            tokens, types = (details.get(f"tokenizer.ggml.{k}") for k in ("tokens", "token_type"))
            if not (tokens and types):
                return [markup]
            pairs = zip(tokens, types, strict=False)
            self._control_tokens = frozenset(token for token, kind in pairs if kind == _CONTROL)
        return [token for token in self._control_tokens if token and token in markup]


def _unless_refused[T](conversation: Conversation[T]) -> Conversation[T | None]:
    try:
        return (yield from conversation)
    except RefusalError as refusal:
        if not refusal.is_about_the_request:
            raise
        return None


def _examine(aspect: Aspect, info: ModelInfo, render: Render) -> Conversation[Json | None]:
    """The fields of `Template` that this aspect settles, or None if the server refuses."""
    tools = _TOOLS if info.tools else None
    prompt = yield from _unless_refused(render(messages=_CHATS[aspect], tools=tools))
    if prompt is None:
        return None
    found = _read(aspect, prompt, info)
    if info.thinking and not found.get("shows_calls", True):
        if (opening := (yield from _unless_refused(_empty_thinking(render, tools)))) is None:
            return None
        found["empty_thinking"] = opening
    return found


def _read(aspect: Aspect, prompt: str, info: ModelInfo) -> Json:
    if aspect == "late system":
        return {"shows_late_system": 0 <= prompt.find("marked_answer") < prompt.find("marked_late")}
    if aspect == "calls":
        both = "marked_text" in prompt and "beside" in prompt.rpartition("marked_call")[2]
        return {
            "shows_calls": "marked_call" in prompt,
            "shows_results": "marked_result" in prompt,
            "text_or_calls": not both,
            "keeps_tools": "marked_tool" in prompt,
            "keeps_system": "marked_system" in prompt,
        }
    found: Json = {
        "shows_system": "marked_system" in prompt,
        "shows_tools": "marked_tool" in prompt,
    }
    if ".ToolCalls" not in info.template_source and (marker := _marker_asked_for(prompt)):
        found["form"] = JsonForm(marker)
    return found


def _empty_thinking(render: Render, tools: list[Json] | None) -> Conversation[str]:
    off = _EMPTY_THINKING.search((yield from render(messages=_STEPS, tools=tools, think=False)))
    if not off:
        return ""
    on = _EMPTY_THINKING.search((yield from render(messages=_STEPS, tools=tools, think=True)))
    return "" if on else off[0]


def _marker_asked_for(prompt: str) -> str:
    """The call marker that the template's own instructions name."""
    openers = (row.opener for row in grammar().wrappers.rows if not row.loose)
    if not (found := any_of(*openers).search(prompt)):
        return ""
    # Granite, Phi and Mistral put a list after their special token.
    return found[0] + "[" * found[0].startswith(("<|", "["))
