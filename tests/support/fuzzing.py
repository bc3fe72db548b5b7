"""Turn a fuzzer's bytes into text that is rich in markup, and check the scanner on it."""

import json
import re

from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.literals import NOT_A_LITERAL, parse_literal
from tests.forms import FORMS, THINKING
from tests.support.scanning import check_any_text
from tests.support.tools import tool

TOOLS = [tool("f", x={}, n="integer")]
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
    check_any_text(text, TOOLS, cuts, list(Ending)[mode % 3], whole=mode > 127)
    ours = parse_literal(text)
    try:
        theirs = json.loads(text)
    except (ValueError, RecursionError):
        return
    assert ours is NOT_A_LITERAL or ours == theirs
