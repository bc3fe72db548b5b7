"""Ollama's own `/api/chat`, as a translated route."""

from datetime import UTC, datetime

from ollama_fix.core import Done, Event, OllamaFixError, Reply, TextDelta, ThinkingDelta
from ollama_fix.core.jsonio import Json, encode
from ollama_fix.core.keywords import build_request
from ollama_fix.core.report import REPORT_KEY
from ollama_fix.openai_compat.route import Route


class NativeRoute(Route):
    stream_type = "application/x-ndjson"

    def __init__(self, body: Json) -> None:
        self.request = build_request(body.get("messages") or [], body, raise_on_cut=False)
        self.stream = body.get("stream") is not False
        self.may_drop_turns = body.get("truncate") is True
        self.generates = bool(body.get("messages")) and not body.get("_debug_render_only")

    def whole(self, reply: Reply) -> Json:
        message = reply.to_message()
        for index, call in enumerate(message.get("tool_calls", ())):
            call["function"]["index"] = index
        reason = "length" if reply.finish_reason == "length" else "stop"
        closing = {"message": message, "done_reason": reason, REPORT_KEY: reply.report.to_dict()}
        return reply.stats | closing

    def frames(self, event: Event) -> bytes:
        if isinstance(event, TextDelta):
            return self._line(content=event.text)
        if isinstance(event, ThinkingDelta):
            return self._line(thinking=event.text)
        if not isinstance(event, Done):
            return b""
        last = self.whole(event.reply)
        calls = last["message"].get("tool_calls")
        last["message"] = {"role": "assistant", "content": ""}
        return (self._line(tool_calls=calls) if calls else b"") + encode(last) + b"\n"

    def _line(self, **said: object) -> bytes:
        message = {"role": "assistant", "content": "", **said}
        line = {"model": self.request.model, "created_at": datetime.now(UTC), "message": message}
        return encode(line | {"done": False}) + b"\n"

    @staticmethod
    def error_body(error: OllamaFixError) -> Json:
        return {"error": str(error)}

    def failure(self, error: OllamaFixError) -> bytes:
        return encode(self.error_body(error)) + b"\n"
