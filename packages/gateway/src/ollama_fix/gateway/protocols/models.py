"""The routes that describe models. They state what holds through us, not through Ollama alone."""

from ollama_fix.core import Conversation, Json, ModelNotFoundError, RefusalError, ServerError, call
from ollama_fix.gateway.protocols.native import Native
from ollama_fix.gateway.route import Gateway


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


class Show(Native):
    path = "/api/show"

    def translate(self, given: Json) -> None:
        self._body = given

    def use_model(self, model: str) -> bool:
        self._body = self._body | {"model": model}
        return True

    def fixed_answer(self) -> Conversation[None]:
        details = yield from _fetch(self.path, self._body)
        _amend(details, self.gateway)
        yield details
