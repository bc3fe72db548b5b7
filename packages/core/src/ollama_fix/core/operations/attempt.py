"""One generation: send it, read its lines, and release what is safe as it comes."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from ollama_fix.core.operations import budgeting, cuts, hangs
from ollama_fix.core.operations.course import Attempt, Course, Delivery
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.operations.raw import can_go_raw, erases_marker, render
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply import ledger
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import ParsedCall, Piece, Thought
from ollama_fix.core.reply.readers import bypassed_parser, start_reading
from ollama_fix.core.reply.reading import Doubt, Reading
from ollama_fix.core.reply.resumption import Resumption
from ollama_fix.core.reply.salvage import call_in_error
from ollama_fix.core.reply.source import Lines, Source, ended_early
from ollama_fix.core.server import parsers
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.steps import READ, Conversation, Send, read_all
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.types.events import TextDelta
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.window.choice import USUAL_DEFAULT
from ollama_fix.core.window.store import Ticket

_CHAT_ONLY = ("messages", "tools", "suffix", "system", "template", "context", "images")
_SUMMED = ("eval_count", "eval_duration", "total_duration", "load_duration", "prompt_eval_duration")
_NEARLY_FULL = 8  # runners stop a few tokens short of the window


def attempt(
    exchange: Exchange,
    task: TextTask,
    prompt: Prompt,
    course: Course,
    delivery: Delivery,
    outbox: Outbox,
) -> Conversation[Attempt]:
    """`prompt` has been measured."""
    info, sizer, template = exchange.info, exchange.sizer, exchange.probed.template
    yield from sizer.choose()
    may_cut = not (info.refuses_to_cut or info.cloud or prompt.fields["truncate"])
    if may_cut and (yield from cuts.would_cut(exchange, task, prompt)):
        raise RefusalError(400, "the input length exceeds the context length")

    # The generic parser can go wrong without a trace, so it is bypassed from the start.
    raw = course.raw
    if not raw and prompt.tools and info.parser is parsers.GENERIC and not course.plan.begun:
        raw = yield from can_go_raw(exchange, task, prompt)
    if info.hangs_after_parser_error and not course.plan.begun:
        raw = yield from hangs.take_turn(exchange, task, prompt, raw=raw)
    in_the_way = (prompt.tools or info.parser.always_on) and not (raw or prompt.verbatim)
    parser = info.parser if in_the_way else None
    unmarked = not raw and (yield from erases_marker(exchange, task, prompt))

    limit = budgeting.reply_limit(exchange, task)
    left, cap = max(limit - course.generated, 1), budgeting.token_cap(exchange, course)
    most = min(filter(None, (limit and left, cap)), default=limit)
    options = sizer.options | ({"num_predict": most} if most != limit else {})
    stops = task.options.get("stop") or info.stops
    own_stops = stops if info.ignores_stop else ()
    if task.names_stop and "stop" in task.options:  # the server does not say which one it met
        own_stops, options = stops, options | {"stop": list(info.stops)}
    # In one piece, a reply does not show where a parser took something out.
    needs_lines = (parser is not None and not parser.constrains) or unmarked or bool(own_stops)
    stream = needs_lines or not (delivery.whole and delivery.may_be_silent)
    resumption = Resumption(course.said, info.parser, template, before_call=bool(course.checks))
    if raw:
        text = resumption.extend((yield from render(exchange, task, prompt)), prompt.verbatim)
        changes = dict.fromkeys(_CHAT_ONLY) | {
            "prompt": text,
            "raw": True,
            "think": info.think_value("off"),
        }
        unconstrained = (
            {"format": None} if course.said else {}
        )  # a grammar cannot start in the middle
        body = prompt.body(options, **changes | unconstrained, stream=stream)
    else:
        body = prompt.body(
            options, stream=stream, **({"format": None} if course.plan.begun else {})
        )

    lost_by_stock = (
        course.checks in (Doubt.FAILED, Doubt.SWALLOWED) and not exchange.settings.strict
    )
    reading = start_reading(
        task,
        info,
        template,
        prompt,
        parser=parser,
        bypassed=bypassed_parser(info, template)
        if raw and not (lost_by_stock or prompt.forced)
        else None,
        strict=exchange.settings.strict,
        whole=delivery.whole,
        erases_marker=unmarked,
    )
    for piece in resumption.pieces:
        reading.take(piece)
    source = Source(
        thought=resumption.thought_echo(),
        said=resumption.text_echo(),
        stops=own_stops,
        flushes_calls=parser is not parsers.GENERIC,
        repeats_first_token=parser is parsers.GENERIC and template.form.marker in ("", "["),
    )
    receiver = _Receiver(source, reading, outbox.for_attempt(source.logprobs), sizer.ticket)
    send = Send("POST", "/api/generate" if raw else prompt.path, body, task.conversation)
    failure = None
    try:
        yield from receiver.receive(
            send, _text_gate(exchange, task, prompt, reading, receiver.outbox)
        )
    except RefusalError as refusal:
        if raw and refusal.status in (403, 404, 405, 501) and not refusal.is_missing_model:
            refusal.cause = Cause.NO_RAW
        if not _is_parsers_fault(refusal, parser, prompt):
            raise
        failure = refusal
        if info.hangs_after_parser_error:
            yield from hangs.unload(exchange, task)
    sizer.ticket.may_hang = False

    # After a parser's error the server sends no closing line, and so no counts.
    stats = source.stats or {"model": task.model, "done": True, "done_reason": "stop"}
    read, written = stats.get("prompt_eval_count", 0), stats.get("eval_count", 0)
    if not raw:
        sizer.note_load(stats.get("load_duration", 0) / 1e9)
    yield from sizer.observe()
    if not course.said:
        sizer.count(read)
    if source.stopped and not read:  # we hung up before the server's counts came
        stats |= {"prompt_eval_count": sizer.estimate, "eval_count": len(reading.pieces)}
    if may_cut and read:
        cuts.remember_whole(exchange, task, prompt, read)

    pieces, salvaged = reading.pieces, None
    if failure and not (yield from can_go_raw(exchange, task, prompt)):
        salvaged = call_in_error(failure.message, prompt.toolbox)
        if salvaged:
            reading.take(ParsedCall(salvaged))
    cut = stats.get("done_reason") == "length"
    ending = Ending.CUT if cut else Ending.ERROR if failure and not salvaged else Ending.STOP
    new_pieces = pieces[len(resumption.pieces) :]
    reply = reading.finish(
        ending, marker_erased=unmarked and ledger.hides_a_token(new_pieces, written)
    )
    doubt = reading.doubt or (Doubt.FAILED if failure and not salvaged else None)
    if (
        not doubt
        and parser
        and parser.swallows
        and info.has_window
        and not (course.said or source.stopped)
    ):
        thinks = info.thinking and info.thinks(prompt.think)
        discards = parser.discards_thinking and not thinks and bool(pieces)
        missing = ledger.unaccounted(pieces, written, parser, template, thinks=thinks, stops=stops)
        doubt = Doubt.SWALLOWED if missing and not discards else None

    window = sizer.tokens or (USUAL_DEFAULT if cap else read + written)
    at_limit = bool(limit) and written >= left
    reached = read + written >= window - _NEARLY_FULL or (cap is not None and written >= cap)
    thought = () if doubt is Doubt.DRAFT else tuple(takewhile(_is_thought, pieces))
    if task.request.logprobs:
        stats["logprobs"] = [*course.counts.get("logprobs", ()), *source.logprobs]
    finish = "length" if cut else "tool_calls" if reply.tool_calls else "stop"
    return Attempt(
        course,
        prompt,
        reading,
        receiver.outbox,
        replace(reply, stats=_added_up(course.counts, stats), finish_reason=finish),  # type: ignore[arg-type]
        raw=raw,
        released=outbox.size,
        trusted=max(tuple(pieces[: receiver.released_pieces]), thought, key=len),
        doubt=doubt,
        failure=failure,
        full=info.has_window and cut and reached and not at_limit,
        shifted=bool(sizer.tokens) and read <= window < read + written - 1,
        window=window,
    )


def _is_thought(piece: Piece) -> bool:
    return isinstance(piece, Thought)


def _added_up(earlier: Json, stats: Json) -> Json:
    """The closing fields of a reply that was generated in parts."""
    if not earlier:
        return stats
    sums = {name: earlier.get(name, 0) + stats.get(name, 0) for name in _SUMMED}
    return stats | sums | {"prompt_eval_count": earlier.get("prompt_eval_count", 0)}


def _is_parsers_fault(refusal: RefusalError, parser: parsers.Parser | None, prompt: Prompt) -> bool:
    if parser is None:
        return False
    # llama-server aborts when its call grammar meets a token that it cannot take.
    aborted = parser.constrains and "encountered while running" in refusal.message
    unlisted = parser.always_on and not prompt.format and refusal.may_be_a_parsers
    return refusal.cause is Cause.PARSER or aborted or unlisted


def _text_gate(
    exchange: Exchange, task: TextTask, prompt: Prompt, reading: Reading, outbox: Outbox
) -> Callable[[], bool] | None:
    """Says whether text may flow, where a follow-up is likely to replace it."""
    if task.must_call or prompt.forced or (task.format and not prompt.format):
        return lambda: False
    if not task.format:
        return None

    def is_json() -> bool:
        """A server that has skipped `format` shows it in the answer's first character."""
        texts = (delta.text.lstrip() for delta in reading.deltas if isinstance(delta, TextDelta))
        return bool(outbox.content.size) or next(filter(None, texts), "").startswith(("{", "["))

    info = exchange.info
    return is_json if info.may_skip_format(prompt.think) or not info.constrains_output else None


