"""Which of OpenAI's routes are translated."""

from ollama_fix.core import InvalidRequestError
from ollama_fix.openai_compat.chat import ChatRoute
from ollama_fix.openai_compat.responses import ResponsesRoute
from ollama_fix.openai_compat.route import Route

_ROUTES: dict[str, type[Route]] = {"chat/completions": ChatRoute, "responses": ResponsesRoute}


def route_for(method: str, path: str) -> type[Route] | None:
    """The route for a path below `/v1`, or None for one that passes through."""
    path = path.strip("/")
    if path.startswith("responses/"):
        raise InvalidRequestError(
            "Stored responses cannot be read, cancelled, counted or compacted: Ollama keeps none. "
            "Send the whole conversation in `input`."
        )
    return _ROUTES.get(path) if method == "POST" else None
