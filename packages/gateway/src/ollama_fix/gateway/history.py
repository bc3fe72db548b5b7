"""The messages of Ollama's and of OpenAI's chat, and the places of images in any protocol."""

import itertools
from typing import Any

from ollama_fix.core import UNKNOWN_FIELDS, Json
from ollama_fix.gateway.wire import Wire, declared

_MEDIA = ("image", "image_url", "input_image", "input_audio")


class Function(Wire, kw_only=True):
    name: str = ""
    arguments: Any = None


class Call(Wire, kw_only=True):
    id: str | int | None = None
    function: Function


class Message(Wire, kw_only=True):
    role: str
    content: str | list[Any] | Json = ""
    refusal: str | None = None
    images: list[str] | None = None
    thinking: Any = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: list[Call] | None = None
    function_call: Function | None = None
    tool_call_id: str | int | None = None
    tool_name: str | None = None
    name: str | None = None

    def to_dict(self) -> Json:
        message = declared(self)
        if self.tool_calls:
            message["tool_calls"] = [declared(call) for call in self.tool_calls]
        if self.unknown:
            message[UNKNOWN_FIELDS] = self.unknown
        return message


def with_images_in_place(message: Json, *, even_at_the_end: bool = False) -> list[Json]:
    """Ollama sets a message's images apart from its text, so each run becomes a message.

    A text with images after it stays whole, unless Ollama's own route would part it too: some
    templates refuse two turns of one role.
    """
    content = message["content"]
    if not isinstance(content, list) or message["role"].lower() not in ("user", "tool"):
        return [message]
    runs = [list(run) for _, run in itertools.groupby(content, _is_media)]
    ends_with_images = len(runs) == 2 and _is_media(content[-1])
    if len(runs) > 2 or (ends_with_images and even_at_the_end):
        rest = {key: value for key, value in message.items() if key != "images"}
        return [message | {"content": runs[0]}, *(rest | {"content": run} for run in runs[1:])]
    return [message]


def _is_media(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _MEDIA
