"""`/v1/chat/completions`."""

import secrets
import time

from ollama_fix.core import Done, Event, Reply, TextDelta, ThinkingDelta
from ollama_fix.core.jsonio import Json, dumps, encode
from ollama_fix.core.keywords import build_request
from ollama_fix.core.report import REPORT_KEY
from ollama_fix.openai_compat.route import Route


class ChatRoute(Route):
    def __init__(self, body: Json) -> None:
        # In this API, cut output shows as finish_reason "length", on which `parse` raises.
        self.request = build_request(body.get("messages") or [], body, raise_on_cut=False)
        self.stream = bool(body.get("stream"))
        self._with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        self._head: Json = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion.chunk" if self.stream else "chat.completion",
            "created": int(time.time()),
            "model": self.request.model,
            "system_fingerprint": "fp_ollama",
        }
        self._role = {"role": "assistant"}

    def whole(self, reply: Reply) -> Json:
        message: Json = {"role": "assistant", "content": reply.content}
        if reply.thinking:
            message["reasoning"] = reply.thinking
        if reply.tool_calls:
            message["tool_calls"] = _calls(reply)
        return self._head | {
            "choices": [{"index": 0, "message": message, **_outcome(reply)}],
            "usage": reply.to_usage(),
            REPORT_KEY: reply.report.to_dict(),
        }

    def frames(self, event: Event) -> bytes:
        if isinstance(event, TextDelta):
            return self._chunk({"content": event.text})
        if isinstance(event, ThinkingDelta):
            return self._chunk({"reasoning": event.text})
        if not isinstance(event, Done):
            return b""
        reply = event.reply
        calls = enumerate(_calls(reply))
        frames = [self._chunk({"tool_calls": [{"index": index, **call}]}) for index, call in calls]
        self._head[REPORT_KEY] = reply.report.to_dict()
        frames.append(self._chunk({}, **_outcome(reply)))
        if self._with_usage:
            usage = self._head | {"choices": [], "usage": reply.to_usage()}
            frames.append(b"data: %b\n\n" % encode(usage))
        return b"".join(frames) + b"data: [DONE]\n\n"

    def _chunk(self, delta: Json, **outcome: object) -> bytes:
        choice = {"index": 0, "delta": self._role | delta, "finish_reason": None, **outcome}
        self._role = {}
        return b"data: %b\n\n" % encode(self._head | {"choices": [choice]})


def _calls(reply: Reply) -> list[Json]:
    return [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": dumps(call.arguments)},
        }
        for call in reply.tool_calls
    ]


def _outcome(reply: Reply) -> Json:
    outcome: Json = {"finish_reason": reply.finish_reason}
    if "logprobs" in reply.stats:
        tokens = [{"top_logprobs": [], **token} for token in reply.stats["logprobs"]]
        outcome["logprobs"] = {"content": tokens}
    return outcome
