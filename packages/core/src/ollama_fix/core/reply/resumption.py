"""Show the model the start of its reply, and read what it adds as the same stream."""

from collections.abc import Sequence

from ollama_fix.core.reply.pieces import (
    ClosedThinking,
    OpenThinking,
    Piece,
    Thought,
    as_written,
    closing_of,
    text_of,
    thinking_of,
    thinking_tags,
)
from ollama_fix.core.reply.readers import rules_for
from ollama_fix.core.reply.repeats import Echo
from ollama_fix.core.server.parsers import Parser
from ollama_fix.core.server.template import Template

_LONGEST_OPENER = 64


class Resumption:
    def __init__(
        self, said: Sequence[Piece], parser: Parser, template: Template, *, may_call: bool
    ) -> None:
        self._parser, self._template, self._may_call = parser, template, may_call
        self.pieces = list(said)
        """What the reading takes first."""
        self._repeats = [text_of(said)]
        self._thought = "" if closing_of(said) else thinking_of(said)

    def extend(self, prompt: str, verbatim: bool) -> str:
        """The raw prompt that ends where the model is to go on."""
        parser, pieces = self._parser, self.pieces
        opened = not verbatim and self._opens_thinking(prompt)
        closed = closing_of(pieces)
        thoughts = sum(isinstance(piece, Thought | ClosedThinking) for piece in pieces)
        in_thinking = thoughts == len(pieces) and not closed
        framed = text_of(pieces).lstrip().startswith(("<|", "to="))  # it was read raw
        chooses = thoughts == len(pieces) and self._may_call  # between an answer and a call
        if parser.answer and not (in_thinking or framed or chooses):
            pieces.insert(thoughts, parser.preamble if self._may_call else parser.answer)
        written = as_written(pieces, parser, self._template)
        tags = (closed and closed.tags) or thinking_tags(parser, self._template)
        opener = tags[0] if thoughts else ""
        self._repeats = [opener + written, written, *self._repeats]
        if closed and not self._repeats[-1]:  # thinking that opens again is read as such
            self._repeats = []
        self._thought = ""
        if in_thinking and (opened or thoughts):
            pieces.append(OpenThinking())
        return prompt + ("" if opened else opener) + written

    def _opens_thinking(self, prompt: str) -> bool:
        end = prompt[-_LONGEST_OPENER:].rstrip()
        if not end.endswith((">", "]", "▷", "thought")):
            return False
        openers = rules_for(self._template).thinking_opener
        return any(found.end() == len(end) for found in openers.finditer(end))

    def text_echo(self) -> Echo | None:
        return Echo(self._repeats) if any(self._repeats) else None

    def thought_echo(self) -> Echo | None:
        return Echo([self._thought]) if self._thought else None
