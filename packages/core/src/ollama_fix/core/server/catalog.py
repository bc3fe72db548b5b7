"""Ask one server about its models, and remember the answers."""

import threading
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from cachetools import LRUCache, TTLCache

from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.model import ModelInfo, read_version, shape_of
from ollama_fix.core.server.steps import Conversation, ask, call
from ollama_fix.core.types.errors import ServerError
from ollama_fix.core.types.jsonio import Json

IDLE_SECONDS = 300
"""Ollama's default `keep_alive`. After this long without a request, anything may have changed."""
_MODELS_REMEMBERED = 256


def full_name(model: str) -> str:
    name = model.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


@dataclass(frozen=True)
class Loaded:
    """What `/api/ps` says about a model."""

    running: bool = False
    window: int = 0


@dataclass
class Entry:
    info: ModelInfo
    checked: bool = False
    """What is loaded has been looked at since `info` was read."""


class Catalog:
    def __init__(self, host: str) -> None:
        self.host = host
        self._lock = threading.Lock()
        self._entries: TTLCache[str, Entry] = TTLCache(_MODELS_REMEMBERED, IDLE_SECONDS)
        self._refusals: LRUCache[str, tuple[ModelInfo, Json]] = LRUCache(_MODELS_REMEMBERED)
        self._weights: LRUCache[str, str] = LRUCache(_MODELS_REMEMBERED)  # by digest

    def cached(self, model: str) -> Entry | None:
        with self._lock:
            if entry := self._entries.get(model):
                self._entries[model] = entry  # it expires only when idle
            return entry

    def describe(self, model: str) -> Conversation[Entry]:
        if entry := self.cached(model):
            return entry
        version, show, lasting = read_version((yield from ask("/api/version"))), None, True
        try:
            show = yield from call("/api/show", {"model": model})
        except RefusalError as refusal:
            # A gateway goes on hiding the route. A missing model or a sick server may not last.
            lasting = refusal.status in (403, 404, 405) and not refusal.is_missing_model
        except ServerError:
            pass
        info = ModelInfo.read(model, version, show)
        if urlsplit(self.host).hostname == "ollama.com":
            info = replace(info, cloud=True)
        with self._lock:
            refused_by, facts = self._refusals.get(model, (info, {}))
            facts = facts if refused_by == info else {}
            self._refusals[model] = info, facts
            entry = Entry(replace(info, **facts))
            if lasting:
                self._entries[model] = entry
        return entry

    def learn(self, model: str, entry: Entry, **facts: Any) -> None:
        """Remember what the server refused, for as long as neither it nor the model changes."""
        entry.info = replace(entry.info, **facts)
        with self._lock:
            if model in self._refusals:
                self._refusals[model][1].update(facts)

    def forget(self, model: str) -> None:
        with self._lock:
            self._entries.pop(model, None)

    def loaded(self, model: str, info: ModelInfo, label: str = "") -> Conversation[Loaded | None]:
        """None if the host hides it. Before 0.32.4 this can crash a server that is loading."""
        answer = yield from ask("/api/ps", conversation=label)
        if answer is None or "models" not in answer:
            return None
        running, name = answer["models"] or [], full_name(model)
        found = [m for m in running if full_name(m.get("name") or m.get("model", "")) == name]
        for other in running if info.weights and not found else ():
            # Names that share their weights share one runner, listed under the first of them.
            alike = shape_of(other.get("details") or {}) == info.shape
            if alike and (yield from self._weights_of(other)) == info.weights:
                found.append(other)
        return Loaded(True, found[0].get("context_length") or 0) if found else Loaded()

    def _weights_of(self, running: Json) -> Conversation[str]:
        name, digest = running.get("name", ""), running.get("digest", "")
        with self._lock:
            weights = self._weights.get(digest)
        if weights is None:
            weights = ModelInfo.read(
                name, (), (yield from ask("/api/show", {"model": name}))
            ).weights
            with self._lock:
                self._weights[digest] = weights
        return weights
