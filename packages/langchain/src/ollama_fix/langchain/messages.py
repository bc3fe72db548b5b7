"""Translate between LangChain's messages and the core's."""

import os
from pathlib import Path
from typing import Any

from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    ChatMessage,
    FunctionMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.messages.ai import UsageMetadata
from langchain_core.messages.tool import tool_call, tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk

from ollama_fix.core import Done, Event, InvalidRequestError, Reply, TextDelta, ThinkingDelta
from ollama_fix.core.jsonio import Json, dumps
from ollama_fix.core.report import REPORT_KEY

# In an AI message, calls are read from `tool_calls`, and other providers' blocks mean nothing here.
_AI_BLOCKS = ("text", "reasoning", "thinking", "image", "image_url", "refusal")


def to_core(message: BaseMessage) -> Json:
    content: Any = message.content
    if not isinstance(content, str):
        blocks = [_block(block) for block in content]
        if isinstance(message, AIMessage):
            blocks = [b for b in blocks if isinstance(b, str) or b.get("type") in _AI_BLOCKS]
        content = blocks
    if isinstance(message, HumanMessage):
        return {"role": "user", "content": content}
    if isinstance(message, AIMessage):
        calls = [*message.tool_calls, *(c for c in message.invalid_tool_calls if c["name"])]
        thinking = message.additional_kwargs.get("reasoning_content")
        extras = {"tool_calls": calls, "thinking": thinking} if calls or thinking else {}
        return {"role": "assistant", "content": content, **extras}
    if isinstance(message, ToolMessage | FunctionMessage):
        call_id = getattr(message, "tool_call_id", None)
        return {"role": "tool", "content": content, "name": message.name, "tool_call_id": call_id}
    if isinstance(message, SystemMessage | ChatMessage):
        return {"role": getattr(message, "role", "system"), "content": content}
    raise InvalidRequestError(
        f"Ollama cannot take a {type(message).__name__}. Use human, AI, system or tool messages."
    )


def _block(block: Any) -> Any:
    kind = block.get("type") if isinstance(block, dict) else None
    if kind == "non_standard":
        return str(block.get("value", ""))
    if kind == "image_url":  # ChatOllama takes the path of a file here
        source = block.get("image_url")
        source = source.get("url") if isinstance(source, dict) else source
        if isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113 (it never raises)
            return {"type": kind, "image_url": Path(source)}
    return block


def to_generation(reply: Reply) -> ChatGeneration:
    message = AIMessage(
        reply.content,
        additional_kwargs={"reasoning_content": reply.thinking} if reply.thinking else {},
        tool_calls=[tool_call(name=c.name, args=c.arguments, id=c.id) for c in reply.tool_calls],
        usage_metadata=_usage(reply),
    )
    return ChatGeneration(message=message, generation_info=_info(reply))


def to_chunk(event: Event) -> ChatGenerationChunk | None:
    if isinstance(event, TextDelta):
        return ChatGenerationChunk(message=AIMessageChunk(content=event.text))
    if isinstance(event, ThinkingDelta):
        thinking = {"reasoning_content": event.text}
        return ChatGenerationChunk(message=AIMessageChunk(content="", additional_kwargs=thinking))
    if not isinstance(event, Done):
        return None
    calls = [
        tool_call_chunk(name=call.name, args=dumps(call.arguments), id=call.id, index=index)
        for index, call in enumerate(event.reply.tool_calls)
    ]
    last = AIMessageChunk(
        content="",
        tool_call_chunks=calls,
        usage_metadata=_usage(event.reply),
        chunk_position="last",
    )
    return ChatGenerationChunk(message=last, generation_info=_info(event.reply))


def _usage(reply: Reply) -> UsageMetadata:
    read, written = reply.input_tokens, reply.output_tokens
    return UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=reply.total_tokens)


def _info(reply: Reply) -> Json:
    return reply.stats | {
        "model_name": reply.stats.get("model"),
        "model_provider": "ollama",
        "finish_reason": reply.finish_reason,
        REPORT_KEY: reply.report.to_dict(),
    }
