"""Feed the scanner in chunks, and check the promises that hold for any text."""

import re
from itertools import pairwise

from ollama_fix.core import TextDelta, ThinkingDelta
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.grammar import grammar
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.tools.toolbox import Toolbox
from tests.support.tools import calls_of


def scan(text, tools, cuts=(), *, ending=Ending.STOP, whole=False):
    """The content, thinking and calls of `text`, split at `cuts`."""
    scanner = Scanner(Judge(Toolbox.of(tools)), whole=whole)
    for start, end in pairwise(sorted({0, len(text), *(cut % (len(text) + 1) for cut in cuts)})):
        scanner.feed(text[start:end])
    reply = scanner.finish(ending)
    if not whole:
        for kind, final in (TextDelta, reply.content), (ThinkingDelta, reply.thinking):
            assert (
                "".join(e.text for e in scanner.transcript.deltas if isinstance(e, kind)) == final
            )
    return reply.content, reply.thinking, calls_of(reply)


def check_any_text(text, tools, cuts, ending, whole):
    content, thinking, calls = result = scan(text, tools, ending=ending, whole=whole)
    assert scan(text, tools, cuts, ending=ending, whole=whole) == result
    assert scan(text, tools, range(len(text)), ending=ending, whole=whole) == result
    strippable = ("think", "thought", "reasoning", "<|", "|>", "</")
    if calls or any(word in text.lower() for word in strippable):
        return
    if grammar().call_closer.search(text):  # tags with nothing between them are dropped
        content, text = _without_tags(content), _without_tags(text)
    assert (content, thinking) == (text, "")


def _without_tags(text):
    return re.sub(r"[\s,;]", "", grammar().call_opener.sub("", grammar().call_closer.sub("", text)))
