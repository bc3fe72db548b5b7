"""Ask the server as a stock client would, and say what it did with the model's reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ollama_fix.core import Json, Kind, RefusalError, decode_object, parse_reply

ToolSpecs = Sequence[Mapping[str, Any]]


class Outcome(StrEnum):
    STRUCTURED = "structured call"
    AS_TEXT = "call as text"
    SWALLOWED = "swallowed"
    PARSER_ERROR = "swallowed (parser error)"
    FALSE_CALL = "false call"
    NO_ATTEMPT = "no attempt"
    REFUSED = "refused"


@dataclass
class RawReply:
    content: str = ""
    thinking: str = ""
    calls: list[Json] = field(default_factory=list)
    tokens: str = ""
    """What the model wrote, where the server shows it."""
    generated: int = 0
    read_tokens: int = 0
    cut: bool = False
    error: RefusalError | None = None

    @classmethod
    def read(cls, status: int, body: bytes) -> RawReply:
        """From `/api/chat`, whole or streamed, or from a whole reply of one of OpenAI's APIs."""
        reply = cls()
        if status != 200:
            return cls(error=RefusalError.read(status, body))
        for text in body.split(b"\n"):
            line = decode_object(text) or {}
            if line.get("error"):
                reply.error = RefusalError.read(status, text)
            choice = (line.get("choices") or [line])[0]
            message = choice.get("message") or {}
            reply.content += message.get("content") or ""
            reply.thinking += message.get("thinking") or message.get("reasoning") or ""
            reply.calls += [call["function"] for call in message.get("tool_calls") or ()]
            reply.tokens += "".join(token["token"] for token in line.get("logprobs") or ())
            reply.generated += line.get("eval_count") or 0
            reply.generated += (line.get("usage") or {}).get("completion_tokens", 0)
            reply.cut |= "length" in (choice.get("done_reason"), choice.get("finish_reason"))
            reply.read_tokens = line.get("prompt_eval_count") or reply.read_tokens
            for item in line.get("output") or ():
                reply.calls += [item] if item.get("type") == "function_call" else []
                reply.content += "".join(part.get("text", "") for part in item.get("content") or ())
        return reply

    def outcome(self, tools: ToolSpecs | None, *, withdrawn: bool) -> Outcome:
        """`withdrawn` says that ollama-fix took back a call of the server's for this request."""
        if self.error:
            return Outcome.PARSER_ERROR if self.error.may_be_a_parsers else Outcome.REFUSED
        if self.calls:
            return Outcome.FALSE_CALL if withdrawn else Outcome.STRUCTURED
        thought = f"<think>{self.thinking}</think>" if self.thinking else ""
        if _tries_to_call(thought + self.content, tools):
            return Outcome.AS_TEXT
        silent = self.generated > 1 and not (self.content or self.thinking)
        hidden = not self.thinking and len(self.tokens.strip()) > len(self.content.strip()) + 48
        if silent or hidden or _tries_to_call(self.tokens, tools):
            return Outcome.SWALLOWED
        return Outcome.NO_ATTEMPT

    def evidence(self) -> Json:
        facts = vars(self) | {"error": self.error and self.error.message}
        return {name: value for name, value in facts.items() if value}


def _tries_to_call(text: str, tools: ToolSpecs | None) -> bool:
    parsed = parse_reply(text, tools)
    return bool(parsed.tool_calls) or Kind.CALL_REJECTED in parsed.report.kinds
