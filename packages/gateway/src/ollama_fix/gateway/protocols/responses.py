"""OpenAI's `/v1/responses`."""

import itertools
import time
from collections.abc import Iterable, Iterator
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
    Streaming,
    TextDelta,
    ThinkingDelta,
    encode,
)
from ollama_fix.gateway.protocols import compaction
from ollama_fix.gateway.protocols.responses_input import ResponsesBody, read_keywords
from ollama_fix.gateway.protocols.responses_tools import Tools
from ollama_fix.gateway.route import Gateway, named_event, new_id
from ollama_fix.gateway.search import ItemRoute, Search
from ollama_fix.gateway.wire import read

_LAST_EVENTS = ("response.completed", "response.incomplete")
_ECHOED: Json = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "reasoning": None,
    "temperature": None,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "tools": [],
    "top_p": None,
    "truncation": "disabled",
}


class _TextItem:
    """A message or a reasoning item, which differ only in their names."""

    def __init__(self, *, reasoning: bool) -> None:
        self.reasoning = reasoning
        self.id = new_id("rs_" if reasoning else "msg_")
        self.pieces: list[str] = []
        self.part_event = "reasoning_summary_part" if reasoning else "content_part"
        self.text_event = "reasoning_summary_text" if reasoning else "output_text"
        self.place = {"item_id": self.id, "summary_index" if reasoning else "content_index": 0}
        self.extras: Json = {} if reasoning else {"logprobs": []}

    def part(self) -> Json:
        text = "".join(self.pieces)
        if self.reasoning:
            return {"type": "summary_text", "text": text}
        return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}

    def item(self, status: str) -> Json:
        parts = [] if status == "in_progress" else [self.part()]
        if self.reasoning:
            carried = {"encrypted_content": parts[0]["text"]} if parts else {}
            return {"id": self.id, "type": "reasoning", "summary": parts, **carried}
        return {
            "id": self.id,
            "type": "message",
            "role": "assistant",
            "status": status,
            "content": parts,
        }


