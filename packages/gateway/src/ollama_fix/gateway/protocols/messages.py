"""Anthropic's `/v1/messages`."""

from collections.abc import Iterable, Iterator
from typing import Any

from ollama_fix.core import (
    REPORT_KEY,
    ChatRequest,
    Conversation,
    Done,
    Event,
    Json,
    OllamaFixError,
    Reply,
    TextDelta,
    ThinkingDelta,
    dumps,
)
from ollama_fix.gateway.protocols.messages_input import read_keywords
from ollama_fix.gateway.route import Gateway, named_event, new_id
from ollama_fix.gateway.search import SEARCH, ItemRoute, Search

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
    ping = named_event({"type": "ping"})

    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self.request = self.build(ChatRequest, read_keywords(body))
        self.stream = bool(body.get("stream"))
        self._message: Json = {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        self._blocks: list[Json] = []
        self._open = ""  # the type of the block that is being written
        self._started = False

    def frame(self, part: Any) -> bytes:
        return named_event(part)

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
        return [] if started else [{"type": "message_start", "message": self._message}]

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
            "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
            REPORT_KEY: reply.report.to_dict(),
        }
        yield {"type": "message_stop"}


class CountTokens(Messages):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body | {"stream": False}, gateway)

    def answer(self) -> Conversation[None]:
        tokens = yield from self.gateway.server.count_tokens(self.request, self.gateway.settings)
        yield {"input_tokens": tokens}
