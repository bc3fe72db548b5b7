"""Send requests that need one of the model's slots, and win back a slot that a hang-up lost.

If a client hangs up while Ollama has a token in hand, the code that hands it on waits for ever,
and keeps its slot. Only an unload frees that, and the server unloads only when no request is
queued. So a request that may be queued behind a hang-up of ours can be recalled. The model is
unloaded only on proof: no slot is free, and yet nobody is using it.
"""

import itertools
import time
from dataclasses import replace

from ollama_fix.core.operations import hangs
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import (
    Conversation,
    Patience,
    RecalledError,
    Send,
    Sleep,
    read_all,
    read_answer,
)
from ollama_fix.core.types import jsonio
from ollama_fix.core.types.jsonio import Json

FOLLOW_UP_SECONDS = 5.0  # its prompt is in the server's cache
QUEUE_SECONDS = 30.0
CHECK_SECONDS = 2.0
_LOAD_SECONDS = 300
_SLOWEST_READING = 20  # tokens a second
_POLL_SECONDS = 0.05
# Ollama takes a slot and only then fails to pass this number on, so its cache stays as it is.
_UNSENDABLE = {"temperature": 1e39, "num_predict": 1}
_ON_LOADING = ("model", "runner", "keep_alive", "shift")  # and the options


def is_at_risk(access: ModelAccess) -> bool:
    """Whether a request that is sent now may have to be recalled."""
    memory = access.sizer.memory
    exposed = memory.slots.in_doubt or memory.shares_with_hang_ups(access.sizer.ticket)
    return exposed and not access.info.cloud


def send(access: ModelAccess, task: TextTask, order: Send) -> Conversation[int]:
    """The status of the answer."""
    slots, tries = access.sizer.memory.slots, itertools.count()
    while True:
        if slots.stalled:
            yield from _win_back(access, task, order)
        patience = _patience(access, next(tries)) if is_at_risk(access) else None
        with slots.waiting():
            try:
                status: int = yield replace(order, patience=patience) if patience else order
            except RecalledError:
                if slots.in_doubt and not slots.stalled:
                    yield from _check(access, order)
                continue
        if status == 200:
            slots.note_life()
        return status


def call(access: ModelAccess, task: TextTask, path: str, body: bytes) -> Conversation[Json]:
    """The answer to a request for one token."""
    order = Send("POST", path, body, task.conversation)
    return (yield from read_answer((yield from send(access, task, order))))


def _patience(access: ModelAccess, tries: int) -> Patience:
    """It doubles, so that a request that is only slow or queued gets through in the end."""
    sizer, slots = access.sizer, access.sizer.memory.slots
    follows_up = sizer.ticket.has_hung_up and slots.in_doubt and not tries
    seconds = FOLLOW_UP_SECONDS if follows_up else QUEUE_SECONDS * 2.0**tries
    seconds += _LOAD_SECONDS * sizer.expects_load
    was_stalled = slots.stalled

    def is_over(waited: float) -> bool:
        return (slots.stalled and not was_stalled) or min(waited, slots.seconds_in_doubt) > seconds

    # Before any hang-up a recall would settle nothing, so the prompt has to be read in time.
    reading = 0 if slots.in_doubt else sizer.estimate / _SLOWEST_READING
    return Patience(seconds + reading, is_over)


def _check(access: ModelAccess, order: Send, *, loads: bool = False) -> Conversation[None]:
    """Find out whether a slot is free for `order`."""
    slots, asked = access.sizer.memory.slots, jsonio.decode_object(order.body or b"") or {}
    fields = {name: asked[name] for name in _ON_LOADING if name in asked}
    options = asked.get("options", {}) | _UNSENDABLE
    body = jsonio.encode(fields | {"prompt": ".", "raw": True, "options": options})
    seconds = _LOAD_SECONDS if loads else CHECK_SECONDS
    patience = Patience(seconds, lambda waited: waited > seconds)
    try:
        yield Send("POST", "/api/generate", body, order.conversation, patience)
    except RecalledError:
        slots.note_stall()
    else:
        yield from read_all()
        slots.note_life()


def _win_back(access: ModelAccess, task: TextTask, order: Send) -> Conversation[None]:
    """Wait until our other requests have left the queue, or one of them has got a slot."""
    # They may belong to an event loop that this very request is blocking.
    slots, give_up = access.sizer.memory.slots, time.monotonic() + _LOAD_SECONDS
    while slots.stalled and time.monotonic() < give_up:
        with slots.waiting(only_alone=True) as alone:
            if alone and (yield from _is_lost(access, order)):
                yield from _reload(access, task, order)
        if alone:
            return
        yield Sleep(_POLL_SECONDS)


def _is_lost(access: ModelAccess, order: Send) -> Conversation[bool]:
    sizer = access.sizer
    before = yield from sizer.loaded()
    yield from _check(access, order, loads=bool(before and not before.running))
    if not sizer.memory.slots.stalled:
        return False
    # The expiry is set anew when the last request leaves. Until the first has, it moves by itself.
    yield Sleep(_POLL_SECONDS)
    after = yield from sizer.loaded()
    return bool(before and after) and before != after == (yield from sizer.loaded())


def _reload(access: ModelAccess, task: TextTask, order: Send) -> Conversation[None]:
    started = access.store.clock()
    yield from hangs.unload(access, task)
    yield from _check(access, order, loads=True)
    access.sizer.note_load(access.store.clock() - started)
    access.tries.note("Ollama had lost the model's slot at a hang-up, and had to reload it")
