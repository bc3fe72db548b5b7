"""Embed texts without letting the server cut any.

Input that fits gets exactly the server's vector. For longer input the window grows to the model's
maximum, and what is longer still is embedded in parts, which are averaged by their length.
"""

import math
import operator
import re
from dataclasses import dataclass, field

from ollama_fix.core.operations.exchange import CURABLE, Exchange
from ollama_fix.core.prompt.task import Task
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.steps import Conversation, call
from ollama_fix.core.types.errors import InvalidRequestError, PromptTooLargeError
from ollama_fix.core.types.events import Embeddings
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding, Kind, Report
from ollama_fix.core.types.requests import EmbedRequest
from ollama_fix.core.window.choice import power_of_two
from ollama_fix.core.window.estimate import size_of_text

Vector = list[float]

_USUAL_BATCH = 2048  # from 0.30, an input must fit in one batch as well as in the window
_SPECIAL_TOKENS = 4
_SUMMED = ("prompt_eval_count", "total_duration", "load_duration")
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?。]\s*|\n", r"\s+")]


def embed(exchange: Exchange, task: Task, request: EmbedRequest) -> Conversation[Embeddings]:
    texts = (
        [request.input] * bool(request.input) if isinstance(request.input, str) else request.input
    )
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise InvalidRequestError("`input` must be a text or a list of texts, and not tokens.")
    batch, findings = _Batches(exchange, task, request), []
    vectors = yield from batch.embed(list(texts))
    while vectors is None and batch.grow(max(texts, key=len)):
        vectors = yield from batch.embed(list(texts))
    if vectors is None and request.truncate is False:
        raise PromptTooLargeError(
            f"An input exceeds the context length of {task.model!r}, and `truncate` is false. "
            "Shorten it, or leave `truncate` out to have it embedded in parts."
        )
    if vectors is None:
        # A byte is at least a token, so these need no check of their own.
        short = [
            text for text in texts if len(text.encode()) + _SPECIAL_TOKENS <= batch.surely_fits
        ]
        known = (
            dict(zip(short, (yield from batch.embed(short)) or (), strict=False)) if short else {}
        )
        vectors, split = [], []
        for position, text in enumerate(texts):
            parts = [(1, known[text])] if text in known else (yield from batch.embed_in_parts(text))
            vectors.append(_average(parts) if parts[1:] else parts[0][1])
            split += [position] if parts[1:] else []
        message = f"Embedded {len(split)} long inputs in parts, and averaged each one's vectors."
        findings.append(Finding(Kind.INPUT_SPLIT, message, {"positions": split}))
    report = Report((*exchange.budget.findings, *findings), batch.window or None)
    report.log()
    return Embeddings(vectors, report, batch.stats)


@dataclass
class _Batches:
    exchange: Exchange
    task: Task
    request: EmbedRequest
    stats: Json = field(default_factory=dict)
    may_grow: bool = True

    def __post_init__(self) -> None:
        info, self._memory = self.exchange.info, self.exchange.sizer.memory
        self._most = self.exchange.sizer.ceiling.tokens or 0
        self.may_grow = info.has_window and "num_ctx" not in self.task.options
        self.window = min(self._memory.embedding_window, self._most) if self.may_grow else 0

    @property
    def surely_fits(self) -> int:
        own = self.task.options.get("num_ctx") or self.exchange.info.modelfile_window
        return min(
            filter(None, (self.window or min(own or _USUAL_BATCH, _USUAL_BATCH), self._most))
        )

    def grow(self, longest: str) -> bool:
        """A large batch takes much memory, so the window grows only as far as is needed."""
        if not self.may_grow or self.surely_fits >= self._most:
            return False
        need = max(size_of_text(longest.encode()).tokens(1), 2 * self.window)
        self.window = min(power_of_two(need), self._most)
        return True

    def embed(self, texts: list[str]) -> Conversation[list[Vector] | None]:
        """None if one of them is too long."""
        while True:
            try:
                vectors = yield from self._send(texts)
            except CURABLE as failure:
                cause = failure.cause if isinstance(failure, RefusalError) else None
                if cause is Cause.OVERFLOW:
                    return None
                if cause is Cause.MEMORY and self.window:
                    self._most = self.window = (
                        self.window // 2 if self.window > 2 * _USUAL_BATCH else 0
                    )
                    self.may_grow = False
                    continue
                self.exchange.budget.attempts += 1
                yield from self.exchange.cure(failure)
            else:
                self._memory.embedding_window = self.window
                return vectors

    def embed_in_parts(self, text: str) -> Conversation[list[tuple[int, Vector]]]:
        """Each part's length in characters, and its vector."""
        far_too_long = len(text.split(None, 2 * self._most)) > 2 * self._most > 0
        if not far_too_long and (vectors := (yield from self.embed([text]))):
            return [(len(text), vectors[0])]
        if len(text) < 2:
            raise self.exchange.sizer.overflow_error()
        first, second = _halves(text)
        return (yield from self.embed_in_parts(first)) + (yield from self.embed_in_parts(second))

    def _send(self, texts: list[str]) -> Conversation[list[Vector]]:
        task, request = self.task, self.request
        grown = {"num_ctx": self.window, "num_batch": self.window} if self.window else {}
        fields: Json = {
            "model": task.model,
            "options": grown | task.options,
            "keep_alive": task.keep_alive,
        }
        if request.normalize:
            fields |= {
                "input": texts,
                "truncate": bool(request.truncate),
                "dimensions": request.dimensions,
            }
        body = {name: value for name, value in fields.items() if value is not None}
        if not request.normalize:  # only the older route keeps the model's own scale
            vectors = []
            for text in texts:
                vectors.append(
                    (yield from call("/api/embeddings", body | {"prompt": text}))["embedding"]
                )
            return vectors
        answer = yield from call("/api/embed", body)
        vectors = answer.pop("embeddings", None) or []
        self.stats = answer | {n: self.stats.get(n, 0) + answer[n] for n in _SUMMED if n in answer}
        return vectors


def _halves(text: str) -> tuple[str, str]:
    """Split at the strongest break in the middle third."""
    third, middle = len(text) // 3, len(text) // 2
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text, third, 2 * third)]
        if ends:
            middle = min(ends, key=lambda end: abs(end - middle))
            break
    return text[:middle], text[middle:]


def _average(parts: list[tuple[int, Vector]]) -> Vector:
    """The weighted mean, as long as the parts are on average: 1 for normalized vectors."""
    weights = [weight for weight, _ in parts]
    columns = zip(*(vector for _, vector in parts), strict=True)
    mean = [sum(map(operator.mul, column, weights)) for column in columns]
    length = sum(weight * math.hypot(*vector) for weight, vector in parts) / sum(weights)
    scale = length / (math.hypot(*mean) or 1)
    return [value * scale for value in mean]
