"""Embed texts without letting the server cut any.

Input that fits gets exactly the server's vector. For longer input the window grows to the model's
maximum, and what is longer still is embedded in parts, which are averaged by their length.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

from ollama_fix.core.operations.access import CURABLE, ModelAccess
from ollama_fix.core.prompt.task import Task
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.orders import Conversation, call
from ollama_fix.core.types.errors import InvalidRequestError, PromptTooLargeError
from ollama_fix.core.types.events import Embeddings
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding, Kind, Report
from ollama_fix.core.types.requests import EmbedRequest
from ollama_fix.core.window.choice import power_of_two
from ollama_fix.core.window.estimate import size_of_text

Item = str | Mapping[str, Any]
Vector = list[float]
Parts = list[tuple[int, Vector]]
"""Of one item: each part's length in characters, and its vector."""

_USUAL_BATCH = 2048  # from 0.30, an input must fit in one batch as well as in the window
_SUMMED = ("prompt_eval_count", "total_duration", "load_duration")
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?。]\s*|\n", r"\s+")]


def embed(access: ModelAccess, task: Task, request: EmbedRequest) -> Conversation[Embeddings]:
    items, findings = _read_input(request.input), []
    batches = _Batches(access, task, request)
    yield from batches.choose_window(items)
    vectors = yield from batches.embed(items)
    while vectors is None and batches.grow(items):
        vectors = yield from batches.embed(items)
    if vectors is None and request.truncate is False:
        raise PromptTooLargeError(
            f"An input exceeds the context length of {task.model!r}, and `truncate` is false. "
            "Shorten it, or leave `truncate` out to have it embedded in parts."
        )
    if vectors is None:
        each = yield from batches.embed_refused(items)
        vectors = [_average(parts) if parts[1:] else parts[0][1] for parts in each]
        if split := [position for position, parts in enumerate(each) if parts[1:]]:
            message = (
                f"Embedded {len(split)} long inputs in parts, and averaged each one's vectors."
            )
            findings.append(Finding(Kind.INPUT_SPLIT, message, {"positions": split}))
    report = Report((*access.tries.findings, *findings), batches.window or None)
    report.log()
    return Embeddings(vectors, report, batches.stats)


def _read_input(given: object) -> list[Item]:
    """The fields of an item are for the server to judge."""
    items = [given] * (given != "") if isinstance(given, str | Mapping) else given
    if not (isinstance(items, list | tuple) and all(isinstance(i, str | Mapping) for i in items)):
        raise InvalidRequestError(
            "`input` must be a text, an item with `text`, `image` or `audio`, or a list of "
            "those, and not tokens."
        )
    return list(items)


