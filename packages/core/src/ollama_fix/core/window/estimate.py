"""Guess token counts without a tokenizer. The guess picks a window and is never relied on."""

import string
from dataclasses import dataclass

from ollama_fix.core.types import jsonio
from ollama_fix.core.types.messages import Message

_LETTERS = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))
_DIGITS = string.digits.encode()
_IMAGE_TOKENS = 1024  # vision encoders spend from 256 to a few thousand
_MOST_IMAGE_TOKENS = 8192
_MOST_MARKUP_TOKENS = 32  # that a template puts around one message


@dataclass(frozen=True)
class Size:
    weight: float = 0
    """Tokens of text for a typical tokenizer. Each model's own factor is learned."""
    images: int = 0
    most: int = 0
    """No tokenizer needs more tokens than this."""

    def __add__(self, other: Size) -> Size:
        return Size(self.weight + other.weight, self.images + other.images, self.most + other.most)

    def __sub__(self, other: Size) -> Size:
        return Size(self.weight - other.weight, self.images - other.images, self.most - other.most)

    def tokens(self, factor: float) -> int:
        return round(self.weight * factor) + self.images * _IMAGE_TOKENS


def size_of_text(data: bytes) -> Size:
    rest = data.translate(None, _LETTERS)
    wide = len(rest.translate(None, _ASCII))
    digits = len(rest) - len(rest.translate(None, _DIGITS))
    letters, marks = len(data) - len(rest), len(rest) - wide - digits
    # English runs at 4.5 bytes a token, most tokenizers split digits, and CJK takes over 2.
    return Size(letters * 0.22 + marks * 0.6 + digits + wide * 0.45, 0, len(data))


def size_of_messages(messages: list[Message]) -> Size:
    images = sum(len(message.get("images", ())) for message in messages)
    texts = [message | {"images": None} for message in messages] if images else messages
    markup = len(messages) * _MOST_MARKUP_TOKENS + images * _MOST_IMAGE_TOKENS
    return size_of_text(jsonio.encode(texts)) + Size(0, images, markup)


def fewest_tokens(messages: list[Message]) -> int:
    """A floor for the prompt: a word is at least one token."""
    return sum(len(m["content"].split()) for m in messages if m["role"] in ("system", "user"))
