"""Read one stream of pieces into a reply, and note any reason to doubt the server's parse."""

import re
from dataclasses import replace
from decimal import Decimal
from enum import Enum
from itertools import takewhile
from typing import Any

from ollama_fix.core.reply.pieces import OpenThinking, ParsedCall, Piece, Thought, spelled, text_of
from ollama_fix.core.reply.source import FlushedCall
from ollama_fix.core.server.parsers import Parser
from ollama_fix.core.text.candidates import Candidate, Verdict
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.forms import Form
from ollama_fix.core.text.grammar import grammar
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.arguments import LARGEST_EXACT_FLOAT
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.types.events import Delta, Reply, TextDelta

_AFTER_FENCE = re.compile(r"(?:```|~~~)\w*$")
_TAIL = 32
_MOST_FRAGMENTS = 4096


class Doubt(Enum):
    """Each value ends the sentence "Asked again, because"."""

    QUOTED = "the server parsed a call out of what may be an example"
    DRAFT = "the server would not let the model go on after a call in its thinking"
    ROUNDED = "the server may have rounded a number"
    ENDED_EARLY = "the server's parser may have ended a value early"
    SWALLOWED = "the server's parser lost text"
    FAILED = "the server's parser failed"


class Reading:
    """`parser` is None if none stood in the way. `literal` text holds no markup."""

    def __init__(
        self,
        scanner: Scanner,
        judge: Judge,
        parser: Parser | None,
        form: Form,
        *,
        literal: bool = False,
        hides_thinking: bool = False,
    ) -> None:
        self._scanner, self._parser, self._form = scanner, parser, form
        self.stock_takes = judge.stock_delivers
        self._feed = scanner.feed_literal if literal else scanner.feed
        self._hides_thinking = hides_thinking
        self._transcript = scanner.transcript
        self._last_text = ""
        self._call_after: str | None = None  # the text before the server's latest call
        self._after_calls: int | None = None  # where text starts that may be the rest of a value
        self._doubt: Doubt | None = None
        self._may_hold = parser is not None and parser.always_on and not literal
        self._may_end_values = parser is not None and parser.ends_values
        self._held_from: int | None = None  # a call that came straight after thinking
        self.pieces: list[Piece] = []
        self.deltas = self._transcript.deltas
        """Those not yet taken."""
        self.answer = self._transcript.content
        """Its text so far, without calls."""

    @property
    def doubt(self) -> Doubt | None:
        withdrawn = self._scanner.answer.withdrawn
        if self._doubt is None and withdrawn and any(call.parsed for call in withdrawn):
            self._doubt = Doubt.QUOTED
        return self._doubt

    @property
    def is_troubled(self) -> bool:
        """Whether a follow-up is likely to replace what comes from here on."""
        if self._transcript.faulty or self._after_calls:
            return True
        return self._parser is not None and self.doubt is not None

    @property
    def has_answer(self) -> bool:
        transcript = self._transcript
        return bool(transcript.content.size or transcript.answer.waiting or transcript.settled)

    @property
    def inline_thinking(self) -> int:
        """How many characters have been thought, while thinking is open in the text."""
        return self._transcript.thinking.size if self._scanner.in_thinking else 0

    @property
    def verdicts(self) -> list[tuple[Candidate, Verdict]]:
        return [(item.candidate, item.verdict) for item in self._transcript.settled]

    @property
    def withdrawn(self) -> list[Candidate]:
        return self._scanner.answer.withdrawn

    def take(self, piece: Piece) -> None:
        self.pieces.append(piece)
        if self._held_from is not None:
            return
        if type(piece) is str:
            if self._call_after is not None and not piece.isspace():
                self._note_text_after_call(self._call_after)
            self._last_text = piece
            self._feed(piece)
        elif isinstance(piece, Thought):
            if not self._hides_thinking:
                self._scanner.think(str(piece))
        elif isinstance(piece, ParsedCall):
            if self._may_hold and all(
                isinstance(p, Thought) for p in self.pieces[-2:-1] or [piece]
            ):
                self._held_from = len(self.pieces) - 1
            else:
                self._take_call(piece)
        elif isinstance(piece, OpenThinking):
            self._scanner.open_thinking()
        else:
            self._scanner.close_thinking()

    def take_deltas(self, *, with_text: bool = True) -> list[Delta]:
        """Markup that was held and turned out to be text goes out in the fragments it came in.

        Clients such as LiteLLM act on a tag only if it arrives in one chunk.
        """
        waiting = self.deltas
        deltas = waiting.copy() if with_text else list(takewhile(_is_thinking, waiting))
        del waiting[: len(deltas)]
        if len(deltas) == 1 and "<" not in deltas[0].text:
            return deltas
        return [part for delta in deltas for part in self._as_it_came(delta)]

    def _as_it_came(self, delta: Delta) -> list[Delta]:
        text = delta.text
        if "<" not in text or not isinstance(delta, TextDelta) or text in self._last_text:
            return [delta]
        recent = self.pieces[-min(len(text) + _TAIL, _MOST_FRAGMENTS) :]
        fragments = [piece for piece in recent if type(piece) is str]
        position = -"".join(fragments).rfind(text)
        if position > 0:
            return [delta]
        parts: list[Delta] = []
        for fragment in fragments:
            if part := text[max(position, 0) : max(position + len(fragment), 0)]:
                parts.append(TextDelta(part))
            position += len(fragment)
        return parts

    def _take_call(self, piece: ParsedCall) -> None:
        call = piece.call
        before = "".join(p for p in self.pieces[-_TAIL:] if type(p) is str)[-_TAIL:]
        text = self._form(call.name, call.arguments)
        if _AFTER_FENCE.search(before):
            text = f"\n{text}\n"  # parsers trim the whitespace around a call
        candidate = Candidate(text, "server", call.name, call.arguments, cut=piece.cut)
        self._scanner.insert(replace(candidate, parsed=call))
        self._call_after = before
        if isinstance(piece, FlushedCall) and not piece.cut and self._may_end_values:
            self._doubt = self._doubt or Doubt.ENDED_EARLY
        if _may_be_rounded(call.arguments):
            self._doubt = self._doubt or Doubt.ROUNDED

    def _note_text_after_call(self, before: str) -> None:
        """Without the whitespace before it, an indented example looks just like this."""
        self._call_after = None
        if before.endswith((":", "：")):
            self._doubt = self._doubt or Doubt.QUOTED
        if self._may_end_values:
            self._after_calls = self._after_calls or len(self.pieces) - 1

    def _read_held(self, start: int, closer: str) -> None:
        """Some parsers end thinking at a call. A closer after it shows that it was a draft."""
        held, self._held_from, self._may_hold = self.pieces[start:], None, False
        del self.pieces[start:]
        end = next(
            (i for i in range(len(held)) if closer in text_of(held[max(i - _TAIL, 0) : i + 1])),
            None,
        )
        if end is not None:
            written = "".join(spelled(piece, self._form) for piece in held[: end + 1])
            thought, _, answer = written.rpartition(closer)
            held[: end + 1] = filter(None, (Thought(thought), answer))
        for piece in held:
            self.take(piece)

    def finish(self, ending: Ending, *, marker_erased: bool = False) -> Reply:
        if self._parser and self._held_from is not None:
            self._read_held(self._held_from, self._parser.thinking[1].strip())
        parser, answer = self._parser, self._scanner.answer
        if parser and parser.ends_at_call and answer.is_undecided and self._call_after is not None:
            self._doubt = Doubt.QUOTED
            answer.assume_quoted()  # what would have closed the quote was never delivered
        if self._after_calls and _holds_a_stray_closer(text_of(self.pieces[self._after_calls :])):
            self._doubt = self._doubt or Doubt.ENDED_EARLY
        if parser and parser.ends_at_call and self._ends_in_draft(parser):
            self._doubt = Doubt.DRAFT
            reply = self._scanner.finish(Ending.CUT)  # so that the draft does not become a call
            return reply if ending is Ending.CUT else replace(reply, finish_reason="stop")
        return self._scanner.finish(ending, marker_erased=marker_erased)

    def _ends_in_draft(self, parser: Parser) -> bool:
        """Whether the parser hid what the model had to say after a call in its thinking."""
        if self._scanner.in_thinking and self._call_after is not None:
            return True
        only_thoughts = self.pieces and all(isinstance(piece, Thought) for piece in self.pieces)
        if not (parser.constrains and only_thoughts):
            return False
        written = "".join(map(str, self.pieces))
        unreleased = written.lstrip()[self._transcript.thinking.size :]
        return bool(grammar().call_opener.search(unreleased))


def _holds_a_stray_closer(text: str) -> bool:
    """Whether call markup closes in `text` without having opened there."""
    closer = grammar().call_closer.search(text)
    return bool(closer and not grammar().call_opener.search(text, 0, closer.start()))


def _is_thinking(delta: Delta) -> bool:
    return not isinstance(delta, TextDelta)


def _may_be_rounded(value: Any) -> bool:
    """Whether `value` holds a number that is too large for a float, and reads like one."""
    if isinstance(value, dict | list):
        return any(map(_may_be_rounded, value.values() if isinstance(value, dict) else value))
    large = type(value) in (int, float) and LARGEST_EXACT_FLOAT <= abs(value) < 1e300
    return large and Decimal(repr(float(value))) == Decimal(repr(value))
