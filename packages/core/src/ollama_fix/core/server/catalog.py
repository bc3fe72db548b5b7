"""Ask one server about its models, and remember the answers for a few seconds at a time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from cachetools import LRUCache, TTLCache

from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.model import ModelInfo, read_version, shape_of
from ollama_fix.core.server.orders import Conversation, ask, call
from ollama_fix.core.types.errors import ServerError
from ollama_fix.core.types.jsonio import Json

IDLE_SECONDS = 300
"""Ollama's default `keep_alive`. After this long without a request, anything may have changed."""
_TRUSTED_SECONDS = 4
_LESSON_SECONDS = 3600  # learning one again can cost the server its prompt cache
_MODELS_REMEMBERED = 256


def full_name(model: str) -> str:
    name = model.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


@dataclass(frozen=True)
class Variant:
    model: str
    runner: str = ""

    @property
    def fields(self) -> Json:
        return {"model": self.model} | ({"runner": self.runner} if self.runner else {})

    def is_listed_as(self, row: Json) -> bool:
        """Whether this row of `/api/ps` or `/api/tags` has its name."""
        return full_name(row.get("name") or row.get("model") or "") == full_name(self.model)


@dataclass(frozen=True)
class Loaded:
    """What `/api/ps` says about a model."""

    running: bool = False
    window: int = 0
    """0 if it does not say."""
    expires_at: str = ""


@dataclass(frozen=True)
class _Entry:
    info: ModelInfo
    modified_at: str | None
    confirmed_at: float


class Catalog:
    """Safe to share between threads."""

    def __init__(self, host: str, clock: Callable[[], float]) -> None:
        self.host, self._clock = host, clock
        self.clear()

    def cached(self, variant: Variant) -> ModelInfo | None:
        entry = self._entry(variant)
        return self._taught(variant, entry.info) if entry else None

    def describe(self, variant: Variant) -> Conversation[ModelInfo]:
        entry, now = self._entry(variant), self._clock()
        if entry and now - entry.confirmed_at <= _TRUSTED_SECONDS:
            return self._taught(variant, entry.info)
        if entry and (yield from _is_unchanged(variant, entry)):
            entry = replace(entry, confirmed_at=now)
        else:
            version = yield from _inquire("/api/version")
            show = yield from _inquire("/api/show", variant.fields)
            info = ModelInfo.read(variant.model, read_version(version), show)
            if urlsplit(self.host).hostname == "ollama.com":
                info = replace(info, cloud=True)
            if version is None or show is None:  # the next request asks again
                return self._taught(variant, entry.info if entry and show is None else info)
            entry = _Entry(info, show.get("modified_at") if version else None, now)
        with self._lock:
            self._entries[variant] = entry
        return self._taught(variant, entry.info)

    def learn(self, variant: Variant, info: ModelInfo, **facts: Any) -> ModelInfo:
        """Remember what the server refused, for a while and unless it or the model changes."""
        if entry := self._entry(variant):
            with self._lock:
                key = variant, entry.info
                self._lessons[key] = self._lessons.get(key, {}) | facts
        return replace(info, **facts)

    def clear(self) -> None:
        self._lock = threading.Lock()  # after a fork, the old one may be held for ever
        self._entries: TTLCache[Variant, _Entry] = TTLCache(
            _MODELS_REMEMBERED, IDLE_SECONDS, self._clock
        )
        self._lessons: TTLCache[tuple[Variant, ModelInfo], Json] = TTLCache(
            _MODELS_REMEMBERED, _LESSON_SECONDS, self._clock
        )
        self._weights: LRUCache[str, str] = LRUCache(_MODELS_REMEMBERED)  # by digest

    def forget(self, variant: Variant) -> None:
        with self._lock:
            self._entries.pop(variant, None)

    def loaded(
        self, variant: Variant, info: ModelInfo, label: str = ""
    ) -> Conversation[Loaded | None]:
        """None if the host hides it. Before 0.32.4 this can crash a server that is loading."""
        answer = yield from _inquire("/api/ps", label=label)
        if answer is None:
            return Loaded(running=True)
        if "models" not in answer:
            return None
        running = answer["models"] or []
        if variant.runner:
            running = [m for m in running if m.get("runner") in (None, variant.runner.lower())]
        found = [m for m in running if variant.is_listed_as(m)]
        for other in running if info.weights and not found else ():
            # Names that share their weights share one runner, listed under the first of them.
            alike = shape_of(other.get("details") or {}) == info.shape
            if alike and (yield from self._weights_of(other)) == info.weights:
                found.append(other)
        if not found:
            return Loaded()
        return Loaded(True, found[0].get("context_length") or 0, found[0].get("expires_at") or "")

    def _entry(self, variant: Variant) -> _Entry | None:
        with self._lock:
            return self._entries.get(variant)

    def _taught(self, variant: Variant, info: ModelInfo) -> ModelInfo:
        with self._lock:
            facts = self._lessons.get((variant, info)) if self._lessons else None
        return replace(info, **facts) if facts else info

    def _weights_of(self, running: Json) -> Conversation[str]:
        name, digest = running.get("name", ""), running.get("digest", "")
        with self._lock:
            weights = self._weights.get(digest)
        if not weights:
            weights = ModelInfo.read(
                name, (), (yield from ask("/api/show", {"model": name}))
            ).weights
            with self._lock:
                self._weights[digest] = weights
        return weights


def _is_unchanged(variant: Variant, entry: _Entry) -> Conversation[bool]:
    """The list of models shows an `ollama create`, and costs far less than a model's details."""
    listed = (yield from ask("/api/tags")) if entry.modified_at else None
    rows = (listed or {}).get("models") or ()
    return any(variant.is_listed_as(m) and m.get("modified_at") == entry.modified_at for m in rows)


def _inquire(path: str, body: Json | None = None, label: str = "") -> Conversation[Json | None]:
    """Empty if a gateway hides the route, which lasts. None after a failure, which may not."""
    for _ in range(2):
        try:
            return (yield from call(path, body, label))
        except RefusalError as refusal:
            if refusal.status in (403, 404, 405, 501) and not refusal.is_missing_model:
                return {}
            if refusal.status < 500:
                break
        except ServerError:  # some other page answers in its place
            break
    return None
