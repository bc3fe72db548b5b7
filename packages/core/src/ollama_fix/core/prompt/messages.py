"""Read a history in any framework's dict form into fresh Ollama messages."""

import base64
import re
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from ollama_fix.core.text.literals import parse_literal
from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.jsonio import decode_leniently, dumps
from ollama_fix.core.types.messages import Function, Message, PastCall

UNKNOWN_FIELDS = "ollama_fix_unknown"
"""Under this key, a message holds fields that go to Ollama as they are."""

_ROLES = {
    "developer": "system",
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    "chatbot": "assistant",
    "function": "tool",
}
_BILLING = "x-anthropic-billing-header:"
_BILLING_LINE = re.compile(f"^{_BILLING}.*\\n*", re.MULTILINE)
_THINKING_KEYS = ("thinking", "reasoning", "reasoning_content")
_TEXT_PARTS = ("text", "input_text", "output_text", "text-plain", "refusal")
_IMAGE_PARTS = ("image_url", "input_image", "image")
_FILE_PARTS = ("file", "input_file", "audio", "video")


def read_messages(messages: Sequence[Mapping[str, Any]]) -> list[Message]:
    if isinstance(messages, str) or not isinstance(messages, Sequence) or not messages:
        raise InvalidRequestError(
            '`messages` must be a list with at least one message, such as {"role": "user", '
            '"content": "Hello"}.'
        )
    read = []
    for position, message in enumerate(messages):
        try:
            read.append(_read_message(message))
        except (AttributeError, KeyError, TypeError) as error:
            raise InvalidRequestError(
                f"Message {position} is malformed ({type(error).__name__}: {error}). It needs a "
                "role, text or content parts, and a name for each tool call."
            ) from error
    return _pair_results(read) if any(m["role"] == "tool" for m in read) else read


def _read_message(given: Mapping[str, Any]) -> Message:
    role, content = given["role"].lower(), given.get("content")
    message: Message = {"role": _ROLES.get(role, role), "content": ""}
    if type(content) is str and len(given) == 2:
        message["content"] = content
        return _without_billing(message) if role == "system" else message
    images = [_read_image(image) for image in given.get("images") or ()]
    thoughts: list[str] = []
    message["content"] = _read_content(content or given.get("refusal"), message, images, thoughts)
    stated = (given.get(key) for key in _THINKING_KEYS)
    if thinking := next((t for t in stated if t and isinstance(t, str)), "".join(thoughts)):
        message["thinking"] = thinking
    if images:
        message["images"] = images
    if calls := given.get("tool_calls") or list(filter(None, [given.get("function_call")])):
        message["tool_calls"] = [_read_call(call) for call in calls]
    if message["role"] == "tool" and (name := given.get("tool_name") or given.get("name")):
        message["tool_name"] = str(name)
    if message["role"] == "tool" and (call_id := given.get("tool_call_id")):
        message["tool_call_id"] = str(call_id)
    if unknown := given.get(UNKNOWN_FIELDS):
        message.update(unknown)
    return _without_billing(message) if message["role"] == "system" else message


def _without_billing(message: Message) -> Message:
    """Claude Code's line is meant for Anthropic, and defeats the prompt cache by changing."""
    if _BILLING in message["content"]:
        message["content"] = _BILLING_LINE.sub("", message["content"])
    return message


def _read_content(content: Any, message: Message, images: list[str], thoughts: list[str]) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple):
        content = [content]
    texts = []
    for part in content:
        kind = part.get("type") if isinstance(part, Mapping) else None
        if isinstance(part, str):
            texts.append(part)
        elif kind in _TEXT_PARTS:
            texts.append(part["refusal" if kind == "refusal" else "text"])
        elif message["role"] == "tool" and _is_unreadable(kind, part):
            texts.append(_note_about(part))
        elif kind in _IMAGE_PARTS:
            source = part.get("image_url") or part.get("base64") or part.get("data") or part["url"]
            images.append(_read_image(source["url"] if isinstance(source, Mapping) else source))
        elif kind == "input_audio":  # Ollama takes sound where it takes pictures
            images.append(part["input_audio"]["data"])
        elif kind in _THINKING_KEYS:
            thoughts.append(part.get(kind) or part.get("text") or "")
        elif message["role"] == "tool":
            texts.append(dumps(part))  # a tool may return plain data
        else:
            raise InvalidRequestError(
                f"Ollama cannot take a content part of type {kind!r}. Send text or images."
            )
    return "\n".join(texts)


