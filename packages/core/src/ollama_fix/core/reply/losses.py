"""Without the tap, notice from the token count that the server swallowed text."""

import re
from typing import Any

from ollama_fix.core.jsonio import dumps
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.tools.arguments import LARGEST_EXACT_FLOAT

_COSTLY = re.compile(rb"[0-9\x80-\xff]")
_WORD = re.compile(r" ?[A-Za-z]{1,24} ?")
_SHORT_CHUNK = 8
_SLACK = 6
_SLACK_SHARE = 0.03
_TAG_TOKENS = 12


class Ledger:
    """Adds up the most tokens that what arrived can have cost."""

    def __init__(self, backend: Backend) -> None:
        self._tags_per_call = bool(backend.template.call_tag) if backend.generic else 2
        self._tags_per_argument = 0 if backend.generic else 2
        self._tokens = _SLACK + _TAG_TOKENS * (backend.thinking + (not backend.generic))

    def add_text(self, text: str) -> None:
        """A chunk is one token, unless a parser held whitespace or markup and then let it go."""
        if _WORD.fullmatch(text):
            self._tokens += 1
        else:
            self._tokens += len(text.encode()) if len(text) <= _SHORT_CHUNK else _most_tokens(text)

    def add_call(self, name: str, arguments: dict[str, Any]) -> None:
        tags = self._tags_per_call + self._tags_per_argument * len(arguments)
        call = dumps({"name": name, "arguments": arguments})
        self._tokens += _most_tokens(call) + _TAG_TOKENS * tags

    def falls_short_of(self, generated: int) -> bool:
        return generated * (1 - _SLACK_SHARE) > self._tokens


def _most_tokens(text: str) -> int:
    data = text.encode()
    return (len(data) + len(_COSTLY.findall(data)) + 1) // 2


def may_be_rounded(value: Any, raw: str) -> bool:
    """Whether `value` holds an integer too large for the server's floats, that `raw` lacks."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return any(may_be_rounded(item, raw) for item in items)
    large = type(value) in (int, float) and abs(value) >= LARGEST_EXACT_FLOAT
    return large and str(value) not in raw
