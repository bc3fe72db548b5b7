"""What came of one step."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.reply.pieces import Piece
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.text.candidates import Candidate, Verdict
from ollama_fix.core.types.events import Delta, Reply
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.usage import Usage


class End(Enum):
    """What ended a generation."""

    MODEL = auto()
    LIMIT = auto()
    """The caller's own."""
    WINDOW = auto()
    BUDGET = auto()
    LOOP = auto()
    PARSER = auto()
    FAILURE = auto()
    """The server refused it or broke off, and nothing of it is left."""


@dataclass(frozen=True, slots=True)
class Judged:
    """A call that the model wrote, whether or not it can be used."""

    candidate: Candidate
    verdict: Verdict


@dataclass(frozen=True)
class Outcome:
    step: Step
    prompt: Prompt
    """For a failure, that of the attempt before it."""
    end: End
    reply: Reply = field(default_factory=Reply)
    """From its very start, also where the step went on from `said`."""
    counts: Usage = field(default_factory=Usage)
    """Of this generation alone."""
    pieces: tuple[Piece, ...] = ()
    raw_text: str = ""
    """The prompt and the reply as one text, if it was generated raw."""
    judged: tuple[Judged, ...] = ()
    quoted: tuple[Candidate, ...] = ()
    """The calls that turned out to be examples."""
    withdrawn: tuple[str, ...] = ()
    """The tools among them that stock would have called."""
    doubt: Doubt | None = None
    trusted: tuple[Piece, ...] = ()
    """The pieces that a closer look need not generate again."""
    parser_error: RefusalError | None = None
    thinking_tokens: int = 0
    window: int = 0
    shifted: bool = False
    """The server dropped the start of the prompt to make room."""
    released: str = ""
    """The answer that the caller had been given when it ended, by any attempt."""
    released_thinking: int = 0
    unreleased: tuple[Delta, ...] = ()
    """What a stream still lacks if this result stands."""
    unreleased_logprobs: tuple[Json, ...] = ()

    @property
    def parts(self) -> tuple[Usage, ...]:
        return *self.step.earlier, self.counts

    @property
    def written(self) -> int:
        return self.step.written + self.counts.written

    @property
    def context(self) -> int:
        """The tokens in the window when it ended."""
        return self.counts.read + self.counts.written

    @property
    def faults(self) -> list[Judged]:
        return [call for call in self.judged if call.verdict.mistake]

    @property
    def answers(self) -> bool:
        """With text or with a call."""
        return bool(self.reply.content.strip() or self.reply.tool_calls)

    @property
    def only_thinks(self) -> bool:
        return bool(self.reply.thinking) and not self.answers

    @property
    def is_empty(self) -> bool:
        return not (self.answers or self.reply.thinking or self.released)

    @property
    def is_cut(self) -> bool:
        return self.reply.finish_reason == "length"

    def continued(self, step: Step) -> Step:
        """`step`, as one more part of this reply."""
        logprobs = tuple(self.reply.stats.get("logprobs", ()))
        return replace(step, earlier=self.parts, logprobs=logprobs)