def _is_unreadable(kind: object, part: Any) -> bool:
    return kind in _FILE_PARTS or (kind in _IMAGE_PARTS and bool(_link_in(part)))


def _link_in(part: Mapping[str, Any]) -> str:
    source = part.get("url") or part.get("file_url") or part.get("image_url") or ""
    source = source.get("url", "") if isinstance(source, Mapping) else source
    return source if isinstance(source, str) and re.match(r"[a-zA-Z][\w+.-]*://", source) else ""


def _note_about(part: Mapping[str, Any]) -> str:
    """An agent must go on after any result, and the model should know what it was given."""
    facts = filter(None, (part.get("filename"), part.get("mime_type"), _link_in(part)))
    return f"[The tool returned a file that you cannot read: {', '.join(facts) or part['type']}]"


def _read_image(image: str | bytes | Path) -> str:
    """Base64 for the server. A string is never opened as a file or fetched as a URL."""
    if isinstance(image, Path):
        try:
            image = image.read_bytes()
        except OSError as error:
            raise InvalidRequestError(f"An image cannot be read: {error}") from error
    if isinstance(image, bytes):
        return base64.b64encode(image).decode()
    if image[:8].lower().startswith(("http://", "https://")):
        raise InvalidRequestError("Ollama does not fetch image URLs. Send the image as base64.")
    return image.partition(",")[2] if image[:5].lower() == "data:" else image


def _read_call(call: Mapping[str, Any]) -> PastCall:
    function = call.get("function") or call
    given = function.get("arguments", function.get("args"))
    arguments = given or {}
    if isinstance(arguments, str):
        parsed = decode_leniently(arguments)
        arguments = parsed if isinstance(parsed, dict) else parse_literal(arguments)
    if not isinstance(arguments, Mapping):
        arguments = {"malformed_arguments": given}  # the model should see what it wrote
    if not isinstance(function["name"], str):
        raise TypeError("a tool's name is not text")
    read: Function = {"name": function["name"], "arguments": dict(arguments)}
    return {"id": str(call["id"]), "function": read} if call.get("id") else {"function": read}


def _pair_results(messages: list[Message]) -> list[Message]:
    """Name each result, and put it after its call in call order. Templates ignore ids."""
    places: dict[int, tuple[int, int]] = {}
    by_id: dict[str, list[tuple[int, int]]] = {}
    unanswered: dict[tuple[int, int], PastCall] = {}
    latest = -1
    for index, message in enumerate(messages):
        for order, call in enumerate(message.get("tool_calls", ()), start=1):
            unanswered[index, order], latest = call, index
            by_id.setdefault(call.get("id", ""), []).append((index, order))
        if message["role"] != "tool" or latest < 0:
            continue
        count = len(messages[latest]["tool_calls"])
        recent = [(latest, order) for order in range(1, count + 1)]
        options = [p for p in by_id.get(message.get("tool_call_id", "?"), ()) if p in unanswered]
        if options:
            place = next(p for p in options if p[0] == options[-1][0])
        elif index - 1 in places and _goes_on(messages[index - 1], message, by_id):
            places[index] = places[index - 1]
            message["tool_name"] = messages[index - 1]["tool_name"]
            continue
        else:  # some frameworks give no id, or the tool's name as the id
            name = message.get("tool_name") or message.get("tool_call_id")
            options = [p for p in recent if p in unanswered]
            named = [p for p in options if unanswered[p]["function"]["name"] == name]
            if not named and ("tool_name" in message or not options):
                continue
            place = (named or options)[0]
        places[index] = place
        message["tool_name"] = unanswered.pop(place)["function"]["name"]
    order_of = sorted(range(len(messages)), key=lambda index: places.get(index, (index, 0)))
    return [messages[index] for index in order_of]


def _goes_on(before: Message, result: Message, call_ids: Container[str]) -> bool:
    """A result with images among its text comes as several messages."""
    call_id = result.get("tool_call_id")
    has_image = "images" in before or "images" in result
    return has_image and call_id in call_ids and call_id == before.get("tool_call_id")
