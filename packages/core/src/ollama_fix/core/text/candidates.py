"""Text that stands where a call counts, and what a judge can say about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ollama_fix.core.types.events import ToolCall
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding


@dataclass(slots=True)
class Candidate:
    text: str
    form: str = "unknown"
    name: str = ""
    arguments: Json = field(default_factory=dict)
    flaw: str = ""
    """Why it could not be read."""
    cut: bool = False
    unfinished: bool = False
    """The reply ended inside it, though no token limit was reached."""
    marked: bool = True
    """It has markup that has no other use. Without that, what names no tool is ordinary text."""
    in_thinking: bool = False
    preamble: str = ""
    """The end of the answer's prose before it."""
    parsed: ToolCall | None = None
    """The server's call, if its parser took the text out. `text` is then our rendering of it."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """Without a `call`, the candidate's text comes through as text."""

    call: ToolCall | None = None
    mistake: str = ""
    """What to tell the model in a follow-up. A call beside it is delivered only if that fails."""
    findings: tuple[Finding, ...] = ()
    held: bool = False
    """It is neither a call nor text, which the model would later read as a call that it made."""


class Judge(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """The offered tools."""

    def recognises(self, name: str) -> bool:
        """Whether `name` may stand for an offered tool."""

    def weigh(self, candidate: Candidate) -> Verdict:
        """The verdict on a candidate by itself."""

    def settle(self, candidate: Candidate) -> Verdict:
        """The verdict on the reply's next candidate."""

    def start_over(self) -> None:
        """The candidates so far were only drafts."""
