"""Read a Responses API request."""

from ollama_fix.core import ChatRequest, InvalidRequestError
from ollama_fix.core.jsonio import Json
from ollama_fix.core.keywords import build_request

_STATEFUL = ("previous_response_id", "conversation", "prompt", "background")


def read_request(body: Json) -> ChatRequest:
    for name in _STATEFUL:
        if body.get(name):
            raise InvalidRequestError(
                f"`{name}` needs state on the server, and Ollama keeps none. "
                "Send the whole conversation in `input`."
            )
    given = body.get("input") or []
    instructions = body.get("instructions")
    messages: list[Json] = [{"role": "system", "content": instructions}] if instructions else []
    for item in [{"role": "user", "content": given}] if isinstance(given, str) else given:
        _add(messages, item)
    keywords = body | {
        "max_tokens": body.get("max_output_tokens"),
        "response_format": (body.get("text") or {}).get("format"),
    }
    return build_request(messages, keywords, raise_on_cut=False)


def _add(messages: list[Json], item: Json) -> None:
    kind = item.get("type") or "message"
    if kind == "message" and item["role"] != "assistant":
        messages.append({"role": item["role"], "content": item.get("content")})
    elif kind == "message":
        content = item.get("content") or []
        _turn(messages)["content"] += [content] if isinstance(content, str) else content
    elif kind == "reasoning":
        parts = item.get("content") or item.get("summary") or ()
        text = "\n\n".join(part["text"] for part in parts)
        if text:
            _turn(messages)["content"].append({"type": "reasoning", "text": text})
    elif kind == "function_call":
        call = {"id": item.get("call_id"), "name": item["name"], "args": item.get("arguments")}
        _turn(messages)["tool_calls"].append(call)
    elif kind == "function_call_output":
        result = {"role": "tool", "tool_call_id": item.get("call_id"), "content": item["output"]}
        messages.append(result)
    else:
        raise InvalidRequestError(
            f"Ollama cannot take an input item of type {kind!r}. Send messages, reasoning, "
            "function calls and their outputs."
        )


def _turn(messages: list[Json]) -> Json:
    """Reasoning, text and calls are separate items, but one assistant message."""
    if not messages or messages[-1]["role"] != "assistant":
        messages.append({"role": "assistant", "content": [], "tool_calls": []})
    return messages[-1]
