"""What the scripted server sends, in the shapes of Ollama's API."""

import re

from ollama_fix.core import Json, OllamaFixError, Reply, ToolCall, dumps

Scripted = str | ToolCall | Reply | OllamaFixError

_WINDOW = 131072
_CHARACTERS_PER_TOKEN = 4
FACTS: dict[str, Json] = {
    "/api/version": {"version": "0.40.4"},
    "/api/ps": {"models": []},
    "/api/tags": {"models": []},
    "/api/show": {
        # We never ask for the raw text behind a parser that we do not know, so one reply is one
        # request.
        "modelfile": "RENDERER scripted\nPARSER scripted\n",
        "capabilities": ["completion", "tools", "thinking", "vision"],
        "model_info": {"general.architecture": "scripted", "scripted.context_length": _WINDOW},
    },
}


def rendered(body: Json) -> Json:
    """As from a template that leaves nothing out."""
    return {"_debug_info": {"rendered_template": _prompt(body)}}


def as_reply(given: str | ToolCall | Reply) -> Reply:
    if isinstance(given, str):
        return Reply(content=given)
    return Reply(tool_calls=[given]) if isinstance(given, ToolCall) else given


def lines(reply: Reply, body: Json) -> list[Json]:
    """A line for each word, or just one if `body` asks for the reply whole."""
    calls = [call.to_dict() for call in reply.tool_calls]
    parts: list[Json] = [
        *({"thinking": word} for word in _words(reply.thinking)),
        *({"content": word} for word in _words(reply.content)),
        *({"tool_calls": [call]} for call in calls),
    ]
    closing = {
        "done": True,
        "done_reason": "length" if reply.finish_reason == "length" else "stop",
        "prompt_eval_count": len(_prompt(body)) // _CHARACTERS_PER_TOKEN + 1,
        "eval_count": len(parts) + 1,
    } | reply.stats
    if body.get("stream") is False:
        whole = {"content": reply.content, "thinking": reply.thinking, "tool_calls": calls}
        return [_line({key: value for key, value in whole.items() if value}, body) | closing]
    return [*(_line(part, body) for part in parts), _line({}, body) | closing]


def _line(said: Json, body: Json) -> Json:
    head = {"model": body.get("model"), "created_at": "2000-01-01T00:00:00Z", "done": False}
    if "messages" in body:
        return head | {"message": {"role": "assistant", "content": ""} | said}
    return head | {"response": said.get("content", ""), "thinking": said.get("thinking")}


def _words(text: str) -> list[str]:
    return re.findall(r"\s*\S+|\s+", text)


def _prompt(body: Json) -> str:
    messages = [message | {"images": None} for message in body.get("messages") or ()]
    return dumps([body.get("tools"), messages, body.get("prompt")])
