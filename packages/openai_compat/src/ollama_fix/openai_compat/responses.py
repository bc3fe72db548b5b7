"""`/v1/responses`. A whole response is built from the same items as a streamed one."""

import itertools
import secrets
import time

from ollama_fix.core import (
    Done,
    Event,
    OllamaFixError,
    Reply,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    ToolCall,
)
from ollama_fix.core.jsonio import Json, dumps, encode
from ollama_fix.core.report import REPORT_KEY
from ollama_fix.core.rope import Rope
from ollama_fix.openai_compat.responses_input import read_request
from ollama_fix.openai_compat.route import Route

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


def _new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


class _TextItem:
    """A message or a reasoning item, which differ only in their names."""

    def __init__(self, *, reasoning: bool, text: str = "") -> None:
        self.reasoning = reasoning
        self.id = _new_id("rs" if reasoning else "msg")
        self.text = Rope()
        self.text.append(text)
        self.part_event = "reasoning_summary_part" if reasoning else "content_part"
        self.text_event = "reasoning_summary_text" if reasoning else "output_text"
        self.place = {"item_id": self.id, "summary_index" if reasoning else "content_index": 0}
        self.extras: Json = {} if reasoning else {"logprobs": []}

    def part(self) -> Json:
        if self.reasoning:
            return {"type": "summary_text", "text": str(self.text)}
        return {"type": "output_text", "text": str(self.text), "annotations": [], "logprobs": []}

    def item(self, status: str) -> Json:
        parts = [] if status == "in_progress" else [self.part()]
        if self.reasoning:
            return {"id": self.id, "type": "reasoning", "summary": parts}
        fields = {"role": "assistant", "status": status, "content": parts}
        return {"id": self.id, "type": "message", **fields}


def _call_item(call: ToolCall) -> Json:
    return {
        "id": _new_id("fc"),
        "type": "function_call",
        "status": "completed",
        "call_id": call.id,
        "name": call.name,
        "arguments": dumps(call.arguments),
    }


def _status(reply: Reply) -> str:
    return "incomplete" if reply.finish_reason == "length" else "completed"


class ResponsesRoute(Route):
    def __init__(self, body: Json) -> None:
        self.request = read_request(body)
        self.stream = bool(body.get("stream"))
        self.may_drop_turns = body.get("truncation") == "auto"
        self._output: list[Json] = []
        self._response = {
            **{
                key: usual if body.get(key) is None else body[key] for key, usual in _ECHOED.items()
            },
            "id": _new_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "model": self.request.model,
            "status": "in_progress",
            "store": False,
            "error": None,
            "incomplete_details": None,
            "output": self._output,
        }
        self._open: _TextItem | None = None
        self._sequence = itertools.count()
        self._started = False

    def whole(self, reply: Reply) -> Json:
        if reply.thinking:
            self._output.append(_TextItem(reasoning=True, text=reply.thinking).item("completed"))
        if reply.content or not reply.tool_calls:
            self._output.append(_TextItem(reasoning=False, text=reply.content).item(_status(reply)))
        self._output += map(_call_item, reply.tool_calls)
        return self._finished(reply)

    def frames(self, event: Event) -> bytes:
        frames = b""
        if not self._started:
            self._started = True
            frames += self._frame("created", response=self._response)
            frames += self._frame("in_progress", response=self._response)
        if isinstance(event, TextDelta | ThinkingDelta):
            return frames + self._write(event.text, reasoning=isinstance(event, ThinkingDelta))
        if isinstance(event, ThinkingEnd):
            return frames + self._close("completed")
        return frames + self._finish(event.reply) if isinstance(event, Done) else frames

    def failure(self, error: OllamaFixError) -> bytes:
        failed = {"status": "failed", "error": {"code": "server_error", "message": str(error)}}
        return self._frame("failed", response=self._response | failed)

    def _frame(self, name: str, /, **fields: object) -> bytes:
        kind = f"response.{name}"
        data = {"type": kind, "sequence_number": next(self._sequence), **fields}
        return b"event: %b\ndata: %b\n\n" % (kind.encode(), encode(data))

    def _item_frame(self, name: str, /, **fields: object) -> bytes:
        return self._frame(name, output_index=len(self._output), **fields)

    def _write(self, text: str, *, reasoning: bool) -> bytes:
        frames = (
            self._close("completed") if self._open and self._open.reasoning != reasoning else b""
        )
        if (item := self._open) is None:
            item = self._open = _TextItem(reasoning=reasoning)
            frames += self._item_frame("output_item.added", item=item.item("in_progress"))
            frames += self._item_frame(f"{item.part_event}.added", **item.place, part=item.part())
        item.text.append(text)
        delta = {**item.place, **item.extras, "delta": text}
        return frames + self._item_frame(f"{item.text_event}.delta", **delta)

    def _close(self, status: str) -> bytes:
        item, self._open = self._open, None
        if item is None:
            return b""
        text = {**item.place, **item.extras, "text": str(item.text)}
        frames = self._item_frame(f"{item.text_event}.done", **text)
        frames += self._item_frame(f"{item.part_event}.done", **item.place, part=item.part())
        return frames + self._complete(item.item(status))

    def _complete(self, item: Json) -> bytes:
        frame = self._item_frame("output_item.done", item=item)
        self._output.append(item)
        return frame

    def _finish(self, reply: Reply) -> bytes:
        frames = [] if reply.content or reply.tool_calls else [self._write("", reasoning=False)]
        frames.append(self._close(_status(reply)))
        for item in map(_call_item, reply.tool_calls):
            begun = item | {"status": "in_progress", "arguments": ""}
            whole = {"item_id": item["id"], "name": item["name"], "arguments": item["arguments"]}
            delta = {"item_id": item["id"], "delta": item["arguments"]}
            frames += [
                self._item_frame("output_item.added", item=begun),
                self._item_frame("function_call_arguments.delta", **delta),
                self._item_frame("function_call_arguments.done", **whole),
                self._complete(item),
            ]
        return b"".join([*frames, self._frame(_status(reply), response=self._finished(reply))])

    def _finished(self, reply: Reply) -> Json:
        cut = reply.finish_reason == "length"
        return self._response | {
            "status": _status(reply),
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "usage": {
                "input_tokens": reply.input_tokens,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": reply.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": reply.total_tokens,
            },
            REPORT_KEY: reply.report.to_dict(),
        }
