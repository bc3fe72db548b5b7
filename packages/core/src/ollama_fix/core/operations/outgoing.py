"""Write the request for one generation: through the server's parser or raw, and how long."""

from collections.abc import Sequence
from dataclasses import dataclass

from ollama_fix.core.operations import hangs, room, stalls
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.raw import can_go_raw, erases_marker, render
from ollama_fix.core.policy.steps import Move, Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.resumption import Resumption
from ollama_fix.core.server import parsers
from ollama_fix.core.server.orders import Conversation, Send
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.requests import Delivery
from ollama_fix.core.window.choice import USUAL_DEFAULT

_CHAT_ONLY = ("messages", "tools", "suffix", "system", "template", "context", "images")


@dataclass(frozen=True)
class Outgoing:
    """A request, and what has to be known about it in order to read its reply."""

    send: Send
    raw_prompt: str
    """Empty unless it is generated raw."""
    streams: bool
    parser: parsers.Parser | None
    """The one that stands in the way, if any."""
    unmarked: bool
    """The server erases the marker of a call."""
    resumption: Resumption
    stops: Sequence[str]
    own_stops: Sequence[str]
    """Those that we have to look for ourselves."""
    left: int | None
    """What remains of the caller's limit on the reply."""
    cap: int | None
    """The limit that keeps the reply inside the window."""
    thinking_room: int | None
    """The same for the thinking alone, where the answer must not be stopped."""


def write_request(
    access: ModelAccess, task: TextTask, prompt: Prompt, step: Step, delivery: Delivery
) -> Conversation[Outgoing]:
    info, raw = access.info, (yield from _goes_raw(access, task, prompt, step))
    in_the_way = (prompt.tools or info.parser.always_on) and not (raw or prompt.verbatim)
    parser = info.parser if in_the_way else None
    unmarked = not raw and (yield from erases_marker(access, task, prompt))
    changes: Json = {}

    limit, cap, thinking_room = task.limit(info), room.token_cap(access, step), None
    if not access.settings.ask_again:  # nothing could go on from a stop, so the server may shift
        cap, changes["shift"] = None, None
    # A grammar cannot start in the middle, so a guess at the room must not stop such a reply.
    elif prompt.format and (delivery.whole or step.held):
        cap = cap and (access.sizer.tokens or USUAL_DEFAULT)
    elif prompt.format:  # nor can a stream start over, so the server may shift, as for stock
        cap, thinking_room, changes["shift"] = None, room.room_left(access, step), None
    left = max(limit + step.refund - step.written, 1) if limit else None
    most = min(filter(None, (left, cap)), default=limit)
    options = access.sizer.options | ({"num_predict": most} if most != limit else {})
    stops = task.options.get("stop") or info.stops
    own_stops = stops if info.ignores_stop else ()
    if task.names_stop and "stop" in task.options:  # the server does not say which one it met
        own_stops, options = stops, options | {"stop": list(info.stops)}

    # In one piece, a reply shows neither where a parser took something out, nor a loop in time.
    needs_lines = (parser is not None and not parser.constrains) or unmarked or bool(own_stops)
    watched = _may_think(access, task, prompt) or step.move is Move.CLOSE_THINKING
    access.sizer.ticket.may_hang_up = watched or bool(own_stops)
    # Nor does it show that it has left the queue, so it could be recalled while being written.
    may_be_silent = delivery.whole and delivery.may_be_silent and not stalls.is_at_risk(access)
    streams = needs_lines or watched or not may_be_silent
    may_call = bool(prompt.toolbox) and step.move is not Move.GO_ON
    resumption = Resumption(step.said, info.parser, access.probed.template, may_call=may_call)
    text = ""
    if raw:
        rendered = info.as_raw_prompt((yield from render(access, task, prompt)))
        text = resumption.extend(rendered, prompt.verbatim)
        changes |= dict.fromkeys(_CHAT_ONLY)
        changes |= {"prompt": text, "raw": True, "think": info.think_value("off")}
    body = prompt.body(options, **changes, stream=streams)
    return Outgoing(
        Send("POST", "/api/generate" if raw else prompt.path, body, task.conversation),
        raw_prompt=text,
        streams=streams,
        parser=parser,
        unmarked=unmarked,
        resumption=resumption,
        stops=stops,
        own_stops=own_stops,
        left=left,
        cap=cap,
        thinking_room=thinking_room,
    )


def _may_think(access: ModelAccess, task: TextTask, prompt: Prompt) -> bool:
    info = access.info
    has_budget = task.thinking_budget(info, access.settings) is not None
    thinks = has_budget or (info.known and info.thinks(prompt.think))
    return thinks and access.settings.ask_again and not prompt.verbatim


def _goes_raw(
    access: ModelAccess, task: TextTask, prompt: Prompt, step: Step
) -> Conversation[bool]:
    raw, info = step.raw, access.info
    if step.said and not raw:  # the messages already show the start of the reply
        return False
    # The generic parser can go wrong without a trace, so it is bypassed from the start.
    if not (raw or prompt.format) and prompt.tools and info.parser is parsers.GENERIC:
        raw = yield from can_go_raw(access, task, prompt)
    if info.hangs_after_parser_error:
        raw = yield from hangs.take_turn(access, task, prompt, raw=raw)
    return raw
