"""Spare a model that only talks the second request that raw generation needs.

Older servers read the whole vocabulary for each request, which delays the first word. So after a
run of plain prose, a stream goes through the generic parser as it would without us. Its result
stands only if every token came through as text. Otherwise the reply goes on raw from there.
"""

from collections.abc import Sequence
from itertools import takewhile

from ollama_fix.core.operations.course import Course, Delivery
from ollama_fix.core.operations.exchange import Exchange
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply import ledger
from ollama_fix.core.reply.pieces import ParsedCall, Piece, text_of
from ollama_fix.core.server import parsers
from ollama_fix.core.types.jsonio import Json

# A wrong guess generates a call twice, which costs about three times what a right one saves.
_LEAST_RUN = 3
# A request's own delay has to be felt, and to count beside the time that a call takes to write.
_LEAST_DELAY_NANOSECONDS, _LEAST_DELAY_TOKENS = 50_000_000, 10


def applies(exchange: Exchange, task: TextTask, course: Course, delivery: Delivery) -> bool:
    """Only a first attempt in a stream shows each token, and only a marker shows a call's start."""
    info = exchange.info
    return (
        info.rereads_vocabulary
        and info.parser is parsers.GENERIC
        and bool(task.toolbox and _marker(exchange))
        and not (delivery.whole or course.reason or task.must_call or task.request.logprobs)
    )


def is_promising(exchange: Exchange, task: TextTask) -> bool:
    return exchange.probed.prose_runs[_follows_result(task)] >= _LEAST_RUN


def learn(exchange: Exchange, task: TextTask, pieces: Sequence[Piece], stats: Json) -> None:
    """Count a reply for which the shortcut was, or would have been, worth taking."""
    written = stats.get("eval_count", 0)
    token_time = stats.get("eval_duration", 0) / max(written, 1)
    least_delay = max(_LEAST_DELAY_NANOSECONDS, _LEAST_DELAY_TOKENS * token_time)
    paid = (
        stats.get("load_duration", 0) >= least_delay
        and ledger.is_all_text(pieces, written, cut=False)
        and _marker(exchange)[0] not in text_of(pieces)  # the parser would hold it back
    )
    runs, key = exchange.probed.prose_runs, _follows_result(task)
    runs[key] = runs[key] + 1 if paid else 0


def surely_written(exchange: Exchange, pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """With the marker of the first call, so that the model does not choose anew whether to call."""
    text = tuple(takewhile(lambda piece: not isinstance(piece, ParsedCall), pieces))
    return text if len(text) == len(pieces) else (*text, _marker(exchange))


def _marker(exchange: Exchange) -> str:
    return exchange.probed.template.form.marker.removesuffix("[")


def _follows_result(task: TextTask) -> bool:
    """Many agents answer a question with a call, and a result with prose."""
    return bool(task.messages[-1]["role"] == "tool")
