"""The shared core: context sizing, tool-call extraction and thinking, over `/api/chat`."""

from ollama_fix.core.client import AsyncClient, Client
from ollama_fix.core.errors import (
    InvalidRequestError,
    LimitError,
    ModelNotFoundError,
    OllamaFixError,
    OutOfMemoryError,
    OutputCutError,
    PromptTooLargeError,
    ServerError,
    ServerTimeoutError,
    ServerUnavailableError,
    StreamEndedError,
    UnusableReplyError,
)
from ollama_fix.core.events import (
    Done,
    Event,
    Reply,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingStart,
    ToolCall,
)
from ollama_fix.core.parsing.dialects import ArgumentTags, Head, ThinkingTags, Wrapper
from ollama_fix.core.parsing.grammar import register_dialect
from ollama_fix.core.parsing.scanner import parse_reply
from ollama_fix.core.report import Finding, Kind, Report
from ollama_fix.core.request import ChatRequest
from ollama_fix.core.settings import Settings

__all__ = [
    "ArgumentTags",
    "AsyncClient",
    "ChatRequest",
    "Client",
    "Done",
    "Event",
    "Finding",
    "Head",
    "InvalidRequestError",
    "Kind",
    "LimitError",
    "ModelNotFoundError",
    "OllamaFixError",
    "OutOfMemoryError",
    "OutputCutError",
    "PromptTooLargeError",
    "Reply",
    "Report",
    "ServerError",
    "ServerTimeoutError",
    "ServerUnavailableError",
    "Settings",
    "StreamEndedError",
    "TextDelta",
    "ThinkingDelta",
    "ThinkingEnd",
    "ThinkingStart",
    "ThinkingTags",
    "ToolCall",
    "UnusableReplyError",
    "Wrapper",
    "parse_reply",
    "register_dialect",
]
