"""OpenAI's `/v1/chat/completions`."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from ollama_fix.core import (
    REPORT_KEY,
    ChatRequest,
    Done,
    Event,
    Json,
    OllamaFixError,
    PromptTooLargeError,
    Reply,
    TextDelta,
    ThinkingDelta,
    dumps,
)
from ollama_fix.gateway.bodies import CompatibleBody, OutputFormat, ToolChoice
from ollama_fix.gateway.handover import DONE
from ollama_fix.gateway.history import Message, with_images_in_place
from ollama_fix.gateway.route import new_id
from ollama_fix.gateway.text_route import TextRoute
from ollama_fix.gateway.wire import Wire, read


class _StreamOptions(Wire, kw_only=True):
    include_usage: bool = False


class ChoicesBody(CompatibleBody, kw_only=True):
    max_tokens: int | float | None = None
    stop: str | list[str] | None = None
    seed: int | None = None
    frequency_penalty: int | float | None = None
    presence_penalty: int | float | None = None
    response_format: OutputFormat | None = None
    stream_options: _StreamOptions | None = None


class _Body(ChoicesBody, kw_only=True):
    messages: list[Message] = []
    tools: list[Json] = []
    tool_choice: str | bool | ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    reasoning_effort: str | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = None
    web_search_options: Json | None = None


class Choices(TextRoute):
    """What this API shares with the older one for completions."""

    def begin(self, body: ChoicesBody, kind: str, prefix: str) -> None:
        self._with_usage = bool(body.stream_options and body.stream_options.include_usage)
        self._head: Json = {
            "id": new_id(prefix),
            "object": kind,
            "created": int(time.time()),
            "model": self.model,
            "system_fingerprint": "fp_ollama",
        }

    def ping(self) -> bytes:
        """An empty chunk, since some clients wait for chunks and not for bytes."""
        if self.obstacle:  # Ollama gives its own answer an id
            return super().ping()
        return b"".join(map(self.frame, self.parts(TextDelta(""))))

    def failure(self, error: OllamaFixError) -> bytes:
        body = self.error_body(error)
        if isinstance(error, PromptTooLargeError) and "opencode" in self.client.lower():
            # In a stream, it compacts only if the message is an error event of the Responses API.
            body["error"]["message"] = dumps({"type": "error", **body})
        return self.frame(body)

    def closing_part(self, part: Json) -> Json | None:
        choices = part.get("choices")
        return part if not choices or choices[0].get("finish_reason") else None

    def with_choice(self, choice: Json) -> Json:
        return {**self._head, "choices": [{"index": 0, "finish_reason": None, **choice}]}

    def complete(self, choice: Json, reply: Reply) -> Json:
        outcome = {"usage": _usage(reply), **_timings(reply), REPORT_KEY: reply.report.to_dict()}
        return self.with_choice(choice | {"finish_reason": reply.finish_reason}) | outcome

    def closing(self, choice: Json, reply: Reply) -> list[Any]:
        last = self.complete(choice, reply)
        usage: Json = last | {"choices": []}
        del last["usage"]
        last.pop("timings", None)
        return [last, *[usage] * self._with_usage, DONE]


class ChatCompletions(Choices):
    path = "/v1/chat/completions"

    def translate(self, given: Json) -> None:
        body = read(_Body, given)
        messages = [
            piece
            for message in body.messages
            for piece in with_images_in_place(message.to_dict(), even_at_the_end=True)
        ]
        hosted = [] if body.web_search_options is None else [{"type": "web_search"}]
        self.request = self.build(ChatRequest, body, messages=messages, tools=body.tools + hosted)
        self.begin(body, "chat.completion.chunk" if self.stream else "chat.completion", "chatcmpl-")
        self._role = {"role": "assistant"}

    def whole(self, reply: Reply) -> Json:
        message: Json = {"role": "assistant", "content": reply.content}
        if reply.thinking:
            message["reasoning"] = reply.thinking
        if reply.tool_calls:
            message["tool_calls"] = _calls(reply)
        return self.complete({"message": message, **_logprobs(reply.stats.get("logprobs"))}, reply)

    def parts(self, event: Event) -> Iterable[Any]:
        if isinstance(event, TextDelta):
            return (self.with_choice(self._delta({"content": event.text}, event.logprobs)),)
        if isinstance(event, ThinkingDelta):
            delta = {"content": "", "reasoning": event.text}
            return (self.with_choice(self._delta(delta, event.logprobs)),)
        if not isinstance(event, Done):
            return ()
        calls = _calls(event.reply)
        parts = (
            [self.with_choice(self._delta({"content": "", "tool_calls": calls}))] if calls else []
        )
        return parts + self.closing(self._delta({"content": ""}, event.logprobs), event.reply)

    def _delta(self, delta: Json, logprobs: Sequence[Json] = ()) -> Json:
        if self._role:
            delta, self._role = self._role | delta, {}
        return {"delta": delta, **_logprobs(logprobs)} if logprobs else {"delta": delta}


def _usage(reply: Reply) -> Json:
    if reply.cached_tokens is None:
        return reply.to_usage()
    return reply.to_usage() | {"prompt_tokens_details": {"cached_tokens": reply.cached_tokens}}


def _timings(reply: Reply) -> Json:
    """llama.cpp's field, which Ollama gives too."""
    timings: Json = {}
    for name, stat in ("prompt", "prompt_eval"), ("predicted", "eval"):
        tokens = reply.stats.get(f"{stat}_count", 0)
        milliseconds = reply.stats.get(f"{stat}_duration", 0) / 1e6
        timings |= {
            f"{name}_n": tokens,
            f"{name}_ms": milliseconds,
            f"{name}_per_token_ms": milliseconds / tokens if tokens else 0,
            f"{name}_per_second": tokens * 1000 / milliseconds if milliseconds else 0,
        }
    return {"timings": timings} if any(timings.values()) else {}


def _calls(reply: Reply) -> list[Json]:
    return [
        {
            "id": call.id,
            "index": index,
            "type": "function",
            "function": {"name": call.name, "arguments": dumps(call.arguments)},
        }
        for index, call in enumerate(reply.tool_calls)
    ]


def _logprobs(tokens: Sequence[Json] | None) -> Json:
    content = [{"top_logprobs": [], **token} for token in tokens or ()]
    return {"logprobs": {"content": content}} if content else {}
