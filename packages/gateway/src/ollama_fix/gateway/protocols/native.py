"""Ollama's own routes."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ollama_fix.core import (
    REPORT_KEY,
    ChatRequest,
    Conversation,
    Done,
    EmbedRequest,
    Event,
    GenerateRequest,
    Json,
    OllamaFixError,
    RefusalError,
    Reply,
    ServerError,
    TextDelta,
    ThinkingDelta,
    build_request,
    call,
    encode,
)
from ollama_fix.gateway.route import Gateway, Route, TextRoute


class _Native(Route):
    stream_type = "application/x-ndjson"

    def frame(self, part: Any) -> bytes:
        return encode(part) + b"\n"

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        return {"error": str(error)}


class _NativeText(_Native, TextRoute):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self.stream = body.get("stream") is not False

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
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self.request = self.build(ChatRequest, body)
        self.may_drop_turns = body.get("truncate") is True
        self.passes_through |= not body.get("messages")  # a load or an unload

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
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self.request = self.build(GenerateRequest, body)
        makes_image = any(body.get(name) for name in ("width", "height", "steps"))
        self.passes_through |= makes_image or not body.get("prompt")

    def said(self, text: str, thinking: str) -> Json:
        return {"response": text, **_thinking(thinking)}


def _thinking(text: str) -> Json:
    return {"thinking": text} if text else {}


def _calls(reply: Reply) -> Json:
    calls = [made.to_dict() for made in reply.tool_calls]
    for index, made in enumerate(calls):
        made["function"]["index"] = index
    return {"tool_calls": calls} if calls else {}


class Embed(_Native):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self.request = build_request(EmbedRequest, body | {"normalize": True})
        self.passes_through = not body.get("input")  # a load

    def answer(self) -> Conversation[None]:
        result = yield from self.gateway.server.embed(self.request, self.gateway.settings)
        self.report = result.report
        yield self.shape(result.vectors, result.stats) | {REPORT_KEY: result.report.to_dict()}

    def shape(self, vectors: list[list[float]], stats: Json) -> Json:
        return stats | {"embeddings": vectors}


class OlderEmbed(Embed):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body | {"input": body.get("prompt")}, gateway)
        self.request = replace(self.request, normalize=False)

    def shape(self, vectors: list[list[float]], stats: Json) -> Json:
        return {"embedding": vectors[0]}


class Show(_Native):
    """Clients offer tools only to a model that lists them, and we supply them for any."""

    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self._body = body
        self.passes_through = gateway.settings.strict

    def answer(self) -> Conversation[None]:
        try:
            details = yield from call("/api/show", self._body)
        except RefusalError as refusal:
            raise ServerError(refusal.summary, status=refusal.status) from None
        capabilities = details.get("capabilities") or ()
        if "completion" in capabilities and "tools" not in capabilities:
            details["capabilities"] = [*capabilities, "tools"]
        yield details
