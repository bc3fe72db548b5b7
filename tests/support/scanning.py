"""Feed the scanner in chunks, and check the promises that hold for any text."""

from itertools import groupby, pairwise

from ollama_fix.core import TextDelta, ThinkingDelta, ThinkingEnd, ThinkingStart
from ollama_fix.core.parsing.cursor import Ending
from ollama_fix.core.parsing.scanner import Scanner
from ollama_fix.core.parsing.verdicts import Judge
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
            assert "".join(e.text for e in scanner.events if isinstance(e, kind)) == final
        order = [kind for kind, _ in groupby(map(type, scanner.events)) if kind is not TextDelta]
        assert order == [ThinkingStart, ThinkingDelta, ThinkingEnd] * (len(order) // 3)
    return reply.content, reply.thinking, calls_of(reply)


def check_any_text(text, tools, cuts, ending, whole):
    content, thinking, calls = result = scan(text, tools, ending=ending, whole=whole)
    assert scan(text, tools, cuts, ending=ending, whole=whole) == result
    assert scan(text, tools, range(len(text)), ending=ending, whole=whole) == result
    strippable = ("think", "thought", "reasoning", "<|", "|>")
    if not calls and not any(word in text.lower() for word in strippable):
        assert (content, thinking) == (text, "")
