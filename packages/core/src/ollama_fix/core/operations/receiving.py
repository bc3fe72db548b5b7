"""Read the lines of one generation, and release what is safe as it comes."""

from collections.abc import Callable
from functools import partial

from ollama_fix.core.operations import hangs, stalls
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.outgoing import Outgoing
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import ParsedCall, Piece, closing_of
from ollama_fix.core.reply.readers import bypassed_parser, start_reading
from ollama_fix.core.reply.runaway import runs_away
from ollama_fix.core.reply.source import Lines, Source, ended_early
from ollama_fix.core.reply.watch import Alarm, ThinkingWatch
from ollama_fix.core.server import parsers
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.orders import READ, Streaming, read_all
from ollama_fix.core.types.errors import StreamEndedError
from ollama_fix.core.types.events import Event, TextDelta


class Receiver:
    def __init__(
        self,
        access: ModelAccess,
        task: TextTask,
        prompt: Prompt,
        step: Step,
        request: Outgoing,
        outbox: Outbox,
        *,
        whole: bool,
    ) -> None:
        self._access, self._task, self._prompt = access, task, prompt
        self._request, self._outbox, self._held = request, outbox, step.held
        info, template, strict = access.info, access.probed.template, access.settings.strict
        like_stock = request.raw_prompt and not (
            prompt.forced or (step.uncovers_loss and not strict)
        )
        self.reading = start_reading(
            task,
            info,
            template,
            prompt,
            parser=request.parser,
            bypassed=bypassed_parser(info, template) if like_stock else None,
            strict=strict,
            whole=whole,
            erases_marker=request.unmarked,
        )
        generic = request.parser is parsers.GENERIC
        self.source = Source(
            thought=request.resumption.thought_echo(),
            said=request.resumption.text_echo(),
            stops=request.own_stops,
            flushes_calls=not generic,
            repeats_first_token=generic and template.form.marker in ("", "["),
        )
        budget = task.thinking_budget(info, access.settings)
        answer_loops = partial(runs_away, task, self.reading.answer)
        self.watch = ThinkingWatch(budget, request.thinking_room, answer_loops)
        for piece in request.resumption.pieces:
            self.reading.take(piece)
            self.watch.take(piece, self.reading.inline_thinking)
        self._tokens_said = self.watch.tokens
        self._lets_text_flow = self._text_gate()
        outbox.begin_attempt(self.source.logprobs)
        self.released_pieces = 0
        """How many pieces had been read when text was last released."""
        self.first_byte_at, self._has_begun = 0.0, False
        self.alarm: Alarm | None = None
        """Why we hung up, if we did."""
        self.parser_error: RefusalError | None = None

    @property
    def new_tokens(self) -> int:
        """By their chunks, for when the server's count does not come."""
        return self.watch.tokens - self._tokens_said

    def receive(self) -> Streaming[Event, None]:
        access, request = self._access, self._request
        try:
            yield from self._read_lines()
            self._stop_reading()
        except GeneratorExit:
            self._stop_reading()
            raise
        except (RefusalError, StreamEndedError) as failure:
            refusal = failure if isinstance(failure, RefusalError) else None
            if self.watch.repeats_one_token(self.new_tokens) and self._may_hang_up():
                self.alarm = Alarm.LOOP
            elif refusal and _is_parsers_fault(refusal, request.parser, self._prompt):
                self.parser_error = refusal
                if access.info.hangs_after_parser_error:
                    yield from hangs.unload(access, self._task)
            else:
                if refusal and request.raw_prompt and _hides_the_route(refusal):
                    refusal.cause = Cause.NO_RAW
                raise
        access.sizer.ticket.finish()

    def _read_lines(self) -> Streaming[Event, None]:
        status = yield from stalls.send(self._access, self._task, self._request.send)
        if status != 200:
            raise RefusalError.read(status, (yield from read_all()))
        self.first_byte_at, self._has_begun = self._access.store.clock(), True
        source, reading, watch, lines = self.source, self.reading, self.watch, Lines()
        ticket = self._access.sizer.ticket
        while not source.stopped:
            data = yield READ
            for line in lines.feed(data):
                for piece in source.feed(line, last=not data) if source.stats is None else ():
                    reading.take(piece)
                    self.alarm = watch.take(piece, reading.inline_thinking)
                    for event in self._release(piece) if reading.deltas else ():
                        ticket.wait_for_caller()
                        yield event
                        ticket.go_on()
                if self.alarm and self._may_hang_up():
                    return
                self.alarm = None
            if not data:
                break
        if source.stats is None:
            raise ended_early(reading.pieces)

    def _stop_reading(self) -> None:
        """That is a hang-up, if the server has begun and has not finished."""
        if self._has_begun and (self.source.stats is None or self.source.stopped):
            self._access.sizer.ticket.has_hung_up = True
            self._access.sizer.memory.slots.note_hang_up()

    def _may_hang_up(self) -> bool:
        """Only where the thinking can then be closed, or has been already."""
        if self.source.stats is not None or self._prompt.hides_thinking:
            return False
        was_closed = closing_of(self._request.resumption.pieces) is not None
        return self._access.settings.ask_again and (was_closed or not self.reading.has_answer)

    def _release(self, piece: Piece) -> list[Event]:
        reading, outbox = self.reading, self._outbox
        if self._held or reading.is_troubled:
            return []
        with_text = self._lets_text_flow is None or self._lets_text_flow()
        if events := outbox.release(outbox.only_new(reading.take_deltas(with_text=with_text))):
            # A call may still be doubted, so what is trusted ends before it.
            self.released_pieces = len(reading.pieces) - isinstance(piece, ParsedCall)
        return events

    def _text_gate(self) -> Callable[[], bool] | None:
        """Says whether text may flow, where a later attempt is likely to replace it."""
        task, prompt, info = self._task, self._prompt, self._access.info
        if task.must_call or (task.format and not prompt.format):
            return lambda: False
        unsure = info.may_skip_format(prompt.think) or not info.constrains_output
        return self._is_json if task.format and unsure else None

    def _is_json(self) -> bool:
        """A server that has skipped `format` shows it in the answer's first character."""
        texts = (d.text.lstrip() for d in self.reading.deltas if isinstance(d, TextDelta))
        return bool(self._outbox.content.size) or next(filter(None, texts), "").startswith(
            ("{", "[")
        )


def _hides_the_route(refusal: RefusalError) -> bool:
    return refusal.status in (403, 404, 405, 501) and not refusal.is_missing_model


def _is_parsers_fault(refusal: RefusalError, parser: parsers.Parser | None, prompt: Prompt) -> bool:
    if parser is None:
        return False
    # llama-server aborts when its call grammar meets a token that it cannot take.
    aborted = parser.constrains and "encountered while running" in refusal.message
    unlisted = parser.always_on and not prompt.format and refusal.may_be_a_parsers
    return refusal.cause is Cause.PARSER or aborted or unlisted
