"""Check an answer against `format`."""

import re

from ollama_fix.core.tools.schema import clean
from ollama_fix.core.tools.validation import is_valid
from ollama_fix.core.types import jsonio
from ollama_fix.core.types.jsonio import Json

_FENCED = re.compile(r"(`{3,}|~{3,})[\w-]*\s(.*)\1", re.DOTALL)
_NOTHING = object()


def structured_answer(content: str, wanted: str | Json) -> str | None:
    """`content` if it meets the format, or the JSON inside it if that is only fenced."""
    fenced = _FENCED.fullmatch(content.strip())
    text = fenced[2].strip() if fenced else content
    value = jsonio.decode(text, default=_NOTHING)
    if value is _NOTHING or wanted == "json":
        return text if isinstance(value, dict | list) else None
    return text if is_valid(value, clean(wanted)) else None
