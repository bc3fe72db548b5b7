"""Show the model the start of its reply, and read what it adds as the same stream."""

from collections.abc import Sequence

from ollama_fix.core.reply.pieces import (
    OpenThinking,
    Piece,
    Thought,
    as_written,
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
        self, said: Sequence[Piece], parser: Parser, template: Template, *, before_call: bool
    ) -> None:
        self._parser, self._template, self._before_call = parser, template, before_call
        self.pieces = list(said)
        """What the reading takes first."""
        self._repeats = [text_of(said)]
        self._thought = thinking_of(said)

    def extend(self, prompt: str, verbatim: bool) -> str:
        """The raw prompt that ends where the model is to go on."""
        parser, pieces = self._parser, self.pieces
        opened = not verbatim and self._opens_thinking(prompt)
        thoughts = sum(isinstance(piece, Thought) for piece in pieces)
        only_thinks = thoughts == len(pieces)
        framed = text_of(pieces).lstrip().startswith(("<|", "to="))  # it was read raw
        if parser.answer and not (only_thinks or framed):
            pieces.insert(thoughts, parser.preamble if self._before_call else parser.answer)
        written = as_written(pieces, parser, self._template)
        opener = thinking_tags(parser, self._template)[0] if thoughts else ""
        self._repeats, self._thought = [opener + written, written, *self._repeats], ""
        if only_thinks and (opened or thoughts):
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
