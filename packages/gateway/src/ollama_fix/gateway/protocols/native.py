"""Ollama's own routes."""

from abc import abstractmethod
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from ollama_fix.core import (
    REPORT_KEY,
    ChatRequest,
    Done,
    EmbedRequest,
    Event,
    GenerateRequest,
    Json,
    OllamaFixError,
    Reply,
    Streaming,
    TextDelta,
    ThinkingDelta,
    build_request,
    encode,
)
from ollama_fix.gateway.bodies import Body, TextBody, ToolChoice
from ollama_fix.gateway.history import Message
from ollama_fix.gateway.route import Route
from ollama_fix.gateway.text_route import TextRoute
from ollama_fix.gateway.wire import read

_LIMITS_OF_OTHER_APIS = ("max_tokens", "max_completion_tokens")


class _TextBody(TextBody, kw_only=True):
    truncate: bool | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = None

    def keywords(self) -> Json:
        """Ollama ignores a stray `max_tokens`, at the top or among the options."""
        given = self.options or {}
        options = {name: given[name] for name in given if name not in _LIMITS_OF_OTHER_APIS}
        return super().keywords() | {"options": options}


class _ChatBody(_TextBody, kw_only=True):
    messages: list[Message] = []
    tools: list[Json] | None = None
    tool_choice: str | bool | ToolChoice | None = None
    parallel_tool_calls: bool | None = None


class _GenerateBody(_TextBody, kw_only=True):
    prompt: str = ""
    suffix: str | None = None
    system: str | None = None
    template: str | None = None
    context: list[int] | None = None
    raw: bool | None = None
    images: list[str] | None = None
    width: int = 0
    height: int = 0
    steps: int = 0


class _EmbedBody(Body, kw_only=True):
    input: str | Json | list[str | Json] = ""
    truncate: bool | None = None
    dimensions: int | None = None


class _OlderEmbedBody(Body, kw_only=True):
    prompt: str = ""

    ignored = ("input", "truncate", "dimensions")


class Native(Route):
    stream_type = "application/x-ndjson"

    def frame(self, part: Any) -> bytes:
        return encode(part) + b"\n"

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        return {"error": str(error)}


class _NativeText(Native, TextRoute):
    def streams(self, asked: object) -> bool:
        return asked is not False

    def closing_part(self, part: Json) -> Json | None:
        return part if part.get("done") else None

    def ping(self) -> bytes:
        return self.frame(self._line(self.said("", "")))

    @abstractmethod
    def said(self, text: str, thinking: str) -> Json:
        """The fields that hold the model's words."""

    def whole(self, reply: Reply) -> Json:
        return self._closing(reply) | self.said(reply.content, reply.thinking)

    def parts(self, event: Event) -> Iterable[Json]:
        if isinstance(event, TextDelta):
            line = self._line(self.said(event.text, ""))
        elif isinstance(event, ThinkingDelta):
            line = self._line(self.said("", event.text))
        elif isinstance(event, Done):
            line = self._closing(event.reply) | self.said("", "")
            line.pop("logprobs", None)
        else:
            return ()
        return [line | {"logprobs": list(event.logprobs)} if event.logprobs else line]

    def _line(self, said: Json) -> Json:
        now = datetime.now(UTC).isoformat().replace("+00:00", "Z")
        return {"model": self.model, "created_at": now, **said, "done": False}

    def _closing(self, reply: Reply) -> Json:
        reason = "length" if reply.finish_reason == "length" else "stop"
        outcome = {"done": True, "done_reason": reason, REPORT_KEY: reply.report.to_dict()}
        return self._line({}) | reply.stats | outcome


class Chat(_NativeText):
    path = "/api/chat"

    def translate(self, given: Json) -> None:
        body = read(_ChatBody, given)
        messages = [message.to_dict() for message in body.messages]
        self.request = self.build(ChatRequest, body, messages=messages)
        self.may_drop_turns = body.truncate is True
        self.passes_through |= not messages  # a load or an unload

    def said(self, text: str, thinking: str) -> Json:
        return {"message": {"role": "assistant", "content": text, **_thinking(thinking)}}

    def whole(self, reply: Reply) -> Json:
        whole = super().whole(reply)
        whole["message"] |= _calls(reply)
        return whole

    def parts(self, event: Event) -> Iterable[Json]:
        if not (isinstance(event, Done) and event.reply.tool_calls):
            return super().parts(event)
        message = self.said("", "")["message"] | _calls(event.reply)
        return [self._line({"message": message}), *super().parts(event)]


class Generate(_NativeText):
    path = "/api/generate"

    def translate(self, given: Json) -> None:
        body = read(_GenerateBody, given)
        self.request = self.build(GenerateRequest, body)
        makes_image = bool(body.width or body.height or body.steps)
        self.passes_through |= makes_image or not body.prompt

    def said(self, text: str, thinking: str) -> Json:
        return {"response": text, **_thinking(thinking)}


def _thinking(text: str) -> Json:
    return {"thinking": text} if text else {}


def _calls(reply: Reply) -> Json:
    calls = [made.to_dict() for made in reply.tool_calls]
    for index, made in enumerate(calls):
        made["function"]["index"] = index
    return {"tool_calls": calls} if calls else {}


class Embed(Native):
    path = "/api/embed"

    def translate(self, given: Json) -> None:
        body = read(_EmbedBody, given)
        self.request = build_request(EmbedRequest, body.keywords())
        self.passes_through = not body.input  # a load

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        result = yield from self.gateway.server.embed(self.request, self.gateway.settings)
        self.report = result.report
        yield self.shape(result.vectors, result.stats) | {REPORT_KEY: result.report.to_dict()}

    def shape(self, vectors: list[list[float]], stats: Json) -> Json:
        return stats | {"embeddings": vectors}


class OlderEmbed(Embed):
    path = "/api/embeddings"

    def translate(self, given: Json) -> None:
        body = read(_OlderEmbedBody, given)
        keywords = body.keywords() | {"input": body.prompt, "normalize": False}
        self.request = build_request(EmbedRequest, keywords)
        self.passes_through = not body.prompt

    def shape(self, vectors: list[list[float]], stats: Json) -> Json:
        return {"embedding": vectors[0]}
