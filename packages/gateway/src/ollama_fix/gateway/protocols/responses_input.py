"""Read the history of a Responses API request."""

from ollama_fix.core import InvalidRequestError, Json, decode_object
from ollama_fix.gateway.memory import Recent
from ollama_fix.gateway.protocols.responses_tools import flat_name
from ollama_fix.gateway.search import SEARCH

_STATEFUL = ("previous_response_id", "conversation", "prompt", "background")
_OPENAI_CIPHERTEXT = "gAAAA"


def read_history(body: Json, stored: Recent[bytes]) -> list[Json]:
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
        kind = item.get("type") or ("message" if "role" in item else "item_reference")
        if kind in ("item_reference", "web_search_call"):
            item = _recalled(item, kind, stored)
        _add(messages, item)
    return messages


def _recalled(item: Json, kind: str, stored: Recent[bytes]) -> Json:
    item_id = str(item.get("id"))
    if known := decode_object(stored.get(item_id) or b""):
        return known
    if kind == "web_search_call" or item_id.startswith(("rs_", "ws_")):
        return {"type": "reasoning"}  # the answer that came of it follows, so this can go
    raise InvalidRequestError(
        f"The item_reference {item_id[:64]!r} is not one that this process gave out in the last "
        "hour. Set `store` to false, so that the client sends items whole."
    )


def _add(messages: list[Json], item: Json) -> None:
    kind = item.get("type") or "message"
    if kind == "message" and item["role"] != "assistant":
        messages.append({"role": item["role"], "content": item.get("content")})
    elif kind == "message":
        content = item.get("content") or []
        _turn(messages)["content"] += [content] if isinstance(content, str) else content
    elif kind == "reasoning":
        if text := _thinking(item):
            _turn(messages)["content"].append({"type": "reasoning", "text": text})
    elif kind in ("function_call", "custom_tool_call"):
        custom = kind == "custom_tool_call"
        arguments = {"input": item.get("input") or ""} if custom else item.get("arguments")
        call = {"id": item.get("call_id"), "name": flat_name(item), "args": arguments}
        _turn(messages)["tool_calls"].append(call)
    elif kind in ("function_call_output", "custom_tool_call_output"):
        result = {"role": "tool", "tool_call_id": item.get("call_id"), "content": item["output"]}
        messages.append(result)
    elif kind == "web_search_call":
        call = {"id": item["call_id"], "name": SEARCH, "args": {"query": item["action"]["query"]}}
        _turn(messages)["tool_calls"].append(call)
        messages.append(
            {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
        )
    else:
        raise InvalidRequestError(
            f"Ollama cannot take an input item of type {kind!r}. Send messages, reasoning, "
            "tool calls and their outputs."
        )


def _thinking(item: Json) -> str:
    """Like Ollama, we carry thinking in `encrypted_content` as it is."""
    carried = str(item.get("encrypted_content") or "")
    if carried and not carried.startswith(_OPENAI_CIPHERTEXT):
        return carried
    return "\n\n".join(part["text"] for part in item.get("content") or item.get("summary") or ())


def _turn(messages: list[Json]) -> Json:
    """Reasoning, text and calls are separate items, but one assistant message."""
    if not messages or messages[-1]["role"] != "assistant":
        messages.append({"role": "assistant", "content": [], "tool_calls": []})
    return messages[-1]
