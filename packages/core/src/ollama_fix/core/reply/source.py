"""Turn the lines of `/api/chat` or `/api/generate` into one stream of pieces."""

import re
from collections.abc import Sequence

from ollama_fix.core.reply.pieces import ParsedCall, Piece, Thought
from ollama_fix.core.reply.repeats import Echo
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.orders import check_size, not_ollama
from ollama_fix.core.types import jsonio
from ollama_fix.core.types.errors import StreamEndedError
from ollama_fix.core.types.events import ToolCall, new_call_id
from ollama_fix.core.types.jsonio import Json

_TEXT_FIELDS = ("message", "response", "thinking", "logprobs", "tool_calls")
_MOST_REPEATS = 30
_LONGEST_TOKEN = 16
_REPEATED = re.compile(r"(\S{1,16})(?:\s*+\1){20}\s*+$|\s{20}$")


class FlushedCall(ParsedCall):
    """The parser gave it up only because the reply was over, so it may be half a call."""

    __slots__ = ()


class Lines:
    """Splits bytes, not text: U+2028 is no line end here, and a character may be half read."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """The lines that `data` completes. Empty data is the end of the body."""
        lines, partial = data.split(b"\n"), self._partial
        if partial and (len(lines) > 1 or not data):
            lines[0] = bytes(partial + lines[0])
            partial.clear()
        if data and (rest := lines.pop()):
            partial += rest
            check_size(len(partial))
        return lines


class Source:
    """`thought` and `said` drop a repeat of an earlier part, and `stops` end the text."""

    def __init__(
        self,
        *,
        thought: Echo | None = None,
        said: Echo | None = None,
        stops: Sequence[str] = (),
        flushes_calls: bool = False,
        repeats_first_token: bool = False,
    ) -> None:
        self._thought, self._said, self._stops = thought, said, [stop for stop in stops if stop]
        self._flushes_calls, self._repeats_first_token = flushes_calls, repeats_first_token
        self._unstopped = ""
        self._answered = self._has_text = False
        self.logprobs: list[Json] = []
        self.stats: Json | None = None
        """The server's last line, once it has come. Nothing else means success."""
        self.stopped = False
        """We met a stop sequence that the server ignored."""

    def feed(self, text: bytes, *, last: bool) -> list[Piece]:
        line = jsonio.decode(text)
        if type(line) is not dict or not ("done" in line or "message" in line) or "error" in line:
            if isinstance(line, dict) and line.get("error"):
                raise RefusalError.read(200, text)
            if not text.strip() or (last and line is None and text.startswith(b"{")):
                return []  # it was cut short, and the missing `done` will say so
            raise not_ollama(text)
        message = line.get("message") or line
        content = message.get("content") or message.get("response") or ""
        thinking = message.get("thinking") or message.get("reasoning")
        if "logprobs" in line:
            self.logprobs += line["logprobs"] or ()
        if line.get("done"):
            self.stats = {key: value for key, value in line.items() if key not in _TEXT_FIELDS}
        if self._said or self._stops or self._repeats_first_token:
            content = self._filter(content, line)
        if thinking and self._thought:
            thinking = self._thought.feed(thinking)
        pieces: list[Piece] = [Thought(thinking)] if thinking else []
        if content:
            pieces.append(content)
        if calls := message.get("tool_calls"):
            parsed = [ParsedCall(_read_call(call)) for call in calls]
            if self._flushes_calls and self.stats:
                parsed[-1] = FlushedCall(parsed[-1].call, cut=line.get("done_reason") == "length")
            # In mid-stream, a few characters beside a call are the rest of its last token.
            follows = self._has_text and self.stats is None and 0 < len(content) <= _LONGEST_TOKEN
            at = len(pieces) - follows
            pieces[at:at] = parsed
        elif content:
            self._has_text = True
        return pieces

    def _filter(self, content: str, line: Json) -> str:
        done = self.stats is not None
        # With `{` as its tag, the generic parser ends by repeating part of a first token like `[{`.
        if self._repeats_first_token and done and self._answered and content[:1] in ("{", "["):
            content = ""
        self._answered |= bool(content.strip())
        if self._said:
            content = self._said.feed(content)
            if done and line.get("done_reason") != "length":
                content += self._said.flush()
        return self._until_stop(content, line) if self._stops else content

    def _until_stop(self, content: str, line: Json) -> str:
        text, stops = self._unstopped + content, self._stops
        if found := [(at, stop) for stop in stops if (at := text.find(stop)) >= 0]:
            at, stop = min(found)
            closing = self.stats or {"model": line.get("model"), "done": True}
            self.stats, self.stopped = closing | {"done_reason": "stop", "stop": stop}, True
            return text[:at]
        starts = (n for stop in stops for n in range(1, len(stop)) if text.endswith(stop[:n]))
        end = len(text) - (0 if self.stats else max(starts, default=0))
        self._unstopped = text[end:]
        return text[:end]


def _read_call(call: Json) -> ToolCall:
    function = call["function"]
    arguments = function.get("arguments") or {}
    if isinstance(arguments, str):
        arguments = jsonio.decode_object(arguments) or {}
    return ToolCall(function.get("name", ""), arguments, call.get("id") or new_call_id())


def ended_early(pieces: Sequence[Piece]) -> StreamEndedError:
    """Ollama sends no error in either case, so only the text can tell them apart."""
    text = "".join(piece for piece in pieces[-_MOST_REPEATS:] if isinstance(piece, str))
    if text and _REPEATED.search(text[-1000:]):
        cause = "as it does when the model repeats one token 30 times. Raise repeat_penalty"
    else:
        cause = "as it does when its runner fails in mid-reply. See the server's log"
    return StreamEndedError(f"Ollama ended the reply without finishing it, {cause}, or try again.")
