"""The routes that describe models. They state what holds through us, not through Ollama alone."""

from urllib.parse import quote

from ollama_fix.core import (
    Conversation,
    Json,
    ModelNotFoundError,
    RefusalError,
    ServerError,
    Streaming,
    ask,
    call,
    largest_window,
)
from ollama_fix.gateway.protocols.native import Native
from ollama_fix.gateway.route import Gateway, Route

# The names of vLLM, OpenRouter, Groq and Anthropic.
_LIMIT_NAMES = ("max_model_len", "context_length", "context_window", "max_input_tokens")


def limit_of(model: str, gateway: Gateway) -> Conversation[int | None]:
    """The most tokens that a request to `model` can have."""
    return largest_window((yield from gateway.server.describe(model)), gateway.settings)


def _fetch(path: str, body: Json | None = None) -> Conversation[Json]:
    """A refusal keeps Ollama's own words and status."""
    try:
        return (yield from call(path, body))
    except RefusalError as refusal:
        kind = ModelNotFoundError if refusal.is_missing_model else ServerError
        raise kind(refusal.summary, status=refusal.status) from None


def _amend(details: Json, gateway: Gateway) -> None:
    """Clients offer tools only to a model that lists them, and we supply them for any."""
    capabilities = details.get("capabilities") or ()
    if "completion" in capabilities and "tools" not in capabilities and not gateway.settings.strict:
        details["capabilities"] = [*capabilities, "tools"]
    if most := gateway.settings.max_ctx:
        for holder in details.get("model_info") or {}, details.get("details") or {}:
            for key, value in holder.items():
                if key.rpartition(".")[2] == "context_length" and isinstance(value, int):
                    holder[key] = min(value, most)


class Show(Native):
    path = "/api/show"

    def translate(self, given: Json) -> None:
        self._body = given

    def use_model(self, model: str) -> bool:
        self._body = self._body | {"model": model}
        return True

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        details = yield from _fetch(self.path, self._body)
        _amend(details, self.gateway)
        yield details


class Listing(Route):
    """A GET about models. `target` is its path, with any escapes."""

    def __init__(self, target: str, gateway: Gateway) -> None:
        super().__init__(b"", gateway)
        self._target = target

    def translate(self, given: Json) -> None:
        """It has no body."""

    def answer(self) -> Streaming[Json | bytes, None]:
        return self._with_any_model()


class Tags(Listing):
    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        listing = yield from _fetch(self._target)
        for entry in listing.get("models") or ():
            _amend(entry, self.gateway)
        yield listing


class Running(Listing):
    """`ollama launch` takes the window in use for the limit, but here that window can grow."""

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        listing = yield from _fetch(self._target)
        for entry in listing.get("models") or ():
            if limit := (yield from limit_of(entry.get("name") or "", self.gateway)):
                entry["context_length"] = limit
        yield listing


class Models(Listing):
    """`/v1/models`, or one model below it."""

    def use_model(self, model: str) -> bool:
        self._target = f"/v1/models/{quote(model)}"
        return True

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        listing = yield from _fetch(self._target)
        limits = yield from self._stated_limits()
        for entry in [listing] if "id" in listing else listing.get("data") or ():
            model = entry.get("id") or ""
            if limit := limits.get(model) or (yield from limit_of(model, self.gateway)):
                entry |= dict.fromkeys(_LIMIT_NAMES, limit)
        yield listing

    def _stated_limits(self) -> Conversation[dict[str, int | None]]:
        """A newer server lists them all at once, which saves a request for each model."""
        limits = {}
        for entry in ((yield from ask("/api/tags")) or {}).get("models") or ():
            _amend(entry, self.gateway)
            limits[entry.get("name")] = (entry.get("details") or {}).get("context_length")
        return limits
