"""How an attempt is made, and what came of it."""

from dataclasses import dataclass, field

from ollama_fix.core.prompt.body import Plan, Prompt
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import Piece
from ollama_fix.core.reply.reading import Doubt, Reading
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.types.events import Reply
from ollama_fix.core.types.jsonio import Json


@dataclass(frozen=True)
class Delivery:
    whole: bool
    """The caller gets nothing until the end."""
    may_be_silent: bool = True
    """The transport can wait for a whole reply, which spares reading it token by token."""


@dataclass(frozen=True)
class Course:
    plan: Plan = field(default_factory=Plan)
    reason: str = ""
    """Why it is made, unless it is the first."""
    raw: bool = False
    said: tuple[Piece, ...] = ()
    """The start of the reply, from which the model goes on."""
    counts: Json = field(default_factory=dict)
    """The closing fields of `said`, where that counts as a first part of the reply."""
    checks: Doubt | None = None
    """The doubt that this attempt is to settle."""

    @property
    def generated(self) -> int:
        return int(self.counts.get("eval_count", 0))

    @property
    def context(self) -> int:
        return int(self.counts.get("prompt_eval_count", 0)) + self.generated


@dataclass
class Attempt:
    course: Course
    prompt: Prompt
    reading: Reading
    outbox: Outbox
    reply: Reply
    raw: bool
    released: int
    """How much the outbox held when it ended."""
    trusted: tuple[Piece, ...]
    """The pieces that a closer look need not generate again."""
    doubt: Doubt | None = None
    failure: RefusalError | None = None
    full: bool = False
    """It ended for want of room, and not at the caller's own limit."""
    shifted: bool = False
    """The server dropped the start of the prompt to make room."""
    window: int = 0

    @property
    def mistakes(self) -> list[str]:
        return [verdict.mistake for _, verdict in self.reading.verdicts if verdict.mistake]

    @property
    def is_empty(self) -> bool:
        reply = self.reply
        return not (reply.content.strip() or reply.thinking or reply.tool_calls or self.released)

    @property
    def is_cut(self) -> bool:
        return self.reply.finish_reason == "length"
