"""Keep requests from hanging behind a parser error, as they do before Ollama 0.32.15.

The failed request keeps the model's slot for ever. Unloading frees it, but the server unloads
only when no request is queued, and recalling one is slow. So nothing of ours may be queued
behind a request that can fail this way. Once requests are seen to overlap they are generated
raw, where no parser runs, and can overlap freely.
"""

from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.raw import can_go_raw
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import Conversation, Sleep, ask

_POLL_SECONDS = 0.02
# A stream whose caller has stopped reading may be waiting for this very request.
_POLLS_UNTIL_ABANDONED = 50
# The scheduler unloads after it has answered, and a request that came sooner would revive it.
_UNLOAD_SECONDS = 0.3


def take_turn(
    access: ModelAccess, task: TextTask, prompt: Prompt, *, raw: bool
) -> Conversation[bool]:
    """Wait until it is safe to send. Returns whether to generate raw."""
    memory, own = access.sizer.memory, access.sizer.ticket
    own.finish()
    if prompt.tools and memory.overlaps and not (raw or prompt.format):
        raw = yield from can_go_raw(access, task, prompt)
    pauses, polls = None, 0
    while polls < _POLLS_UNTIL_ABANDONED:
        if not (ahead := memory.take_turn(own, may_hang=bool(prompt.tools) and not raw)):
            break
        polls, pauses = polls + 1 if all(ahead) and ahead == pauses else 0, ahead
        yield Sleep(_POLL_SECONDS)
    return raw


def unload(access: ModelAccess, task: TextTask) -> Conversation[None]:
    body = access.variant.fields | {"messages": [], "keep_alive": 0}
    yield from ask("/api/chat", body, task.conversation)
    yield Sleep(_UNLOAD_SECONDS)
    access.sizer.expects_load = True
