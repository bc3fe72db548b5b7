"""Recover from `logprobs` the text that the server's parser swallowed.

The server's text is the default. Raw tokens that it has not accounted for are kept, and once they
start with call markup that we know, the scanner follows the raw text to the end of the reply.

The tap is lossy. The generic thinking parser drops its tags from it, a parser error drops the last
token, and a character split over two tokens becomes U+FFFD.
"""

import re
from collections.abc import Callable, Sequence

from ollama_fix.core.parsing.cursor import Cursor, Ending, Wait
from ollama_fix.core.parsing.grammar import any_of, grammar
from ollama_fix.core.parsing.scanner import Scanner
from ollama_fix.core.rope import Rope
from ollama_fix.core.server.backend import Backend

DAMAGED = "\ufffd"

_WIDE = re.compile(r"[^\x00-\x7f]+")
_TAG = re.compile(r"<[^<>]{0,48}>|\[[A-Z_/]{1,32}\]|\s+")
_CLOSER_TAIL = re.compile(r"\w{0,16}[>\]]")
_END_OF_CALL = re.compile(r"^(?:\s*(?:[\]}]|<[^<>]{1,48}>(?!\s*[\[{])|\[/\w{1,32}\]))*")
_MOST_HEADER_CHARACTERS = 24


def mend(raw: str, delivered: str) -> str:
    """Take the characters that the tap damaged from the text that the server delivered."""
    if DAMAGED not in raw:
        return raw
    intact = iter(_WIDE.findall(delivered))
    return _WIDE.sub(lambda run: next(intact, run[0]), raw)


class Tap:
    def __init__(
        self,
        scanner: Scanner,
        backend: Backend,
        deliver: Callable[[str, str], None],
        stops: Sequence[str],
    ) -> None:
        self._scanner = scanner
        self._generic = backend.generic
        self._deliver = deliver
        self._stops = stops
        self._pending: Cursor | None = None
        self._watching: Wait[None] | None = None
        self._in_thinking = False
        self._may_hold_tag = backend.generic and backend.thinking
        self._after_call = False
        self.following = False
        self.followed = Rope()
        self.recovered = False

    def feed(self, raw: str, thinking: str, content: str) -> None:
        if raw == content and self._pending is None and not self.following:
            self._in_thinking = self._may_hold_tag = False
            self._deliver(thinking, content)
            return
        raw = mend(raw, thinking + content)
        if self.following:
            self._follow(raw)
            return
        if thinking or content:
            raw = self._account(self.take() + raw, thinking, content)
        elif self._may_hold_tag:  # the token may start with the end of the thinking closer
            self._may_hold_tag = False
            raw = raw[tail.end() :] if (tail := _CLOSER_TAIL.match(raw)) else raw
        if raw:
            self._hold(raw)

    def _account(self, raw: str, thinking: str, content: str) -> str:
        """Pass on what the server delivered, and return the raw text after it."""
        was_thinking, self._in_thinking = self._in_thinking, not content
        self._may_hold_tag = self._generic and not content
        if self._generic and not content:
            self._deliver(thinking, "")
            closer = grammar().lone_closer.search(raw)
            self._may_hold_tag = closer is None
            return raw[closer.end() :] if closer else ""
        before, found, after = (
            raw.rpartition(content)
            if thinking and content
            else (raw.partition(content or thinking))
        )
        if found and not (thinking or was_thinking or self._after_call) and self._is_text(before):
            self.recovered, content = True, before + content
        self._after_call = False
        self._deliver(thinking, content)
        return after if found else ""

    def _is_text(self, raw: str) -> bool:
        """Whether there is more here than the markup that a parser rightly removes."""
        return len(raw) > _MOST_HEADER_CHARACTERS < len(_TAG.sub("", raw))

    def _hold(self, raw: str) -> None:
        if self._pending is None:
            self._pending = Cursor()
            self._watching = self._watch(self._pending)
        self._pending.feed(raw)
        if self._watching is not None:
            next(self._watching, None)
        else:
            self._pending.pos = len(self._pending.text)

    def _watch(self, cursor: Cursor) -> Wait[None]:
        rules = grammar()
        while rules.may_start_marker((yield from cursor.skip())):
            if (yield from cursor.sees(rules.call_opener)):
                self.follow()
                break
            if self._generic:
                break
            if (yield from cursor.match(any_of(*rules.thinking.closers, *rules.frames.closers))):
                self._in_thinking = False
            elif (yield from cursor.match(any_of(*rules.thinking.openers))):
                self._in_thinking = True
            elif not (yield from cursor.match(any_of(*rules.frames.openers))):
                break
            cursor.take()
        self._watching = None

    def take(self) -> str:
        """Remove and return the raw text that the server has not accounted for."""
        cursor, self._pending, self._watching = self._pending, None, None
        if cursor is None:
            return ""
        cursor.pos = len(cursor.text)
        return cursor.take()

    def take_call(self) -> str:
        """The same, as the markup of a call that the server parsed."""
        raw = self._take_past_call()
        self._after_call = True
        end = raw.rfind("}") + 1
        if self._generic and 0 < end < len(raw):  # the last token went on past the call
            self._pending = Cursor(raw[end:])
            return raw[:end]
        return raw

    def _take_past_call(self) -> str:
        """The generic parser hands a call over before its closing markup has come."""
        raw = self.take()
        return _END_OF_CALL.sub("", raw, count=1) if self._after_call and self._generic else raw

    def follow(self, start: str = "") -> None:
        self.following = True
        if self._in_thinking and not self._generic:
            self._scanner.resume_thinking()
        self._follow(start + self.take())

    def _follow(self, raw: str) -> None:
        self.followed.append(raw)
        self._scanner.feed(raw)

    def finish(self, ending: Ending, *, delivered: bool) -> str:
        """The swallowed end of the reply, if it is in no markup that we know."""
        if self._pending is not None and self._watching is not None:
            self._pending.ending = ending
            next(self._watching, None)
        rest = self._take_past_call()
        stopped = any(stop.startswith(rest) or rest.startswith(stop) for stop in self._stops)
        # A built-in parser rightly discards closing markup, and thinking that was turned off.
        discarded = (self._in_thinking or self._after_call) and not self._generic
        if stopped or discarded or not rest.strip():
            return ""
        is_text = self._generic or self._is_text(rest) or (not delivered and _TAG.sub("", rest))
        return rest if is_text else ""
