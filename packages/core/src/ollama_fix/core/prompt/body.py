"""Build the body of one attempt.

The `ollama` client strips schemas and ids and cannot send `truncate`, so the JSON is our own.
"""

from dataclasses import dataclass, field, replace

import msgspec

from ollama_fix.core.prompt.history import fit_history, moves_tools, with_tools_first
from ollama_fix.core.prompt.style import style_for
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server import parsers
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.template import Template
from ollama_fix.core.tools import display
from ollama_fix.core.tools.grammar import call_grammar, grammar_for
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types import jsonio
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message, said_and_told
from ollama_fix.core.types.requests import GenerateRequest

_ANSWER_NOW = "That is enough thinking. Now do what I asked, and do not mention this message."


@dataclass(frozen=True)
class Amendment:
    """How the prompt of one attempt differs from the caller's request."""

    turns: tuple[Message, ...] = ()
    """The model's faulty reply, and what was wrong with it."""
    thoughts: str = ""
    """Its thinking so far, from which it is asked to answer."""
    begun: tuple[Message, ...] = ()
    """Messages that show the model the start of its reply, so that it goes on from there."""
    describe_tools: bool = False
    """Keep the tools from the server's parser by describing them in the prompt."""
    force: Toolbox | None = None
    """Constrain the reply to one call to one of these."""
    final_answer: bool = False
    """The model had its turn with the tools, and now answers under `format`."""
    binds_format: bool = False
    """There will be no second turn, so `format` holds beside the tools, as it does for stock."""
    think: str | None = None


@dataclass(frozen=True)
class Prompt:
    path: str
    fields: Json
    """The body, without what depends on the window."""
    messages: list[Message]
    toolbox: Toolbox = field(default_factory=Toolbox)
    """The tools that the model may call."""
    tools: bytes = b""
    """The `tools` field, unless they are described in the messages."""
    forced: bool = False
    verbatim: bool = False
    """Nothing in the reply is markup."""
    hides_thinking: bool = False

    @property
    def described(self) -> bool:
        return bool(self.toolbox) and not self.tools

    @property
    def format(self) -> str | Json | None:
        return self.fields.get("format")

    @property
    def think(self) -> bool | str | None:
        return self.fields.get("think")

    def body(self, options: Json, **changes: object) -> bytes:
        """`options` are added to the caller's, and a change to None leaves a field out."""
        fields = self.fields | changes | {"options": self.fields["options"] | options}
        return jsonio.encode({key: value for key, value in fields.items() if value is not None})


def chat_prompt(
    task: TextTask,
    history: list[Message],
    info: ModelInfo,
    template: Template,
    amendment: Amendment,
    *,
    toolbox: Toolbox | None = None,
    strict: bool = False,
) -> Prompt:
    """`toolbox` holds the task's tools in another order."""
    offered = Toolbox() if amendment.final_answer else toolbox or task.toolbox
    described = amendment.describe_tools or not (info.tools and template.shows_tools)
    history = [*history, *amendment.turns, *_with_thoughts(amendment.thoughts), *amendment.begun]
    think = info.think_value(amendment.think or task.think)
    # A tool that a search found is defined in its result. Only a server that checks names needs it.
    checks_names = info.parser in (parsers.NATIVE, parsers.HIDDEN, parsers.CLOUD)
    listed = offered if checks_names and not described else offered.listed
    in_prompt = listed if offered and described else None
    if not described and moves_tools(history, template, listed):
        history = with_tools_first(history, listed, info, template)
        template = replace(template, shows_system=template.shows_system and template.keeps_system)
        described = not strict  # which needs the server's parser, and so has the tools twice
    messages = fit_history(history, info, template, in_prompt, thinks=info.thinks(think))
    style = style_for(info, template)
    tools = display.for_server(listed, style) if offered and not described else b""
    # `format` would keep a call from being written.
    constraint = None if offered and not amendment.binds_format else _format(task, info)
    fields = _common_fields(task, info) | {
        "messages": messages,
        "tools": msgspec.Raw(tools) if tools else None,
        "format": call_grammar(amendment.force) if amendment.force else constraint,
        "think": think,
    }
    hides_thinking = task.think == "off" and amendment.think is not None
    return Prompt(
        "/api/chat", fields, messages, offered, tools, bool(amendment.force), False, hides_thinking
    )


def _with_thoughts(thoughts: str) -> list[Message]:
    """Templates drop the thinking of past turns, so it is shown as text."""
    return list(said_and_told(thoughts, _ANSWER_NOW)) if thoughts else []


def generate_prompt(
    task: TextTask, info: ModelInfo, request: GenerateRequest, amendment: Amendment
) -> Prompt:
    notes = f"\n\nYour thinking so far:\n{amendment.thoughts}\n\n{_ANSWER_NOW}"
    fields = _common_fields(task, info) | {
        "prompt": request.prompt + notes if amendment.thoughts else request.prompt,
        "images": task.messages[-1].get("images"),
        "format": _format(task, info),
        "think": info.think_value(amendment.think or task.think),
    }
    for name in ("suffix", "system", "template", "context", "raw"):
        fields[name] = getattr(request, name) or None
    return Prompt(
        "/api/generate", fields, task.messages, verbatim=bool(request.raw or request.suffix)
    )


def _common_fields(task: TextTask, info: ModelInfo) -> Json:
    return task.extra | {
        "model": task.model,
        "runner": task.runner,
        "options": task.options,
        "keep_alive": task.keep_alive,
        "logprobs": task.request.logprobs or None,
        "top_logprobs": task.request.top_logprobs,
        "truncate": False if info.refuses_to_cut and not info.cloud else None,
        "shift": False if info.stops_at_window and not info.cloud else None,
    }


def _format(task: TextTask, info: ModelInfo) -> str | Json | None:
    if info.cloud or info.mlx or not isinstance(task.format, dict):  # they have other grammars
        return task.format
    return grammar_for(task.format)
