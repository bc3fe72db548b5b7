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
    Reply,
    TextDelta,
    ThinkingDelta,
    dumps,
)
from ollama_fix.gateway.route import Gateway, TextRoute, new_id


class Choices(TextRoute):
    """What this API shares with the older one for completions."""

    def __init__(self, body: Json, gateway: Gateway, kind: str, prefix: str) -> None:
        super().__init__(body, gateway)
        self.stream = bool(body.get("stream"))
        self._with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        self._head: Json = {
            "id": new_id(prefix),
            "object": kind,
            "created": int(time.time()),
            "model": self.model,
            "system_fingerprint": "fp_ollama",
        }

    def with_choice(self, choice: Json) -> Json:
        return {**self._head, "choices": [{"index": 0, "finish_reason": None, **choice}]}

    def complete(self, choice: Json, reply: Reply) -> Json:
        outcome = {"usage": reply.to_usage(), REPORT_KEY: reply.report.to_dict()}
        return self.with_choice(choice | {"finish_reason": reply.finish_reason}) | outcome

    def closing(self, choice: Json, reply: Reply) -> list[Any]:
        last = self.complete(choice, reply)
        usage: Json = last | {"choices": []}
        del last["usage"]
        return [last, *[usage] * self._with_usage, b"[DONE]"]


class ChatCompletions(Choices):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        kind = "chat.completion.chunk" if body.get("stream") else "chat.completion"
        super().__init__(body, gateway, kind, "chatcmpl-")
        hosted = [{"type": "web_search"}] if body.get("web_search_options") is not None else []
        self.request = self.build(
            ChatRequest, body | ({"tools": [*(body.get("tools") or ()), *hosted]} if hosted else {})
        )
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
