"""Turn a fuzzer's bytes into text that is rich in markup, and check the scanner on it."""

import json
import re

from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.grammar import grammar
from ollama_fix.core.text.literals import parse_literal
from ollama_fix.core.types import limits
from tests.forms import FORMS, THINKING
from tests.support.scanning import check_any_text, scan
from tests.support.tools import tool

TOOLS = [tool("f", x={}, n="integer")]
_JSON_FORMS = [FORMS[name] for name in ("hermes", "mistral-args", "harmony", "cohere", "json")]
_SAMPLES = "\0".join(render([("f", {"x": "v", "n": 1})]) for render in FORMS.values())
_MARKERS = re.findall(r"<[^<>\0]{1,40}>|\[[A-Z_]+\]", _SAMPLES)
_PHRASES = [
    '{"name": "f", "arguments": ',
    '{"x": "v"}',
    "f(x=",
    "call:f{x:",
    "```json\n",
    "```",
    " to=functions.f",
    "三",
    "\\ud83c",
]
PIECES = list(dict.fromkeys([*_PHRASES, *(m for pair in THINKING for m in pair), *_MARKERS]))


def check_bytes(data):
    """The first byte picks the mode. After it, each byte above 127 stands for a marker."""
    if not data:
        return
    text = "".join(chr(b) if b < 128 else PIECES[(b - 128) % len(PIECES)] for b in data[1:])
    mode, cuts = data[0], range(data[0] % 5, len(text), data[0] % 7 + 2)
    rules = grammar(untagged=mode % 8 == 7)
    check_any_text(text, TOOLS, cuts, list(Ending)[mode % 3], mode > 127, rules)
    _check_as_a_value(text, _JSON_FORMS[mode % len(_JSON_FORMS)], cuts)
    _check_as_json(text)


def _check_as_a_value(text, render, cuts):
    """JSON escapes its strings, so a call that holds any text at all has to be read."""
    calls = [("f", {"x": text, "n": len(text)})]
    assert scan(render(calls), TOOLS, cuts) == ("", "", calls)


def _check_as_json(text):
    """We read all of JSON, and as Python does, but for what is ambiguous or too large."""
    try:
        theirs = json.loads(text, object_pairs_hook=_without_repeats)
        json.dumps(theirs, allow_nan=False, ensure_ascii=False).encode()
    except ValueError, RecursionError:
        return
    if text.count("[") + text.count("{") <= limits.NESTING_DEPTH and len(text) < 1000:
        assert parse_literal(text) == theirs


def _without_repeats(pairs):
    if len(dict(pairs)) < len(pairs):
        raise ValueError
    return dict(pairs)
