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
from ollama_fix.gateway.route import Route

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


def route_for_errors(path: str) -> type[Route]:
    """A route whose `error_body` the client of `path` understands."""
    usual = chat_completions.ChatCompletions if path.startswith("/v1/") else native.Chat
    return route_for("POST", path) or usual
