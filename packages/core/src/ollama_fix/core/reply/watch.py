"""Count thinking as it streams, and say when it has to end."""

from collections.abc import Callable
from enum import Enum, auto

from ollama_fix.core.reply.pieces import ClosedThinking, Piece, Thought
from ollama_fix.core.reply.repeats import LONGEST_PASSAGE, is_looping, is_stuck
from ollama_fix.core.types.rope import Rope

_TOKENS_BETWEEN_LOOKS = 32
_LONGEST_REPEAT = 1200  # tokens of rows that are all alike, or of a refrain in an answer
_LONGEST_TOKEN = 16
_CHARACTERS_A_TOKEN = 4
_FEWEST_REPEATS_OF_A_TOKEN = 25  # Ollama gives up after 30, or from 0.40 after 100


class Alarm(Enum):
    BUDGET = auto()
    ROOM = auto()
    LOOP = auto()


class ThinkingWatch:
    """`budget` is the caller's, and `room` what the window leaves. Both are in tokens.

    Once we have closed the thinking, neither applies. If it was a loop, all that follows is watched
    as thinking is. After any other cause, `answer_loops` is asked whether the answer has
    been in a loop for so many characters.
    """

    def __init__(
        self, budget: int | None, room: int | None, answer_loops: Callable[[int], bool]
    ) -> None:
        self._budget, self._room, self._answer_loops = budget, room, answer_loops
        self._text = Rope()
        self._inline = self._looked_at = self._closed_at = 0
        self._closed = self._looped = self._is_watching = False
        self.tokens = 0
        """Of the whole reply, by its chunks. Only a server's own count is exact."""
        self.thinking_tokens = 0

    def take(self, piece: Piece, inline_thinking: int) -> Alarm | None:
        """`inline_thinking` is how much thinking has been read from the text, while it is open."""
        if not isinstance(piece, str):
            if isinstance(piece, ClosedThinking):
                self._closed, self._looped = True, is_looping(self._text.drain())
                self._closed_at = self.tokens
            return None
        # The cloud sends several tokens in a chunk.
        self.tokens += 1 if len(piece) <= _LONGEST_TOKEN else len(piece) // _CHARACTERS_A_TOKEN
        thinks = type(piece) is Thought or inline_thinking > self._inline
        self._inline = inline_thinking
        self._is_watching = bool(thinks or inline_thinking or self._looped)
        if not (self._is_watching or self._closed):
            return None
        self._text.append(piece)
        # Markup that is held may still turn out to be the closer.
        if thinks and not (self._closed or piece.isspace()):
            self.thinking_tokens = self.tokens
            if self._budget is not None and self.tokens > self._budget:
                return Alarm.BUDGET
            if self._room is not None and self.tokens > self._room:
                return Alarm.ROOM
        if (thinks or self._closed) and self.tokens - self._looked_at >= _TOKENS_BETWEEN_LOOKS:
            self._looked_at = self.tokens
            if self._loops(thinks):
                return Alarm.LOOP
        return None

    def _loops(self, thinks: bool) -> bool:
        longest = _LONGEST_REPEAT * self._text.size // (self.tokens - self._closed_at)
        if thinks or self._looped:
            return is_stuck(self._text.tail(4 * LONGEST_PASSAGE), 0 if self._looped else longest)
        return self._answer_loops(longest)

    def repeats_one_token(self, generated: int) -> bool:
        """Whether that is why the server broke off in the thinking, after so many tokens."""
        if not self._is_watching or generated < _FEWEST_REPEATS_OF_A_TOKEN:
            return False
        end = "".join(self._text.tail(_FEWEST_REPEATS_OF_A_TOKEN * 2 * _LONGEST_TOKEN).split())
        units = (end[-length:] for length in range(1, _LONGEST_TOKEN + 1))
        return any(end.endswith(unit * _FEWEST_REPEATS_OF_A_TOKEN) for unit in units)
