"""What the policy can ask for, and what it is told that the server can do."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ollama_fix.core.prompt.body import Amendment
from ollama_fix.core.reply.pieces import Piece
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding
from ollama_fix.core.types.usage import Usage


class Move(Enum):
    """A draft is opened by a question to the model, and may take more moves to finish.

    Each value ends the sentence "Asked again, because".
    """

    ASK = ""
    CORRECT = "a call could not be used"
    FORCE_CALL = "the required call was missing"
    CONSTRAIN = "the answer has to follow `format`"
    NUDGE = "the reply had no answer"

    LOOK_CLOSER = "the server's parse was in doubt"
    GO_ON = "the reply was cut off"
    START_OVER = "the reply ran into the window, and could not go on from there"
    CLOSE_THINKING = "the thinking had to end in an answer"

    @property
    def opens_draft(self) -> bool:
        return self in (Move.ASK, Move.CORRECT, Move.FORCE_CALL, Move.CONSTRAIN, Move.NUDGE)


class Need(Enum):
    """What a step may depend on. To find out costs a request, so it is done only for that step."""

    RAW_REPLY = auto()
    """Raw text would show all of a reply."""
    RAW_ANSWER = auto()
    """Raw text would show all that follows the thinking."""
    ROOM = auto()
    """The window may grow, or the prompt shrink."""


@dataclass(frozen=True)
class Abilities:
    model: ModelInfo
    host: str = ""
    strict: bool = False
    has_attempts: bool = True
    lacks: frozenset[Need] = frozenset()
    """What has been found lacking. The policy may count on the rest."""

    def may(self, need: Need) -> bool:
        return need not in self.lacks


@dataclass(frozen=True)
class Step:
    """One generation to make."""

    move: Move = Move.ASK
    reason: str = ""
    """Why, where the move alone does not say."""
    amendment: Amendment = field(default_factory=Amendment)
    needs: frozenset[Need] = frozenset()
    held: bool = False
    """It may yet lose to an earlier result, so none of it is released while it runs."""
    said: tuple[Piece, ...] = ()
    """The start of the reply, from which the model goes on."""
    earlier: tuple[Usage, ...] = ()
    """Of the generations that wrote `said`, where those count as parts of the reply."""
    logprobs: tuple[Json, ...] = ()
    """Of the same."""
    context: int = 0
    """The tokens of the prompt and `said` together, where they are known."""
    refund: int = 0
    """Tokens of thinking that do not count towards the caller's limit."""
    uncovers_loss: bool = False
    """Stock would have lost what this finds."""
    findings: tuple[Finding, ...] = ()
    """To report if its result stands."""

    @property
    def raw(self) -> bool:
        return Need.RAW_REPLY in self.needs or Need.RAW_ANSWER in self.needs

    @property
    def written(self) -> int:
        return sum(part.written for part in self.earlier)

    def again(self, move: Move, reason: str = "") -> Step:
        """A step that puts the same question, and has nothing of its reply yet."""
        return Step(
            move,
            reason,
            replace(self.amendment, begun=()),
            held=self.held,
            refund=self.refund,
            uncovers_loss=self.uncovers_loss,
            findings=self.findings,
        )
