"""Compact a conversation of the Responses API into one item, and expand that item again.

The item is in Ollama's own format, so a session can move between Ollama and us.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ollama_fix.core import (
    ChatRequest,
    InvalidRequestError,
    Json,
    Kind,
    Reply,
    UnusableReplyError,
    decode_leniently,
    encode,
    read_messages,
)
from ollama_fix.gateway.history import Message
from ollama_fix.gateway.wire import Wire, read

_FORMAT, _VERSION = "ollama_compaction", 1
_RECALL = "ollama_compaction_summary"
_ASK = (
    "Stop working for now. This conversation is about to be replaced by your summary of it. "
    "Write that summary for the agent who goes on from here: what the user wants, in their own "
    "words where those matter, the constraints and decisions, the files that were read or "
    "changed, what succeeded and what failed, and what is to be done next."
)
# An agent's model has been calling tools for the whole chat, and may not stop now.
_SAVE = {
    "name": "create_summary",
    "description": "Hand in the summary of the conversation.",
    "parameters": {"properties": {"summary": {"type": "string"}}, "required": ["summary"]},
}
_SHORTENED = "The oldest part of the conversation did not fit, and is missing from this summary."


class _Payload(Wire, kw_only=True):
    type: str
    version: int
    summary: str
    retained: list[Message] = []


def expand(payload: str) -> list[Json]:
    """The messages that an item stands for. The summary is a result, which has no authority."""
    given = decode_leniently(payload)
    if not isinstance(given, dict) or (given.get("type"), given.get("version")) != (
        _FORMAT,
        _VERSION,
    ):
        raise InvalidRequestError(
            "A compaction item was made by another service, and cannot be read. Start a new chat."
        )
    saved = read(_Payload, given, "A compaction item")
    call_id = f"call_ollama_compaction_{zlib.crc32(payload.encode()):08x}"
    return [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "name": _RECALL}]},
        {"role": "tool", "tool_call_id": call_id, "content": saved.summary},
        *(message.to_dict() for message in saved.retained),
    ]


def request_for_summary(chat: ChatRequest) -> ChatRequest:
    options = {name: value for name, value in chat.options.items() if name != "num_predict"}
    messages = [*chat.messages, {"role": "user", "content": _ASK}]
    return replace(
        chat, messages=messages, tools=[_SAVE], tool_choice=None, format=None, options=options
    )


def item_of(chat: ChatRequest, reply: Reply) -> Json:
    handed_in = (call.arguments.get("summary") for call in reply.tool_calls)
    summary = next((text for text in handed_in if isinstance(text, str)), "") or reply.content
    if not summary.strip():
        raise UnusableReplyError(
            "The model wrote no summary, so the conversation is unchanged. Ask again."
        )
    if Kind.MESSAGES_DROPPED in reply.report.kinds:
        summary = f"{_SHORTENED}\n\n{summary}"
    retained = _still_needed(read_messages(chat.messages))
    payload: Json = {
        "type": _FORMAT,
        "version": _VERSION,
        "summary": summary.strip(),
        "retained": retained,
    }
    if names := {
        str(index): {"name": message["tool_name"]}
        for index, message in enumerate(retained)
        if _is_standalone(message)
    }:
        payload["standalone_names"] = names
    return {"type": "compaction", "encrypted_content": encode(payload).decode()}


def _still_needed(messages: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The results that the model has yet to act on, and outputs that can hold its task."""
    turns = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    calls = messages[turns[-1]].get("tool_calls", ()) if turns else ()
    is_open = any(call["function"]["name"] != _RECALL for call in calls)
    start = turns[-1] if is_open else len(messages)
    return [
        message
        for index, message in enumerate(messages)
        if _is_standalone(message) or (index >= start and message["role"] in ("assistant", "tool"))
    ]


def _is_standalone(message: Mapping[str, Any]) -> bool:
    return "tool_name" in message and "tool_call_id" not in message
