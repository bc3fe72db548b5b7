"""Choose `num_ctx`: large enough, never below what the user chose, and seldom changed.

Any change reloads the model and empties its prompt cache. So a window in use is kept while it
fits, and then grows by a large step.
"""

from dataclasses import dataclass

USUAL_DEFAULT = 4096
"""Ollama's default from 0.6.7, on machines with under 23 GiB of video memory."""
ESTIMATE_MARGIN = 1.1
"""A count that was learned from one prompt is this close for the next."""
LEAST_ROOM = 256
"""A window that leaves less than this for the reply is as good as full."""

_LEAP = 4  # a growing chat then reloads twice on its way to 65,536
_LARGEST_LEAP = 65536  # beyond this, the cache of a small model outweighs the model
_FINE_STEP = 1024
_AGENTS_ROOM = 16384


@dataclass(frozen=True)
class Situation:
    prompt: int
    """Estimated tokens."""
    room: int
    """Tokens to keep free for the reply."""
    in_use: int = 0
    default: int = USUAL_DEFAULT
    least: int = 0
    asked: int = 0
    """The request's own window. It stands in for the default, and the next turn's may be larger."""
    is_agents: bool = False
    """The prompt starts an agent's work, which will add files and results to it."""
    most: int | None = None
    too_small: int = 0
    """The largest window that this request has overflowed."""
    too_big: int | None = None
    """The smallest window that has run out of memory for this request."""
    in_use_is_tight: bool = False
    """A larger window did not fit in memory, and is not worth a new try just for more room."""


def choose(now: Situation) -> int | None:
    """The window to ask for, or None if every one that may hold the prompt is too big."""
    if now.in_use_is_tight and now.too_big is None and _still_holds(now):
        return now.in_use
    size = max(now.in_use, now.asked or now.default, now.least)
    room = 0 if now.prompt < now.asked else now.room  # as the client would have without us
    need = max(now.prompt + room, now.too_small + 1)
    if need > size:
        # A prompt that nearly filled the last window belongs to a chat that will go on growing.
        outgrown = max(now.in_use if now.prompt > now.in_use // 3 else 0, now.too_small)
        size = _ahead_of(need, max(_LEAP * outgrown, need + _AGENTS_ROOM * now.is_agents))
    elif _creeps(now):
        size = max(size, _ahead_of(now.asked, 2 * now.asked))
    size = min(size, now.most or size)
    return size if now.too_big is None or size < now.too_big else _step_down(now, now.too_big)


def is_called_for(window: int, need: int, default: int) -> bool:
    """Whether a request would lead to so large a window by itself, and not just find it loaded."""
    return window <= default or (need > default and window <= _LEAP * need)


def power_of_two(tokens: int) -> int:
    return max(USUAL_DEFAULT, 1 << (tokens - 1).bit_length())


def _ahead_of(need: int, wanted: int) -> int:
    return max(power_of_two(need), min(power_of_two(wanted), _LARGEST_LEAP))


def _creeps(now: Situation) -> bool:
    """A client that computes its window asks for a little more each turn. Others are round."""
    computed = now.in_use % _FINE_STEP and now.asked % _FINE_STEP
    return bool(computed) and now.in_use < now.asked < 2 * now.in_use


def _still_holds(now: Situation) -> bool:
    return now.in_use > now.too_small and now.in_use * ESTIMATE_MARGIN >= now.prompt


def _step_down(now: Situation, too_big: int) -> int | None:
    """From coarse to fine: each try costs a failed load, and each tight fit an early reload."""
    need = now.prompt + now.room
    surely_too_small = now.too_small or now.prompt * 3 // 4  # the estimate may be high
    half = power_of_two(too_big) // 2
    options = [
        half if half >= need else 0,
        now.in_use if _still_holds(now) else 0,
        _round_up(need, _FINE_STEP),
        _round_up(now.prompt + LEAST_ROOM, LEAST_ROOM),
        _round_up((surely_too_small + too_big) // 2, LEAST_ROOM),
    ]
    return next((size for size in options if surely_too_small < size < too_big), None)


def _round_up(tokens: int, step: int) -> int:
    return -(-tokens // step) * step