class _Receiver:
    def __init__(self, source: Source, reading: Reading, outbox: Outbox, ticket: Ticket) -> None:
        self._source, self._reading, self._ticket = source, reading, ticket
        self.outbox = outbox
        self.released_pieces = 0
        """How many pieces had been read when text was last released."""

    def receive(self, send: Send, lets_text_flow: Callable[[], bool] | None) -> Conversation[None]:
        status = yield send
        if status != 200:
            raise RefusalError.read(status, (yield from read_all()))
        source, reading, ticket, lines = self._source, self._reading, self._ticket, Lines()
        while not source.stopped:
            data = yield READ
            for line in lines.feed(data):
                for piece in source.feed(line, last=not data) if source.stats is None else ():
                    reading.take(piece)
                    if not reading.deltas or reading.is_troubled:
                        continue
                    with_text = lets_text_flow is None or lets_text_flow()
                    for event in self.outbox.release(reading.take_deltas(with_text=with_text)):
                        # A call may still be doubted, so what is trusted ends before it.
                        count = len(reading.pieces)
                        self.released_pieces = count - isinstance(piece, ParsedCall)
                        ticket.pause = count
                        yield event
                        ticket.pause = 0
            if not data:
                break
        if source.stats is None:
            raise ended_early(reading.pieces)
