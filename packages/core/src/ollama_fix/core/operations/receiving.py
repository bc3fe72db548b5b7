"""Read the lines of one generation, and release what is safe as it comes."""

from collections.abc import Callable

from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.reply.pieces import ParsedCall
from ollama_fix.core.reply.reading import Reading
from ollama_fix.core.reply.source import Lines, Source, ended_early
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.steps import READ, Conversation, Send, read_all
from ollama_fix.core.types.events import TextDelta
from ollama_fix.core.window.store import Ticket


def text_gate(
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


class Receiver:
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
