"""Translate between LlamaIndex's messages and the core's."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import ollama
from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ImageBlock,
    MessageRole,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)

from ollama_fix.core import (
    REPORT_KEY,
    Done,
    Event,
    InvalidRequestError,
    Json,
    Reply,
    TextDelta,
    ThinkingDelta,
    decode,
    encode,
)
from ollama_fix.ollama import as_logprobs

_RAW = dict.fromkeys(ollama.ChatResponse.model_fields)
_EXTRAS = ("tool_call_id", "name", "thinking", "reasoning_content")


def to_core(message: ChatMessage) -> Json:
    result: Json = {"role": message.role.value, "content": ""}
    files = []
    for block in message.blocks:
        if message.role is MessageRole.TOOL and (file := _as_file(block)):
            files.append(file)
        elif isinstance(block, TextBlock):
            result["content"] += block.text
        elif isinstance(block, ThinkingBlock):
            result["thinking"] = result.get("thinking", "") + (block.content or "")
        elif isinstance(block, ImageBlock):
            image = block.resolve_image(as_base64=True).read().decode()
            result.setdefault("images", []).append(image)
        elif isinstance(block, ToolCallBlock):
            call = {"id": block.tool_call_id, "name": block.tool_name, "args": block.tool_kwargs}
            result.setdefault("tool_calls", []).append(call)
        elif block.block_type != "cache":
            raise InvalidRequestError(
                f"Ollama cannot take a {type(block).__name__}. Send text or images."
            )
    if files:
        result["content"] = [*filter(None, [result["content"]]), *files]
    if not (extras := message.additional_kwargs):
        return result
    calls = {"tool_calls": decode(encode(extras["tool_calls"]))} if "tool_calls" in extras else {}
    return {key: extras[key] for key in _EXTRAS if key in extras} | calls | result


def _as_file(block: Any) -> Json | None:
    """What a tool returned and no model on Ollama can read. The core says so in its place."""
    if block.block_type not in ("document", "audio", "video"):
        return None
    return {
        "type": "file",
        "filename": getattr(block, "title", None) or (block.path and block.path.name),
        "mime_type": getattr(block, f"{block.block_type}_mimetype", None),
        "url": block.url and str(block.url),
    }


def to_response(reply: Reply, end: Done | None = None) -> ChatResponse:
    """The whole reply, or with `end` the last response of a stream."""
    calls = [
        ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=call.arguments)
        for call in reply.tool_calls
    ]
    outcome = {"finish_reason": reply.finish_reason, REPORT_KEY: reply.report.to_dict()}
    said = reply.to_message() | ({"content": "", "thinking": None} if end else {})
    logprobs = end.logprobs if end else reply.stats.get("logprobs")
    raw = _raw(said, logprobs, reply.stats) | outcome | {"usage": reply.to_usage()}
    return ChatResponse(
        message=_message(reply.thinking, reply.content, calls),
        delta="" if end else None,
        raw=raw,
        additional_kwargs=outcome | {"thinking_delta": None} if end else outcome,
    )


def _raw(said: Json, logprobs: Sequence[Json] | None, fields: Json) -> Json:
    return {**_RAW, **fields, "message": ollama.Message(**said), "logprobs": as_logprobs(logprobs)}


def _message(thinking: str, content: str, calls: list[ToolCallBlock]) -> ChatMessage:
    blocks: list[Any] = [ThinkingBlock(content=thinking)] if thinking else []
    blocks += [TextBlock(text=content), *calls]
    return ChatMessage(role=MessageRole.ASSISTANT, blocks=blocks)


class Streamed:
    """Each response in a LlamaIndex stream holds the whole message so far."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._thinking = self._content = ""

    def respond(self, event: Event) -> ChatResponse | None:
        text, thought = "", None
        if isinstance(event, TextDelta):
            text = event.text
            self._content += text
        elif isinstance(event, ThinkingDelta):
            thought = event.text
            self._thinking += thought
        else:
            return to_response(event.reply, event) if isinstance(event, Done) else None
        now = datetime.now(UTC).isoformat()
        said = {"role": "assistant", "content": text, "thinking": thought}
        return ChatResponse(
            message=_message(self._thinking, self._content, []),
            delta=text,
            raw=_raw(
                said, event.logprobs, {"model": self._model, "created_at": now, "done": False}
            ),
            additional_kwargs={"thinking_delta": thought},
        )
