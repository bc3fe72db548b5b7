"""Decide how one generation is asked for: through the server's parser or raw, and how long."""

from collections.abc import Sequence
from dataclasses import dataclass

from ollama_fix.core.operations import budgeting, hangs, shortcut
from ollama_fix.core.operations.course import Course, Delivery
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.operations.raw import can_go_raw, erases_marker, render
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.resumption import Resumption
from ollama_fix.core.server import parsers
from ollama_fix.core.server.steps import Conversation, Send
from ollama_fix.core.types.jsonio import Json

_CHAT_ONLY = ("messages", "tools", "suffix", "system", "template", "context", "images")


@dataclass(frozen=True)
class Dispatch:
    send: Send
    raw: bool
    shortcut: bool
    """It could have been raw, but plain prose is expected."""
    parser: parsers.Parser | None
    """The one that stands in the way, if any."""
    unmarked: bool
    """The server erases the marker of a call."""
    resumption: Resumption
    stops: Sequence[str]
    own_stops: Sequence[str]
    """Those that we have to look for ourselves."""
    left: int | None
    """What remains of the user's limit on the reply."""
    cap: int | None
    """The limit that keeps the reply inside the window."""


def dispatch(
    exchange: Exchange, task: TextTask, prompt: Prompt, course: Course, delivery: Delivery
) -> Conversation[Dispatch]:
    info = exchange.info
    raw = yield from _goes_raw(exchange, task, prompt, course)
    is_shortcut = (
        raw
        and shortcut.applies(exchange, task, course, delivery)
        and shortcut.is_promising(exchange, task)
    )
    raw &= not is_shortcut
    in_the_way = (prompt.tools or info.parser.always_on) and not (raw or prompt.verbatim)
    parser = info.parser if in_the_way else None
    unmarked = not raw and (yield from erases_marker(exchange, task, prompt))

    limit, cap = budgeting.reply_limit(exchange, task), budgeting.token_cap(exchange, course)
    left = max(limit - course.generated, 1) if limit else None
    most = min(filter(None, (left, cap)), default=limit)
    options = exchange.sizer.options | ({"num_predict": most} if most != limit else {})
    stops = task.options.get("stop") or info.stops
    own_stops = stops if info.ignores_stop else ()
    if task.names_stop and "stop" in task.options:  # the server does not say which one it met
        own_stops, options = stops, options | {"stop": list(info.stops)}

    # In one piece, a reply does not show where a parser took something out.
    needs_lines = (parser is not None and not parser.constrains) or unmarked or bool(own_stops)
    changes: Json = {"stream": needs_lines or not (delivery.whole and delivery.may_be_silent)}
    if course.said if raw else course.plan.begun:
        changes["format"] = None  # a grammar cannot start in the middle
    template = exchange.probed.template
    resumption = Resumption(course.said, info.parser, template, before_call=bool(course.checks))
    if raw:
        text = resumption.extend((yield from render(exchange, task, prompt)), prompt.verbatim)
        changes |= dict.fromkeys(_CHAT_ONLY)
        changes |= {"prompt": text, "raw": True, "think": info.think_value("off")}
    path = "/api/generate" if raw else prompt.path
    send = Send("POST", path, prompt.body(options, **changes), task.conversation)
    return Dispatch(
        send, raw, is_shortcut, parser, unmarked, resumption, stops, own_stops, left, cap
    )


def _goes_raw(
    exchange: Exchange, task: TextTask, prompt: Prompt, course: Course
) -> Conversation[bool]:
    raw, info = course.raw, exchange.info
    if course.plan.begun:
        return raw
    # The generic parser can go wrong without a trace, so it is bypassed from the start.
    if not raw and prompt.tools and info.parser is parsers.GENERIC:
        raw = yield from can_go_raw(exchange, task, prompt)
    if info.hangs_after_parser_error:
        raw = yield from hangs.take_turn(exchange, task, prompt, raw=raw)
    return raw
