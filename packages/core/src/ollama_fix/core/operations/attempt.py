"""One generation, from its request to what came of it."""

from dataclasses import replace
from itertools import takewhile

from ollama_fix.core.operations import cuts, hangs, shortcut
from ollama_fix.core.operations.course import Attempt, Course, Delivery
from ollama_fix.core.operations.dispatch import Dispatch, dispatch
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.operations.raw import can_go_raw
from ollama_fix.core.operations.receiving import Receiver, text_gate
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply import ledger
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import ParsedCall, Piece, Thought
from ollama_fix.core.reply.readers import bypassed_parser, start_reading
from ollama_fix.core.reply.reading import Doubt, Reading
from ollama_fix.core.reply.salvage import call_in_error
from ollama_fix.core.reply.source import Source
from ollama_fix.core.server import parsers
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.window.choice import USUAL_DEFAULT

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
    info, sizer = exchange.info, exchange.sizer
    yield from sizer.choose()
    may_cut = not (info.refuses_to_cut or info.cloud or prompt.fields["truncate"])
    if may_cut and (yield from cuts.would_cut(exchange, task, prompt)):
        raise RefusalError(400, "the input length exceeds the context length")

    way = yield from dispatch(exchange, task, prompt, course, delivery)
    source, reading = _set_up(exchange, task, prompt, course, way, whole=delivery.whole)
    receiver = Receiver(source, reading, outbox.for_attempt(source.logprobs), sizer.ticket)
    failure = None
    try:
        yield from receiver.receive(
            way.send, text_gate(exchange, task, prompt, reading, receiver.outbox)
        )
    except RefusalError as refusal:
        if way.raw and refusal.status in (403, 404, 405, 501) and not refusal.is_missing_model:
            refusal.cause = Cause.NO_RAW
        if not _is_parsers_fault(refusal, way.parser, prompt):
            raise
        failure = refusal
        if info.hangs_after_parser_error:
            yield from hangs.unload(exchange, task)
    sizer.ticket.may_hang = False

    # After a parser's error the server sends no closing line, and so no counts.
    stats = source.stats or {"model": task.model, "done": True, "done_reason": "stop"}
    read, written = stats.get("prompt_eval_count", 0), stats.get("eval_count", 0)
    if not way.raw:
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
    new_pieces = pieces[len(way.resumption.pieces) :]
    reply = reading.finish(
        ending, marker_erased=way.unmarked and ledger.hides_a_token(new_pieces, written)
    )
    doubt = reading.doubt or (Doubt.FAILED if failure and not salvaged else None)
    if way.shortcut:
        doubt = None if ledger.is_all_text(pieces, written, cut=cut) else Doubt.UNSEEN
    elif not (doubt or course.said or source.stopped) and _lost_text(
        exchange, prompt, way, pieces, written
    ):
        doubt = Doubt.SWALLOWED
    if shortcut.applies(exchange, task, course, delivery):
        shortcut.learn(exchange, task, pieces, stats)

    window = sizer.tokens or (USUAL_DEFAULT if way.cap else read + written)
    at_limit = way.left is not None and written >= way.left
    reached = read + written >= window - _NEARLY_FULL or (
        way.cap is not None and written >= way.cap
    )
    if task.request.logprobs:
        stats["logprobs"] = [*course.counts.get("logprobs", ()), *source.logprobs]
    return Attempt(
        course,
        prompt,
        reading,
        receiver.outbox,
        replace(reply, stats=_added_up(course.counts, stats)),
        raw=way.raw,
        released=outbox.size,
        trusted=_trusted(exchange, pieces, doubt, receiver.released_pieces),
        doubt=doubt,
        failure=failure,
        full=info.has_window and cut and reached and not at_limit,
        shifted=bool(sizer.tokens) and read <= window < read + written - 1,
        window=window,
    )


def _set_up(
    exchange: Exchange,
    task: TextTask,
    prompt: Prompt,
    course: Course,
    way: Dispatch,
    *,
    whole: bool,
) -> tuple[Source, Reading]:
    info, template, strict = exchange.info, exchange.probed.template, exchange.settings.strict
    lost_by_stock = course.checks in (Doubt.FAILED, Doubt.SWALLOWED) and not strict
    bypasses = way.raw and not (lost_by_stock or prompt.forced)
    reading = start_reading(
        task,
        info,
        template,
        prompt,
        parser=way.parser,
        bypassed=bypassed_parser(info, template) if bypasses else None,
        strict=strict,
        whole=whole,
        erases_marker=way.unmarked,
    )
    for piece in way.resumption.pieces:
        reading.take(piece)
    generic = way.parser is parsers.GENERIC
    source = Source(
        thought=way.resumption.thought_echo(),
        said=way.resumption.text_echo(),
        stops=way.own_stops,
        flushes_calls=not generic,
        repeats_first_token=generic and template.form.marker in ("", "["),
    )
    return source, reading


def _lost_text(
    exchange: Exchange, prompt: Prompt, way: Dispatch, pieces: list[Piece], written: int
) -> bool:
    info, parser = exchange.info, way.parser
    if not (parser and parser.swallows and info.has_window):
        return False
    thinks = info.thinking and info.thinks(prompt.think)
    if parser.discards_thinking and not thinks and pieces:
        return False
    template = exchange.probed.template
    return bool(
        ledger.unaccounted(pieces, written, parser, template, thinks=thinks, stops=way.stops)
    )


def _trusted(
    exchange: Exchange, pieces: list[Piece], doubt: Doubt | None, released: int
) -> tuple[Piece, ...]:
    if doubt is Doubt.UNSEEN:
        return shortcut.surely_written(exchange, pieces)
    thought = takewhile(lambda piece: isinstance(piece, Thought), pieces)
    return max(tuple(pieces[:released]), () if doubt is Doubt.DRAFT else tuple(thought), key=len)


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
