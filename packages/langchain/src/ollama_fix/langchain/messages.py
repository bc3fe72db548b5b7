"""Translate between LangChain's messages and the core's."""

import os
from collections.abc import Sequence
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

from ollama_fix.core import (
    REPORT_KEY,
    Done,
    Event,
    InvalidRequestError,
    Json,
    Reply,
    TextDelta,
    ThinkingDelta,
    dumps,
)
from ollama_fix.ollama import as_logprobs

# In an AI message, calls are read from `tool_calls`, and other providers' blocks mean nothing here.
_AI_BLOCKS = ("text", "reasoning", "thinking", "image", "image_url", "refusal")


def to_core(message: BaseMessage) -> Json:
    content: Any = message.content
    if not isinstance(content, str):
        blocks = [read for block in content if (read := _block(block)) != ""]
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
    if kind == "tool_use":  # ChatOllama skips it, in any message
        return ""
    if kind == "image_url":  # ChatOllama takes the path of a file here
        source = block.get("image_url")
        source = source.get("url") if isinstance(source, dict) else source
        if isinstance(source, str) and os.path.isfile(source):  # noqa: PTH113 (it never raises)
            return {"type": kind, "image_url": Path(source)}
    return block


def to_generation(reply: Reply, more: Json) -> ChatGeneration:
    message = AIMessage(
        reply.content,
        additional_kwargs={"reasoning_content": reply.thinking} if reply.thinking else {},
        tool_calls=[tool_call(name=c.name, args=c.arguments, id=c.id) for c in reply.tool_calls],
        usage_metadata=_usage(reply),
    )
    return ChatGeneration(
        message=message, generation_info=_info(reply, reply.stats.get("logprobs")) | more
    )


def to_chunk(event: Event) -> ChatGenerationChunk | None:
    if isinstance(event, TextDelta):
        message = AIMessageChunk(content=event.text)
    elif isinstance(event, ThinkingDelta):
        message = AIMessageChunk(content="", additional_kwargs={"reasoning_content": event.text})
    else:
        return last_chunk(event, {}) if isinstance(event, Done) else None
    info = {"logprobs": as_logprobs(event.logprobs)} if event.logprobs else None
    return ChatGenerationChunk(message=message, generation_info=info)


def last_chunk(event: Done, more: Json) -> ChatGenerationChunk:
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
    return ChatGenerationChunk(
        message=last, generation_info=_info(event.reply, event.logprobs) | more
    )


def _usage(reply: Reply) -> UsageMetadata:
    read, written = reply.input_tokens, reply.output_tokens
    return UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=reply.total_tokens)


def _info(reply: Reply, logprobs: Sequence[Json] | None) -> Json:
    return reply.stats | {
        "logprobs": as_logprobs(logprobs),
        "model_name": reply.stats.get("model"),
        "model_provider": "ollama",
        "finish_reason": reply.finish_reason,
        REPORT_KEY: reply.report.to_dict(),
    }
