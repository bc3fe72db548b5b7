"""Say when a turn made the server read again much that the last one had read, and why."""

from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.messages import Message
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.window.counts import Counted, Outline
from ollama_fix.core.window.estimate import size_of_messages

_MUCH = 1024  # tokens
_CAUSES = {
    "system": "the system prompt changed",
    "tools": "the tools changed",
    "message": "message {position} changed",
    "load": "the model was loaded again",
    "server": "its template rewrote earlier turns, or another chat took the server's cache",
}


def rereading(
    earlier: Counted, now: Counted, messages: list[Message], cached: int, seconds: float, loads: int
) -> Finding | None:
    again = min(earlier.tokens, now.tokens) - cached
    if again < _MUCH or len(now.outline.messages) <= len(earlier.outline.messages):
        return None
    where: Json = {"part": "load"} if loads else _parting(earlier.outline, now.outline, messages)
    if "position" in where and size_of_messages(messages[where["position"] :]).most < again:
        where = {"part": "server"}  # the change is too near the end to explain it
    seconds = round(seconds * again / (now.tokens - cached), 2)
    cause = _CAUSES[where["part"]].format(**where)
    message = f"The server read {again:,} tokens again, in {seconds:.1f} s, because {cause}."
    return Finding(Kind.PROMPT_REREAD, message, {"tokens": again, "seconds": seconds, **where})


def _parting(earlier: Outline, now: Outline, messages: list[Message]) -> Json:
    pairs = enumerate(zip(earlier.messages, now.messages, strict=False))
    position = next((at for at, (old, new) in pairs if old != new), None)
    if position == 0 and messages[0]["role"] == "system":
        return {"part": "system"}
    if earlier.frame != now.frame:
        return {"part": "tools"}
    return {"part": "server"} if position is None else {"part": "message", "position": position}