class Responses(ItemRoute):
    api = "responses"

    path = "/v1/responses"

    def __init__(self, data: bytes, gateway: Gateway) -> None:
        super().__init__(data, gateway)
        self._output: list[Json] = []
        self._response: Json = {
            **_ECHOED,
            "id": new_id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "status": "in_progress",
            "store": False,
            "error": None,
            "incomplete_details": None,
            "output": [],
        }
        self._open: _TextItem | None = None
        self._sequence = itertools.count()
        self._started = False

    def translate(self, given: Json) -> None:
        self._response |= {key: given[key] for key in _ECHOED if given.get(key) is not None}
        self._response["model"] = self.model
        body = read(ResponsesBody, given)
        self._tools = Tools(body.tools)
        keywords = read_keywords(body, self._tools, self.gateway.items)
        self.request = self.build(ChatRequest, body, **keywords)
        self._stores, self._compacts = body.store, body.asks_to_compact
        self.may_drop_turns = body.truncation == "auto"

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        if not self._compacts:
            return (yield from super().fixed_answer())
        self.may_drop_turns = True  # or else a chat that has overflowed could never go on
        done = yield from self.converse(compaction.request_for_summary(self.request), whole=True)
        self._compacted = {"id": new_id("cmp_"), **compaction.item_of(self.request, done.reply)}
        return (yield from self.finish(done))

    def frame(self, part: Any) -> bytes:
        return named_event(part)

    def ping(self) -> bytes:
        """Codex waits for events, not bytes, and the SDK takes none before `response.created`."""
        if self.obstacle:  # Ollama numbers the events of its own answer
            return super().ping()
        events = self._start() or [self._event("in_progress", response=self._response)]
        return b"".join(map(self.frame, events))

    def closing_part(self, part: Json) -> Json | None:
        return part.get("response") if part.get("type") in _LAST_EVENTS else None

    def failure(self, error: OllamaFixError) -> bytes:
        code = error.code if isinstance(error, PromptTooLargeError) else "server_error"
        failed = {
            "status": "failed",
            "output": self._output,
            "error": {"code": code, "message": str(error)},
        }
        return self.frame(self._event("failed", response=self._response | failed))

    def whole(self, reply: Reply) -> Json:
        *_, last = self.parts(Done(reply))
        return dict(last["response"])

    def parts(self, event: Event) -> Iterable[Json]:
        if isinstance(event, TextDelta | ThinkingDelta):
            return [
                *self._start(),
                *self._write(event.text, reasoning=isinstance(event, ThinkingDelta)),
            ]
        return [*self._start(), *self._finish(event.reply)] if isinstance(event, Done) else ()

    def searched(self, search: Search) -> Iterator[Json]:
        yield from (*self._start(), *self._close("completed"))
        item: Json = {"id": new_id("ws_"), "type": "web_search_call", "status": "in_progress"}
        item["action"] = {"type": "search", "query": search.query}
        yield self._item_event("output_item.added", item=item)
        for stage in ("in_progress", "searching", "completed"):
            yield self._item_event(f"web_search_call.{stage}", item_id=item["id"])
        done = item | {"status": "failed" if search.error else "completed"}
        yield self._complete(done, call_id=search.id, output=search.as_text())

    def _event(self, name: str, /, **fields: object) -> Json:
        return {"type": f"response.{name}", "sequence_number": next(self._sequence), **fields}

    def _item_event(self, name: str, /, **fields: object) -> Json:
        return self._event(name, output_index=len(self._output), **fields)

    def _start(self) -> list[Json]:
        names, self._started = () if self._started else ("created", "in_progress"), True
        return [self._event(name, response=self._response) for name in names]

    def _write(self, text: str, *, reasoning: bool) -> Iterator[Json]:
        if self._open and self._open.reasoning != reasoning:
            yield from self._close("completed")
        if (item := self._open) is None:
            item = self._open = _TextItem(reasoning=reasoning)
            yield self._item_event("output_item.added", item=item.item("in_progress"))
            yield self._item_event(f"{item.part_event}.added", **item.place, part=item.part())
        item.pieces.append(text)
        yield self._item_event(f"{item.text_event}.delta", **item.place, **item.extras, delta=text)

    def _close(self, status: str) -> Iterator[Json]:
        item, self._open = self._open, None
        if item:
            part = item.part()
            yield self._item_event(
                f"{item.text_event}.done", **item.place, **item.extras, text=part["text"]
            )
            yield self._item_event(f"{item.part_event}.done", **item.place, part=part)
            yield self._complete(item.item(status))

    def _complete(self, item: Json, **private: str) -> Json:
        """`private` is kept with the item, for when the client sends its id back."""
        event = self._item_event("output_item.done", item=item)
        self._output.append(item)
        if self._stores or private:
            self.gateway.items.put(item["id"], encode(item | private))
        return event

    def _call(self, item: Json) -> Iterator[Json]:
        field = "input" if "input" in item else "arguments"
        written = item[field]  # a search's arguments are an object, which has no deltas
        empty = "" if isinstance(written, str) else {}
        yield self._item_event(
            "output_item.added", item=item | {"status": "in_progress", field: empty}
        )
        if isinstance(written, str):
            name, place = f"{item['type']}_{field}", {"item_id": item["id"]}
            yield self._item_event(f"{name}.delta", **place, delta=written)
            yield self._item_event(f"{name}.done", **place, name=item["name"], **{field: written})
        yield self._complete(item)

    def _finish(self, reply: Reply) -> Iterator[Json]:
        cut = reply.finish_reason == "length" and not self._compacts
        status = "incomplete" if cut else "completed"
        if self._compacts:
            yield self._item_event("output_item.added", item=self._compacted)
            yield self._complete(self._compacted)
        else:
            if not (reply.content or reply.tool_calls):
                yield from self._write("", reasoning=False)
            yield from self._close(status)
            for call in reply.tool_calls:
                yield from self._call(self._tools.item(call))
        outcome = {
            "status": status,
            "output": self._output,
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "usage": {
                "input_tokens": reply.input_tokens,
                "input_tokens_details": {
                    "cached_tokens": reply.cached_tokens or 0,
                    "cache_write_tokens": 0,
                },
                "output_tokens": reply.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.total_tokens,
            },
            REPORT_KEY: reply.report.to_dict(),
        }
        yield self._event(status, response=self._response | outcome)


class Compact(Responses):
    path = "/v1/responses/compact"

    def streams(self, asked: object) -> bool:
        return False

    def translate(self, given: Json) -> None:
        super().translate(given)
        self._compacts = True

    def whole(self, reply: Reply) -> Json:
        response = super().whole(reply)
        kept = {key: response[key] for key in ("id", "created_at", "output", "usage", REPORT_KEY)}
        return kept | {"object": "response.compaction"}
