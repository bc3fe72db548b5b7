"""Which requests are fixed, and by which protocol. Any other goes to Ollama as it is."""

from ollama_fix.gateway.protocols import (
    chat_completions,
    completions,
    embeddings,
    messages,
    models,
    native,
    responses,
)
from ollama_fix.gateway.route import Gateway, Route

_KINDS: tuple[type[Route], ...] = (
    native.Chat,
    native.Generate,
    native.Embed,
    native.OlderEmbed,
    models.Show,
    chat_completions.ChatCompletions,
    completions.Completions,
    embeddings.Embeddings,
    responses.Responses,
    responses.Compact,
    messages.Messages,
    messages.CountTokens,
)
_ROUTES = {("POST", kind.path): kind for kind in _KINDS}


def route_for(method: str, path: str) -> type[Route] | None:
    return _ROUTES.get((method, path.rstrip("/")))


def listing_for(target: str, client: str, gateway: Gateway) -> Route | None:
    """The route for a GET in which clients look for a model's limit. `client` is a User-Agent."""
    path = target.rstrip("/")
    if path == "/api/tags":
        return models.Tags(path, gateway)
    if path == "/v1/models" or path.startswith("/v1/models/"):
        return models.Models(path, gateway)
    # Other clients ask to learn what is loaded, and are told.
    is_launcher = client.startswith("ollama/")
    return models.Running(path, gateway) if path == "/api/ps" and is_launcher else None


def route_for_errors(path: str) -> type[Route]:
    """A route whose `error_body` the client of `path` understands."""
    usual = chat_completions.ChatCompletions if path.startswith("/v1/") else native.Chat
    return route_for("POST", path) or usual
