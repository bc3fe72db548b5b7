"""The shared core. Other packages import only the names that are listed here."""

from ollama_fix.core.client.clients import AsyncClient, Client
from ollama_fix.core.client.drivers import adrive, drive, name_failure
from ollama_fix.core.client.loops import PerLoop, on_asyncio
from ollama_fix.core.client.recalls import impatient
from ollama_fix.core.client.stock_errors import like_stock
from ollama_fix.core.operations.server import Server
from ollama_fix.core.operations.tracing import continuing_trace, nest_spans_under
from ollama_fix.core.prompt.messages import UNKNOWN_FIELDS, read_messages
from ollama_fix.core.reply.source import Lines
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.hosts import (
    authorization_for,
    environment_key,
    is_loopback,
    resolve_host,
)
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import (
    CONVERSATION_HEADER,
    READ,
    Conversation,
    Send,
    Streaming,
    ask,
    call,
    read_all,
)
from ollama_fix.core.text.dialects import ArgumentTags, Head, ThinkingTags, Wrapper
from ollama_fix.core.text.grammar import register_dialect
from ollama_fix.core.tools.judge import parse_reply
from ollama_fix.core.tools.toolbox import DEFINED_IN_HISTORY
from ollama_fix.core.types.errors import (
    FlawedReplyError,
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
    also_catchable_as,
    require,
)
from ollama_fix.core.types.events import (
    Done,
    Embeddings,
    Event,
    Reply,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingStart,
    ToolCall,
)
from ollama_fix.core.types.jsonio import (
    Json,
    decode,
    decode_leniently,
    decode_object,
    dumps,
    encode,
)
from ollama_fix.core.types.keywords import (
    THINKING_KEYWORDS,
    build_request,
    known_keywords,
    refuse_unsupported,
)
from ollama_fix.core.types.options import OPTION_NAMES, merge_options
from ollama_fix.core.types.report import REPORT_KEY, Finding, Kind, Report
from ollama_fix.core.types.requests import ChatRequest, EmbedRequest, GenerateRequest
from ollama_fix.core.types.settings import Settings
from ollama_fix.core.window.estimate import size_of_text
from ollama_fix.core.window.limits import largest_window
from ollama_fix.core.window.store import SHARED_STORE, Store

__all__ = [
    "CONVERSATION_HEADER",
    "DEFINED_IN_HISTORY",
    "OPTION_NAMES",
    "READ",
    "REPORT_KEY",
    "SHARED_STORE",
    "THINKING_KEYWORDS",
    "UNKNOWN_FIELDS",
    "ArgumentTags",
    "AsyncClient",
    "ChatRequest",
    "Client",
    "Conversation",
    "Done",
    "EmbedRequest",
    "Embeddings",
    "Event",
    "Finding",
    "FlawedReplyError",
    "GenerateRequest",
    "Head",
    "InvalidRequestError",
    "Json",
    "Kind",
    "LimitError",
    "Lines",
    "ModelInfo",
    "ModelNotFoundError",
    "OllamaFixError",
    "OutOfMemoryError",
    "OutputCutError",
    "PerLoop",
    "PromptTooLargeError",
    "RefusalError",
    "Reply",
    "Report",
    "Send",
    "Server",
    "ServerError",
    "ServerTimeoutError",
    "ServerUnavailableError",
    "Settings",
    "Store",
    "StreamEndedError",
    "Streaming",
    "TextDelta",
    "ThinkingDelta",
    "ThinkingEnd",
    "ThinkingStart",
    "ThinkingTags",
    "ToolCall",
    "UnusableReplyError",
    "Wrapper",
    "adrive",
    "also_catchable_as",
    "ask",
    "authorization_for",
    "build_request",
    "call",
    "continuing_trace",
    "decode",
    "decode_leniently",
    "decode_object",
    "drive",
    "dumps",
    "encode",
    "environment_key",
    "impatient",
    "is_loopback",
    "known_keywords",
    "largest_window",
    "like_stock",
    "merge_options",
    "name_failure",
    "nest_spans_under",
    "on_asyncio",
    "parse_reply",
    "read_all",
    "read_messages",
    "refuse_unsupported",
    "register_dialect",
    "require",
    "resolve_host",
    "size_of_text",
]
