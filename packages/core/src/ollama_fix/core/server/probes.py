"""Ask a server about a model, and remember the answers. A warm request costs one `/api/ps`."""

import time
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ollama_fix.core.jsonio import Json
from ollama_fix.core.server.backend import Backend, read_version, shape_of
from ollama_fix.core.server.hosts import without_credentials
from ollama_fix.core.server.wire import Sleep, Talk, ask

_FRESH_SECONDS = 60
_UNLOAD_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_MODELS_REMEMBERED = 256


def full_name(model: str) -> str:
    name = model.lower().removeprefix("registry.ollama.ai/").removeprefix("library/")
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


@dataclass(frozen=True)
class Loaded:
    """What `/api/ps` says about a model."""

    visible: bool = False
    running: bool = False
    window: int = 0


@dataclass
class _Entry:
    backend: Backend
    read_at: float
    digest: str | None = None


class Server:
    """Threads and tasks share one instance without a lock: an entry is only ever a cache."""

    def __init__(self, host: str) -> None:
        self.host = without_credentials(host)
        self._entries: dict[str, _Entry] = {}
        self._weights: dict[str, str] = {}  # by digest

    def cached(self, model: str) -> Backend | None:
        entry = self._entries.get(model)
        return entry.backend if entry else None

    def survey(self, model: str) -> Talk[tuple[Backend, Loaded]]:
        """The model's details are read again if it is old news, unloaded or replaced."""
        entry = self._entries.get(model)
        fresh = entry is not None and time.monotonic() - entry.read_at < _FRESH_SECONDS
        if entry and fresh and entry.backend.cloud:
            return entry.backend, Loaded()
        running = yield from self._running()
        if entry and fresh:
            loaded = yield from self._find(model, entry.backend, running)
            digest = next((m.get("digest") for m in self._named(model, running)), entry.digest)
            entry.digest = entry.digest or digest
            if digest == entry.digest and (loaded.running or not loaded.visible):
                return entry.backend, loaded
        backend = yield from self.describe(model)
        return backend, (yield from self._find(model, backend, running))

    def describe(self, model: str) -> Talk[Backend]:
        version = read_version((yield from ask("/api/version")))
        backend = Backend.read(model, version, (yield from ask("/api/show", {"model": model})))
        if urlsplit(self.host).hostname == "ollama.com":
            backend = replace(backend, cloud=True)
        if earlier := self.cached(model):
            backend = backend.keeping_refusals_of(earlier)
        if len(self._entries) + len(self._weights) > _MODELS_REMEMBERED:
            self._entries, self._weights = {}, {}
        self._entries[model] = _Entry(backend, time.monotonic())
        return backend

    def learn(self, model: str, backend: Backend, **facts: Any) -> Backend:
        """Remember what the server refused."""
        backend = replace(backend, **facts)
        self._entries[model] = _Entry(backend, time.monotonic())
        return backend

    def doubt(self, model: str) -> None:
        if entry := self._entries.get(model):
            entry.read_at = -_FRESH_SECONDS

    def loaded(self, model: str, backend: Backend) -> Talk[Loaded]:
        return (yield from self._find(model, backend, (yield from self._running())))

    def unload(self, model: str, backend: Backend) -> Talk[None]:
        """Unload and wait briefly, or the next request could get the same hung runner."""
        yield from ask("/api/chat", {"model": model, "messages": [], "keep_alive": 0})
        for pause in _UNLOAD_PAUSES:
            if not (yield from self.loaded(model, backend)).running:
                return
            yield Sleep(pause)

    @staticmethod
    def _running() -> Talk[list[Json] | None]:
        answer = yield from ask("/api/ps")
        return None if answer is None or "models" not in answer else answer["models"] or []

    @staticmethod
    def _named(model: str, running: list[Json] | None) -> list[Json]:
        name = full_name(model)
        return [m for m in running or () if full_name(m.get("name") or m.get("model", "")) == name]

    def _find(self, model: str, backend: Backend, running: list[Json] | None) -> Talk[Loaded]:
        if running is None:
            return Loaded()
        found = self._named(model, running)
        for other in running if backend.weights and not found else ():
            # Names that share their weights share one runner, listed under the first of them.
            if shape_of(other.get("details") or {}) == backend.shape:
                name, digest = other.get("name", ""), other.get("digest", "")
                if (weights := self._weights.get(digest)) is None:
                    show = yield from ask("/api/show", {"model": name})
                    weights = Backend.read(name, backend.version, show).weights
                    self._weights[digest] = weights
                if weights == backend.weights:
                    found.append(other)
        window = (found[0].get("context_length") or 0) if found else 0
        return Loaded(visible=True, running=bool(found), window=window)
