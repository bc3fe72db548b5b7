"""Translate between LlamaIndex's messages and the core's."""

from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ImageBlock,
    MessageRole,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)

from ollama_fix.core import Done, Event, InvalidRequestError, Reply, TextDelta, ThinkingDelta
from ollama_fix.core.jsonio import Json, decode, encode
from ollama_fix.core.report import REPORT_KEY

_EXTRAS = ("tool_call_id", "name", "thinking", "reasoning_content")


def to_core(message: ChatMessage) -> Json:
    result: Json = {"role": message.role.value, "content": ""}
    for block in message.blocks:
        if isinstance(block, TextBlock):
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
    if not (extras := message.additional_kwargs):
        return result
    calls = {"tool_calls": decode(encode(extras["tool_calls"]))} if "tool_calls" in extras else {}
    return {key: extras[key] for key in _EXTRAS if key in extras} | calls | result


def to_response(reply: Reply, delta: str | None = None) -> ChatResponse:
    calls = [
        ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=call.arguments)
        for call in reply.tool_calls
    ]
    outcome = {"finish_reason": reply.finish_reason, REPORT_KEY: reply.report.to_dict()}
    return ChatResponse(
        message=_message(reply.thinking, reply.content, calls),
        delta=delta,
        raw=reply.stats | outcome | {"message": reply.to_message(), "usage": reply.to_usage()},
        additional_kwargs=outcome if delta is None else outcome | {"thinking_delta": None},
    )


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
            return to_response(event.reply, delta="") if isinstance(event, Done) else None
        said = {"role": "assistant", "content": text, "thinking": thought}
        return ChatResponse(
            message=_message(self._thinking, self._content, []),
            delta=text,
            raw={"model": self._model, "message": said, "done": False},
            additional_kwargs={"thinking_delta": thought},
        )
