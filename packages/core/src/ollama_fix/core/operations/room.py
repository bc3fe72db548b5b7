"""How much room a reply gets beforehand, and how many tokens it may take in one go."""

from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.pieces import as_written, closing_of
from ollama_fix.core.types.requests import Delivery
from ollama_fix.core.window.choice import LEAST_ROOM, USUAL_DEFAULT
from ollama_fix.core.window.counts import Outline
from ollama_fix.core.window.estimate import Size, size_of_messages, size_of_text

# A reply that needs more goes on in a larger window, so these only spare most replies a seam.
_ROOM, _THINKING_ROOM = 512, 1024
# Where the model cannot be shown the start of its reply, a cut is worse than a reload.
_ROOM_IN_ONE_GO, _MOST_ROOM_IN_ONE_GO = 2048, 32768


def measure(
    access: ModelAccess, task: TextTask, prompt: Prompt, step: Step, delivery: Delivery
) -> None:
    """Tell the sizer what this attempt needs."""
    info, limit = access.info, task.limit(access.info)
    other = prompt.tools + info.system.encode()
    if step.raw:
        other += as_written(step.said, info.parser, access.probed.template).encode()
    other += str(prompt.fields.get("suffix") or "").encode(errors="replace")
    size = size_of_messages(prompt.messages) + size_of_text(other)
    earlier = len(prompt.fields.get("context") or ())
    size += Size(earlier, 0, earlier)
    thinks = info.known and info.thinks(prompt.think) and not closing_of(step.said)
    room = _THINKING_ROOM if thinks else _ROOM
    if not (info.renders_on_request or delivery.whole):
        room = min(limit, _MOST_ROOM_IN_ONE_GO) or _ROOM_IN_ONE_GO * (1 + thinks)
    outline = Outline.of((task.model, other, earlier), prompt.messages, size)
    access.sizer.measure(prompt, outline, min(room, limit or room), at_least=step.context)


def token_cap(access: ModelAccess, step: Step) -> int | None:
    """A `num_predict` that ends the reply before the server would shift the prompt out."""
    return None if access.info.stops_at_window else room_left(access, step)


def room_left(access: ModelAccess, step: Step) -> int | None:
    """The tokens that surely still fit in the window."""
    info, sizer = access.info, access.sizer
    if not info.has_window:
        return None
    window = sizer.tokens or min(USUAL_DEFAULT, sizer.ceiling.tokens or USUAL_DEFAULT)
    if not info.renders_on_request or (sizer.tokens is None and sizer.estimate > window):
        return window  # this at least ends a reply that loops
    guess = max(sizer.forecast.high, sizer.estimate)
    used = step.context or min(guess, sizer.forecast.most + len(info.template_source))
    return max(window - used - 1, LEAST_ROOM // 8 if step.context else LEAST_ROOM)
