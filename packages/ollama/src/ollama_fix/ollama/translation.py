"""Between the `ollama` package's types and the JSON of Ollama's API."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import ollama
from ollama_fix.core import FlawedReplyError, Json, OllamaFixError, Settings, like_stock
from ollama_fix.ollama.functions import as_tool


class ToolCall(ollama.Message.ToolCall):
    id: str | None = None
    """The package drops it. Give it back as the result's `tool_call_id`."""


class Message(ollama.Message):
    tool_calls: Sequence[ToolCall] | None = None


class ChatResponse(ollama.ChatResponse):
    message: Message
    ollama_fix: Json | None = None
    """What was repaired. In a stream it is on the last part."""


class GenerateResponse(ollama.GenerateResponse):
    ollama_fix: Json | None = None


class EmbedResponse(ollama.EmbedResponse):
    ollama_fix: Json | None = None


class EmbeddingsResponse(ollama.EmbeddingsResponse):
    ollama_fix: Json | None = None


@contextlib.contextmanager
def stock_errors(*flawed: type[Exception]) -> Iterator[None]:
    """Raise the core's errors so that they are also those of the `ollama` package.

    A reply that is not what was asked for is also each of `flawed`.
    """
    try:
        yield
    except OllamaFixError as error:
        more = flawed if isinstance(error, FlawedReplyError) else ()
        raise like_stock(error, ollama.ResponseError, *more) from error.__cause__


def as_logprobs(tokens: Sequence[Json] | None) -> Sequence[Any] | None:
    """As the package's own objects, which have both attributes and keys."""
    if not tokens:
        return None
    return GenerateResponse.model_validate({"logprobs": list(tokens)}).logprobs


def settings_as_json(settings: Settings) -> Json:
    """For cache keys and traces. A callback is only named, so loading it again is refused."""
    callback = settings.on_report
    name = getattr(callback, "__qualname__", type(callback).__qualname__)
    return vars(settings) | {"on_report": None if callback is None else name}


def as_body(arguments: Json) -> Json:
    """Unlike the package's own types, this keeps every schema keyword and every id."""
    body = {name: value for name, value in arguments.items() if value is not None}
    if "messages" in body:
        body["messages"] = [_with_images(dict(message)) for message in body["messages"]]
    if "tools" in body:
        body["tools"] = [as_tool(t) if callable(t) else t for t in body["tools"]]
    return _with_images(body)


def _with_images(holder: Json) -> Json:
    """As in the package, a string may name a file."""
    images = (
        i if isinstance(i, ollama.Image) else ollama.Image(value=i)
        for i in holder.get("images") or ()
    )
    encoded = [image.model_dump() for image in images]
    return holder | {"images": encoded} if encoded else holder
