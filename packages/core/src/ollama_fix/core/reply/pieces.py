"""What a source delivers, and the same as the text that the model wrote."""

from collections.abc import Sequence
from dataclasses import dataclass

from ollama_fix.core.server.parsers import Parser
from ollama_fix.core.server.template import Template
from ollama_fix.core.text.forms import Form
from ollama_fix.core.text.thinking_tags import on_own_lines
from ollama_fix.core.types.events import ToolCall


class Thought(str):
    """Text that the server set apart as thinking. Other text is a plain `str`."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class OpenThinking:
    """The prompt ends inside thinking, so the text up to a closer belongs to it."""


@dataclass(frozen=True, slots=True)
class ClosedThinking:
    """We ended the thinking before it, and the model goes on with its answer."""

    shown: str
    """The thoughts as the model is shown them, which is in part if the window is full."""
    tags: tuple[str, str] | None = None
    """Those that the model wrote into its text, where the server did not set it apart."""


@dataclass(frozen=True, slots=True)
class ParsedCall:
    call: ToolCall
    cut: bool = False


type Piece = str | OpenThinking | ClosedThinking | ParsedCall


def thinking_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece for piece in pieces if isinstance(piece, Thought))


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece for piece in pieces if type(piece) is str)


def closing_of(pieces: Sequence[Piece]) -> ClosedThinking | None:
    return next((piece for piece in pieces if isinstance(piece, ClosedThinking)), None)


def thinking_tags(parser: Parser, template: Template) -> tuple[str, str]:
    if parser.form or not template.thinking_tags:
        return parser.thinking
    return on_own_lines(*template.thinking_tags)


def spelled(piece: Piece, form: Form) -> str:
    if isinstance(piece, ParsedCall):
        return form(piece.call.name, piece.call.arguments)
    return piece if isinstance(piece, str) else ""


def as_written(pieces: Sequence[Piece], parser: Parser, template: Template) -> str:
    """The raw text of a reply, without the opener of its thinking."""
    form = parser.form or template.form
    rest = "".join(spelled(piece, form) for piece in pieces if not isinstance(piece, Thought))
    if closed := closing_of(pieces):
        return closed.shown + (closed.tags or thinking_tags(parser, template))[1] + rest
    # Some parsers pass on the whitespace beside a tag. Twice, it would miss the server's cache.
    thinking = thinking_of(pieces).lstrip()
    if thinking and rest:
        closer = thinking_tags(parser, template)[1]
        return thinking.rstrip() + (closer.rstrip() if rest[0].isspace() else closer) + rest
    return thinking + rest
