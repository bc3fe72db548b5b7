"""A reply, and the events that stream it: thinking and text, then `Done`."""

import secrets
import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Report

_AS_LETTERS = (string.ascii_lowercase.encode() * 10)[:256]


def new_call_id() -> str:
    """Only letters, so that every id weighs the same when a prompt's size is estimated."""
    return "call_" + secrets.token_bytes(24).translate(_AS_LETTERS).decode()


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Json
    id: str = field(default_factory=new_call_id, compare=False)

    def to_dict(self) -> Json:
        return {"id": self.id, "function": {"name": self.name, "arguments": self.arguments}}


@dataclass(frozen=True, slots=True)
class Reply:
    content: str = ""
    thinking: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    finish_reason: Literal["stop", "length", "tool_calls"] = "stop"
    report: Report = field(default_factory=Report)
    stats: Json = field(default_factory=dict)
    """The server's closing fields: model, token counts, durations, and logprobs if asked for."""

    @property
    def input_tokens(self) -> int:
        return int(self.stats.get("prompt_eval_count", 0))

    @property
    def cached_tokens(self) -> int | None:
        """The input tokens that the server did not have to read again, where it says."""
        return self.stats.get("prompt_eval_cached_count")

    @property
    def output_tokens(self) -> int:
        return int(self.stats.get("eval_count", 0))

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def to_usage(self) -> Json:
        """The token counts under OpenAI's names, which LlamaIndex uses too."""
        return {
            "prompt_tokens": self.input_tokens,
            "completion_tokens": self.output_tokens,
            "total_tokens": self.total_tokens,
        }

    def to_message(self) -> Json:
        """The assistant message to store and to send back on the next turn."""
        message: Json = {"role": "assistant", "content": self.content}
        if self.thinking:
            message["thinking"] = self.thinking
        if self.tool_calls:
            message["tool_calls"] = [call.to_dict() for call in self.tool_calls]
        return message


@dataclass(frozen=True, slots=True)
class ThinkingStart:
    pass


@dataclass(frozen=True, slots=True)
class ThinkingDelta:
    text: str
    logprobs: Sequence[Json] = ()


@dataclass(frozen=True, slots=True)
class ThinkingEnd:
    pass


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str
    logprobs: Sequence[Json] = ()
    """If asked for, those of the tokens that were generated since the last event."""


@dataclass(frozen=True, slots=True)
class Done:
    """The last event. Calls are released here, together."""

    reply: Reply
    logprobs: Sequence[Json] = ()


@dataclass(frozen=True, slots=True)
class Embeddings:
    vectors: list[list[float]]
    report: Report = field(default_factory=Report)
    stats: Json = field(default_factory=dict)


type Delta = ThinkingDelta | TextDelta
Event = ThinkingStart | ThinkingDelta | ThinkingEnd | TextDelta | Done
