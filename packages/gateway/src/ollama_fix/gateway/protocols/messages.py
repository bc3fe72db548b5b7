"""Anthropic's `/v1/messages`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ollama_fix.core import (
    REPORT_KEY,
    ChatRequest,
    Done,
    Event,
    Json,
    OllamaFixError,
    Reply,
    Streaming,
    TextDelta,
    ThinkingDelta,
    dumps,
    encode,
    size_of_text,
)
from ollama_fix.gateway.protocols.messages_input import MessagesBody, read_keywords
from ollama_fix.gateway.route import named_event, new_id
from ollama_fix.gateway.search import SEARCH, ItemRoute, Search
from ollama_fix.gateway.wire import read

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "overloaded_error",
}
_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}


class Messages(ItemRoute):
    api = "messages"
    path = "/v1/messages"

    def translate(self, given: Json) -> None:
        body = read(MessagesBody, given)
        self.request = self.build(ChatRequest, body, **read_keywords(body))
        self._message: Json = {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
        }
        self._blocks: list[Json] = []
        self._open = ""  # the type of the block that is being written
        self._started = False

    def frame(self, part: Any) -> bytes:
        return named_event(part)

    def ping(self) -> bytes:
        return named_event({"type": "ping"})

    def closing_part(self, part: Json) -> Json | None:
        return part if part.get("type") == "message_delta" else None

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        # Clients compact a chat when the message starts with "prompt is too long".
        message = str(error).replace("The prompt is too long", "prompt is too long")
        kind = _ERROR_TYPES.get(error.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": message}}

    def whole(self, reply: Reply) -> Json:
        *_, last, _ = self.parts(Done(reply))
        outcome = {"content": self._blocks, "usage": last["usage"], REPORT_KEY: last[REPORT_KEY]}
        return self._message | dict(last["delta"]) | outcome

    def parts(self, event: Event) -> Iterable[Json]:
        if isinstance(event, TextDelta | ThinkingDelta):
            kind = "text" if isinstance(event, TextDelta) else "thinking"
            return [*self._start(), *self._write(kind, event.text)]
        return [*self._start(), *self._finish(event.reply)] if isinstance(event, Done) else ()

    def searched(self, search: Search) -> Iterator[Json]:
        yield from self._start()
        yield from self._call("server_tool_use", search.id, SEARCH, {"query": search.query})
        content: Any = [
            {
                "type": "web_search_result",
                "title": r["title"],
                "url": r["url"],
                "encrypted_content": r["content"],
            }
            for r in search.results
        ]
        if search.error:
            content = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
        yield from self._begin(
            {"type": "web_search_tool_result", "tool_use_id": search.id, "content": content}
        )
        yield from self._close()

    def _start(self) -> list[Json]:
        started, self._started = self._started, True
        if started or not self.stream:
            return []
        # The server counts only at the end, and some clients look only here.
        usage = {"input_tokens": _estimated_tokens(self.request), "output_tokens": 0}
        return [{"type": "message_start", "message": self._message | {"usage": usage}}]

    def _begin(self, block: Json) -> Iterator[Json]:
        yield from self._close()
        self._open = block["type"]
        self._blocks.append(dict(block))
        yield {
            "type": "content_block_start",
            "index": len(self._blocks) - 1,
            "content_block": block,
        }

    def _delta(self, kind: str, **fields: str) -> Json:
        delta = {"type": f"{kind}_delta", **fields}
        return {"type": "content_block_delta", "index": len(self._blocks) - 1, "delta": delta}

    def _close(self) -> Iterator[Json]:
        if self._open:
            self._open = ""
            yield {"type": "content_block_stop", "index": len(self._blocks) - 1}

    def _write(self, kind: str, text: str) -> Iterator[Json]:
        if self._open != kind:
            unsigned = {"signature": ""} if kind == "thinking" else {}
            yield from self._begin({"type": kind, kind: "", **unsigned})
        if not self.stream:
            self._blocks[-1][kind] += text
        yield self._delta(kind, **{kind: text})

    def _call(self, kind: str, call_id: str, name: str, arguments: Json) -> Iterator[Json]:
        yield from self._begin({"type": kind, "id": call_id, "name": name, "input": {}})
        self._blocks[-1]["input"] = arguments
        yield self._delta("input_json", partial_json=dumps(arguments))

    def _finish(self, reply: Reply) -> Iterator[Json]:
        for call in reply.tool_calls:
            yield from self._call("tool_use", call.id, call.name, call.arguments)
        yield from self._close()
        sequence = None if reply.tool_calls else reply.stats.get("stop")
        reason = "stop_sequence" if sequence else _STOP_REASONS[reply.finish_reason]
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reason, "stop_sequence": sequence},
            "usage": _usage(reply),
            REPORT_KEY: reply.report.to_dict(),
        }
        yield {"type": "message_stop"}


def _usage(reply: Reply) -> Json:
    """In this API, `input_tokens` are only those that were not in the cache."""
    cached = min(reply.cached_tokens or 0, reply.input_tokens)
    usage = {"input_tokens": reply.input_tokens - cached, "output_tokens": reply.output_tokens}
    return usage if reply.cached_tokens is None else usage | {"cache_read_input_tokens": cached}


def _estimated_tokens(request: ChatRequest) -> int:
    texts = [
        [part["text"] for part in message["content"] if "text" in part]
        for message in request.messages
    ]
    calls = [message["tool_calls"] for message in request.messages if message.get("tool_calls")]
    return max(size_of_text(encode([texts, calls, request.tools])).tokens(1), 1)


class CountTokens(Messages):
    path = "/v1/messages/count_tokens"

    def streams(self, asked: object) -> bool:
        return False

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        tokens = yield from self.gateway.server.count_tokens(self.request, self.gateway.settings)
        yield {"input_tokens": tokens}
