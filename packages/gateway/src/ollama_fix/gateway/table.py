"""Which requests are fixed, and by which protocol. Any other goes to Ollama as it is."""

from ollama_fix.gateway.protocols import (
    chat_completions,
    completions,
    embeddings,
    messages,
    native,
    responses,
)
from ollama_fix.gateway.route import Route

_ROUTES: dict[tuple[str, str], type[Route]] = {
    ("POST", "/api/chat"): native.Chat,
    ("POST", "/api/generate"): native.Generate,
    ("POST", "/api/embed"): native.Embed,
    ("POST", "/api/embeddings"): native.OlderEmbed,
    ("POST", "/api/show"): native.Show,
    ("POST", "/v1/chat/completions"): chat_completions.ChatCompletions,
    ("POST", "/v1/completions"): completions.Completions,
    ("POST", "/v1/embeddings"): embeddings.Embeddings,
    ("POST", "/v1/responses"): responses.Responses,
    ("*", "/v1/responses/*"): responses.Stored,
    ("POST", "/v1/messages"): messages.Messages,
    ("POST", "/v1/messages/count_tokens"): messages.CountTokens,
}


def route_for(method: str, path: str) -> type[Route] | None:
    path = path.rstrip("/")
    below = "/".join(path.split("/", 3)[:3]) + "/*" if path.count("/") > 2 else ""
    return _ROUTES.get((method, path)) or _ROUTES.get(("*", below))


def route_for_errors(path: str) -> type[Route]:
    """A route whose `error_body` the client of `path` understands."""
    usual = chat_completions.ChatCompletions if path.startswith("/v1/") else native.Chat
    return route_for("POST", path) or usual
