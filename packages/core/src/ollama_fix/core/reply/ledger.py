"""Notice from the token count that the model wrote more than the server delivered.

Every estimate is an upper bound, since a false alarm costs a second generation.
"""

import re
from collections.abc import Sequence

from ollama_fix.core.reply.pieces import ParsedCall, Piece, Thought, thinking_tags
from ollama_fix.core.server.parsers import Parser
from ollama_fix.core.server.template import Template

_COSTLY = re.compile(rb"[0-9A-Z\\\x80-\xff]")
_ONE_TOKEN = re.compile(r"(?: (?![ \d]))?[!-;=-Z\\-~]{1,24} ?")
_SHORT_CHUNK = 8
_END_TOKEN = 1
_SLACK = 3
_SPACING_OF_A_CALL = 6


def _most_tokens(text: str) -> int:
    """Two bytes to a token, but digits, capitals, escapes and rare scripts can take one each."""
    data = text.encode(errors="replace")
    return (len(data) + len(_COSTLY.findall(data)) + 1) // 2


def _most_in_chunk(text: str) -> int:
    """A streamed chunk is one token, unless whitespace, markup or half a character was held."""
    if _ONE_TOKEN.fullmatch(text):
        return 1
    return len(text.encode(errors="replace")) if len(text) <= _SHORT_CHUNK else _most_tokens(text)


def unaccounted(
    pieces: Sequence[Piece],
    generated: int,
    parser: Parser,
    template: Template,
    *,
    thinks: bool,
    stops: Sequence[str],
) -> int:
    """The fewest tokens that a parser has swallowed from a streamed reply."""
    form = parser.form or template.form
    markup = parser.preamble + max(stops, key=len, default="")
    if thinks or any(isinstance(piece, Thought) for piece in pieces):
        markup += "".join(thinking_tags(parser, template))
    explained = _END_TOKEN + _SLACK + _most_tokens(markup)
    for piece in pieces:
        if isinstance(piece, str):
            explained += _most_in_chunk(piece)
        elif isinstance(piece, ParsedCall):
            call = piece.call
            spacing = _SPACING_OF_A_CALL + 2 * len(call.arguments)
            explained += _most_tokens(form(call.name, call.arguments)) + spacing
    return max(generated - explained, 0)


def hides_a_token(pieces: Sequence[Piece], generated: int) -> bool:
    """Whether a stream without a parser has fewer chunks than tokens.

    Only part of a character can share a chunk with another token.
    """
    texts = [piece for piece in pieces if isinstance(piece, str)]
    shared = sum(len(text.encode(errors="replace")) - len(text) for text in texts)
    return generated > len(texts) + shared + _END_TOKEN