class _Batches:
    def __init__(self, access: ModelAccess, task: Task, request: EmbedRequest) -> None:
        self._access, self._task, self._request = access, task, request
        self._most = access.sizer.ceiling.tokens or 0
        self._may_grow = access.info.has_window and "num_ctx" not in task.options
        self.window = 0
        """The grown window and batch, or 0 for the server's own."""
        self.stats: Json = {}

    def choose_window(self, items: list[Item]) -> Conversation[None]:
        """A grown window is kept while it is loaded, and is not loaded again for short texts."""
        sizer = self._access.sizer
        if self._may_grow and (grown := sizer.memory.window.batch):
            if 2 * max(map(_weight, items), default=0) < grown:
                yield from sizer.look()
            self.window = min(sizer.memory.window.batch, self._most)

    def grow(self, items: list[Item]) -> bool:
        """A large batch takes much memory, so the window grows only as far as is needed."""
        usual = min(self._access.info.modelfile_window or _USUAL_BATCH, _USUAL_BATCH)
        if not self._may_grow or (self.window or usual) >= self._most:
            return False
        self.window = min(power_of_two(max(*map(_weight, items), 2 * self.window)), self._most)
        return True

    def embed(self, items: list[Item]) -> Conversation[list[Vector] | None]:
        """None if one of them is too long."""
        access = self._access
        while True:
            try:
                vectors = yield from self._send(items)
            except CURABLE as failure:
                cause = failure.cause if isinstance(failure, RefusalError) else None
                if cause is Cause.OVERFLOW:
                    return None
                if isinstance(failure, RefusalError) and cause is Cause.MEMORY:
                    self._step_down(failure, items)
                else:
                    access.tries.attempts += 1
                    yield from access.cure(failure)
            else:
                access.sizer.memory.keep_batch(self.window)
                return vectors

    def embed_refused(self, items: list[Item]) -> Conversation[list[Parts]]:
        """One of them is too long. The server does not say which, so sort them by weight."""
        if not items[1:]:
            pieces = [part for half in self._halves(items[0]) for part in self._pieces(half)]
            return [[part for parts in (yield from self._in_parts(pieces)) for part in parts]]
        if self._look_too_long(items):
            return (yield from self._one_by_one(items))
        weights = list(map(_weight, items))
        order = sorted(range(len(items)), key=weights.__getitem__)
        line = min((min(weights) + max(weights)) / 2, self._most or math.inf)
        light = sum(weight <= line for weight in weights)
        cut = light if light < len(items) else len(items) // 2
        lighter, heavier = ([items[i] for i in group] for group in (order[:cut], order[cut:]))
        found = yield from self._in_parts(lighter)
        # If the lighter ones fit, the fault is among the rest, and need not be shown again.
        rest = self._in_parts if any(parts[1:] for parts in found) else self.embed_refused
        found += yield from rest(heavier)
        return [parts for _, parts in sorted(zip(order, found, strict=True))]

    def _in_parts(self, items: list[Item]) -> Conversation[list[Parts]]:
        if items[1:] and self._look_too_long(items):
            return (yield from self._one_by_one(items))
        # A word is at least a token.
        wordy = any(len(_text(item).split(None, self._most)) > self._most > 0 for item in items)
        if wordy or (vectors := (yield from self.embed(items))) is None:
            return (yield from self.embed_refused(items))
        return [[(len(_text(item)), vector)] for item, vector in zip(items, vectors, strict=True)]

    def _one_by_one(self, items: list[Item]) -> Conversation[list[Parts]]:
        found = []
        for item in items:
            found += yield from self._in_parts([item])
        return found

    def _look_too_long(self, items: list[Item]) -> bool:
        return min(map(_weight, items)) > self._most > 0

    def _pieces(self, item: Item) -> list[Item]:
        if not (self._look_too_long([item]) and _text(item)[1:]):
            return [item]
        return [piece for half in self._halves(item) for piece in self._pieces(half)]

    def _halves(self, item: Item) -> tuple[Item, Item]:
        """An image or a recording stays with the start of its text."""
        if len(text := _text(item)) < 2:
            raise self._access.sizer.overflow_error()
        first, second = _split(text)
        return first if isinstance(item, str) else {**item, "text": first}, second

    def _step_down(self, refusal: RefusalError, items: list[Item]) -> None:
        if not self.window:
            ceiling, longest = self._access.sizer.ceiling, max(map(_weight, items), default=0)
            raise ceiling.out_of_memory(longest, ceiling.num_ctx, refusal.summary) from None
        self.window = self.window // 2 if self.window > 2 * _USUAL_BATCH else 0
        self._most, self._may_grow = self.window or min(self._most, _USUAL_BATCH), False

    def _send(self, items: list[Item]) -> Conversation[list[Vector]]:
        task, request = self._task, self._request
        grown = {"num_ctx": self.window, "num_batch": self.window} if self.window else {}
        fields = task.extra | self._access.variant.fields
        fields |= {"options": grown | task.options, "keep_alive": task.keep_alive}
        if request.normalize:
            fields |= {
                "input": items,
                "truncate": bool(request.truncate),
                "dimensions": request.dimensions,
            }
        body = {name: value for name, value in fields.items() if value is not None}
        if not request.normalize:  # only the older route keeps the model's own scale
            vectors = []
            for item in items:
                answer = yield from call("/api/embeddings", body | {"prompt": item})
                vectors.append(answer["embedding"])
            return vectors
        answer = yield from call("/api/embed", body)
        vectors = answer.pop("embeddings", None) or []
        self.stats = answer | {n: self.stats.get(n, 0) + answer[n] for n in _SUMMED if n in answer}
        return vectors


def _text(item: Item) -> str:
    return item if isinstance(item, str) else str(item.get("text") or "")


def _weight(item: Item) -> int:
    return size_of_text(_text(item).encode(errors="replace")).tokens(1)


def _split(text: str) -> tuple[str, str]:
    """Split at the strongest break in the middle third."""
    third, middle = len(text) // 3, len(text) // 2
    for pattern in _BREAKS:
        ends = [found.end() for found in pattern.finditer(text, third, 2 * third)]
        if ends:
            middle = min(ends, key=lambda end: abs(end - middle))
            break
    return text[:middle], text[middle:]


def _average(parts: Parts) -> Vector:
    """The weighted mean, as long as the parts are on average: 1 for normalized vectors."""
    weights = [weight for weight, _ in parts]
    columns = zip(*(vector for _, vector in parts), strict=True)
    mean = [math.sumprod(column, weights) for column in columns]
    length = sum(weight * math.hypot(*vector) for weight, vector in parts) / sum(weights)
    scale = length / (math.hypot(*mean) or 1)
    return [value * scale for value in mean]
