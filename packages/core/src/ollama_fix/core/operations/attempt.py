"""One generation, from its request to its outcome."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from ollama_fix.core.operations import cuts
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.outgoing import Outgoing, write_request
from ollama_fix.core.operations.receiving import Receiver
from ollama_fix.core.policy.outcomes import End, Judged, Outcome
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply import ledger
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import ClosedThinking, Piece, Thought, text_of
from ollama_fix.core.reply.reading import Doubt
from ollama_fix.core.reply.watch import Alarm
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.orders import Conversation, Sleep, Streaming
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.types.events import Event, Reply
from ollama_fix.core.types.requests import Delivery
from ollama_fix.core.types.usage import Usage
from ollama_fix.core.window.choice import USUAL_DEFAULT

_NANO = 1_000_000_000
_NEARLY_FULL = 8  # runners stop a few tokens short of the window
_QUICKEST_LOAD = _NANO // 10
_TOKENS_TO_NOTICE, _LONGEST_NOTICE_SECONDS = 3, 2
_ALARMS = {Alarm.BUDGET: End.BUDGET, Alarm.LOOP: End.LOOP, Alarm.ROOM: End.WINDOW}


def attempt(
    access: ModelAccess,
    task: TextTask,
    step: Step,
    compose: Callable[[Step], Conversation[Prompt]],
    delivery: Delivery,
    outbox: Outbox,
) -> Streaming[Event, Outcome]:
    info, sizer, clock = access.info, access.sizer, access.store.clock
    turns, started = access.store.turns(access.catalog.host), clock()
    with turns.queued(info.weights or task.model) as turn:
        was_loaded, loads = bool(sizer.memory.window.size), sizer.loads
        if not info.cloud:
            yield from turns.wait_for(turn, must_load=not was_loaded)
        prompt = yield from compose(step)
        yield from sizer.choose()
        may_cut = not (info.refuses_to_cut or info.cloud or prompt.fields["truncate"])
        if may_cut and (yield from cuts.would_cut(access, task, prompt)):
            raise RefusalError(400, "the input length exceeds the context length")
        request = yield from write_request(access, task, prompt, step, delivery)
        if was_loaded and sizer.loads > loads:
            turns.note_eviction()

    receiver = Receiver(access, task, prompt, step, request, outbox, whole=delivery.whole)
    sent = clock()
    yield from receiver.receive()
    counts = _counts(access, step, receiver, sent)
    if receiver.alarm:
        # The server frees the slot, and with it the cached text, only after another token or two.
        token_seconds = counts.write_time / _NANO / max(counts.written, 1)
        yield Sleep(min(_TOKENS_TO_NOTICE * token_seconds, _LONGEST_NOTICE_SECONDS))
    if not request.raw_prompt:
        sizer.note_load(counts.load_time / _NANO)
    elif counts.load_time > _QUICKEST_LOAD and not task.unloads:  # the render had just loaded it
        turns.note_eviction()
    yield from sizer.observe()
    if not (step.said or counts.estimated):
        sizer.count(counts.read, cached=counts.cached, seconds=counts.read_time / _NANO)
    # Probes and renders load the model too, and the server reports no time for them.
    if (waited := round((sent - started) * _NANO)) > _QUICKEST_LOAD:
        load_time, total_time = counts.load_time + waited, counts.total_time + waited
        counts = replace(counts, load_time=load_time, total_time=total_time)
    return _outcome(access, task, prompt, step, request, receiver, counts, outbox)


def _counts(access: ModelAccess, step: Step, receiver: Receiver, sent: float) -> Usage:
    counts = Usage.of(receiver.source.stats or {})
    if counts.read or not (receiver.alarm or receiver.source.stopped):
        return counts
    now, first = access.store.clock(), receiver.first_byte_at
    return Usage(
        read=step.context or access.sizer.estimate,
        written=receiver.new_tokens,
        read_time=round((first - sent) * _NANO),
        write_time=round((now - first) * _NANO),
        total_time=round((now - sent) * _NANO),
        estimated=True,
    )


def _outcome(
    access: ModelAccess,
    task: TextTask,
    prompt: Prompt,
    step: Step,
    request: Outgoing,
    receiver: Receiver,
    counts: Usage,
    outbox: Outbox,
) -> Outcome:
    source, reading, known_window = receiver.source, receiver.reading, access.sizer.tokens
    # After a parser's error or a hang-up there is no closing line.
    reason = "length" if receiver.alarm else "stop"
    stats = source.stats or {"model": task.model, "done": True, "done_reason": reason}
    cut = stats.get("done_reason") == "length"
    ending = Ending.CUT if cut else Ending.ERROR if receiver.parser_error else Ending.STOP
    new_pieces = reading.pieces[len(request.resumption.pieces) :]
    erased = request.unmarked and ledger.hides_a_token(new_pieces, counts.written)
    reply = reading.finish(ending, marker_erased=erased)

    doubt = reading.doubt or (Doubt.FAILED if receiver.parser_error else None)
    if not (doubt or step.said or counts.estimated) and _lost_text(
        access, prompt, request, reading.pieces, counts.written
    ):
        doubt = Doubt.SWALLOWED
    context = counts.read + counts.written
    window = known_window or (USUAL_DEFAULT if request.cap else context)
    shifted = bool(known_window) and not counts.estimated and counts.read <= window < context - 1
    if receiver.alarm:
        end = _ALARMS[receiver.alarm]
    elif shifted and not (reply.content or reply.tool_calls):
        end = End.WINDOW
    elif cut:
        end = End.WINDOW if _met_window(access, request, counts, window) else End.LIMIT
    else:
        end = End.PARSER if receiver.parser_error else End.MODEL
    logprobs = (*step.logprobs, *source.logprobs)
    return Outcome(
        step,
        prompt,
        end,
        replace(
            reply, stats=stats | {"logprobs": list(logprobs)} if task.request.logprobs else stats
        ),
        counts,
        pieces=tuple(reading.pieces),
        raw_text=request.raw_prompt and request.raw_prompt + text_of(new_pieces),
        judged=tuple(Judged(*pair) for pair in reading.verdicts),
        quoted=tuple(reading.withdrawn),
        withdrawn=tuple(c.name for c in reading.withdrawn if c.parsed or reading.stock_takes(c)),
        doubt=doubt,
        trusted=_trusted(reading.pieces, doubt, receiver.released_pieces),
        parser_error=receiver.parser_error,
        thinking_tokens=_thinking_tokens(reply, step.written + counts.written, request, receiver),
        window=window,
        shifted=shifted,
        released=str(outbox.content),
        released_thinking=outbox.thinking.size,
        unreleased=tuple(outbox.only_new(reading.take_deltas())),
        unreleased_logprobs=tuple(outbox.take_logprobs()),
    )


def _met_window(access: ModelAccess, request: Outgoing, counts: Usage, window: int) -> bool:
    at_limit = request.left is not None and counts.written >= request.left
    at_cap = request.cap is not None and counts.written >= request.cap
    full = counts.read + counts.written >= window - _NEARLY_FULL
    return access.info.has_window and (at_cap or full) and not at_limit


def _lost_text(
    access: ModelAccess, prompt: Prompt, request: Outgoing, pieces: list[Piece], written: int
) -> bool:
    info, parser = access.info, request.parser
    if not (parser and parser.swallows and info.has_window):
        return False
    thinks = info.thinking and info.thinks(prompt.think)
    if parser.discards_thinking and not thinks and pieces:
        return False
    template = access.probed.template
    return bool(
        ledger.unaccounted(pieces, written, parser, template, thinks=thinks, stops=request.stops)
    )


def _trusted(pieces: list[Piece], doubt: Doubt | None, released: int) -> tuple[Piece, ...]:
    if doubt is None:
        return ()
    thought = takewhile(lambda piece: isinstance(piece, Thought | ClosedThinking), pieces)
    return max(tuple(pieces[:released]), () if doubt is Doubt.DRAFT else tuple(thought), key=len)


def _thinking_tokens(reply: Reply, written: int, request: Outgoing, receiver: Receiver) -> int:
    if not (reply.content or reply.tool_calls):
        return written if reply.thinking else 0
    if request.streams:
        return min(receiver.watch.thinking_tokens, written)
    return written * len(reply.thinking) // max(len(reply.thinking) + len(reply.content), 1)
