"""Build the `/api/chat` body for one attempt.

The `ollama` client strips schemas and ids and cannot send `truncate`, so the JSON is our own.
"""

from dataclasses import dataclass

import msgspec

from ollama_fix.core import jsonio
from ollama_fix.core.errors import InvalidRequestError
from ollama_fix.core.jsonio import Json
from ollama_fix.core.parsing.grammar import grammar
from ollama_fix.core.prompt.history import fit_history
from ollama_fix.core.request import Level, Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.settings import Settings
from ollama_fix.core.tools import display
from ollama_fix.core.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Plan:
    """How one attempt differs from the plain request."""

    messages: list[Json]
    correction: tuple[Json, ...] = ()
    """The model's faulty reply, and what was wrong with it."""
    describe_tools: bool = False
    """Keep the tools from the server's parser by describing them in the prompt."""
    force_call: bool = False
    final_answer: bool = False
    """The model had its turn with the tools, and now answers under `format`."""
    tap_without_tools: bool = False
    think: Level | None = None


class Prompt:
    def __init__(self, task: Task, backend: Backend, settings: Settings, plan: Plan) -> None:
        self._task = task
        self._backend = backend
        self.toolbox = Toolbox.of(None) if plan.final_answer else task.toolbox
        self.described = bool(self.toolbox) and (
            plan.describe_tools or plan.force_call or not backend.tools
        )
        if self.described and settings.strict and not plan.force_call:
            raise InvalidRequestError(
                f"The model {task.model!r} has no tool support, and `strict` accepts only calls "
                "that the server parsed. Turn `strict` off, or use a model with tools."
            )
        self.messages = fit_history(
            [*plan.messages, *plan.correction], backend, self.toolbox if self.described else None
        )
        native = bool(self.toolbox) and not self.described
        self.tools = display.for_server(self.toolbox, _style(backend)) if native else b""
        self.forced = plan.force_call
        self.format = None if self.toolbox else task.format
        if self.forced:
            self.format = display.call_grammar(self.toolbox)
        self.think = backend.think_value(plan.think or task.think)
        self.hides_thinking = task.think == "off" and plan.think is not None
        self.parsed = native or bool(backend.parser)
        """One of the server's parsers stands between the model and us."""
        wanted = (self.toolbox or plan.tap_without_tools) and not self.format
        self.tap = bool(wanted and self.parsed and settings.tap and backend.has_tap)

    @property
    def is_readable_in_one_piece(self) -> bool:
        """Without streaming, a parser error discards the text, and the tap loses its order."""
        backend, tag = self._backend, self._backend.template.call_tag
        if not self.parsed:
            return True
        if not (self.tap and backend.generic) or backend.thinks(self.think):
            return False
        return tag in ("", "[", "<tool_call>") or bool(grammar().call_opener.match(tag))

    def body(self, window: int | None, *, stream: bool, **changes: object) -> bytes:
        task, backend = self._task, self._backend
        fields = {
            "model": task.model,
            "messages": self.messages,
            "tools": msgspec.Raw(self.tools) if self.tools else None,
            "format": self.format,
            "think": self.think,
            "options": task.options | ({"num_ctx": window} if window else {}),
            "keep_alive": task.request.keep_alive,
            "logprobs": self.tap or task.request.logprobs or None,
            "top_logprobs": task.request.top_logprobs,
            "truncate": False if backend.refuses_to_cut and not backend.cloud else None,
            "shift": False if backend.sends_shift and not backend.cloud else None,
            "stream": stream,
        } | changes
        return jsonio.encode({key: value for key, value in fields.items() if value is not None})


def _style(backend: Backend) -> display.Style:
    return display.Style(
        backend.schema_features,
        abridged=backend.template.picks_properties,
        as_text=backend.prints_structs,
        needs_types=bool(backend.parser),
        hidden=backend.hidden_parameters,
    )
