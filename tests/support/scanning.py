"""Feed the scanner in chunks, and check the promises that hold for any text."""

import functools
from collections import Counter
from itertools import pairwise

import regex

from ollama_fix.core import TextDelta, ThinkingDelta
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.dialects import GEMMA_CHANNEL
from ollama_fix.core.text.grammar import any_of, grammar
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.tools.toolbox import Toolbox
from tests.support.tools import calls_of


def scan(text, tools, cuts=(), *, ending=Ending.STOP, whole=False, rules=None):
    """The content, thinking and calls of `text`, split at `cuts`."""
    reply, _ = _scan(text, tools, cuts, ending, whole, rules)
    return reply.content, reply.thinking, calls_of(reply)


def _scan(text, tools, cuts, ending, whole, rules):
    scanner = Scanner(Judge(Toolbox.of(tools)), whole=whole, rules=rules)
    for start, end in pairwise(sorted({0, len(text), *(cut % (len(text) + 1) for cut in cuts)})):
        scanner.feed(text[start:end])
    reply = scanner.finish(ending)
    if not whole:
        for kind, final in (TextDelta, reply.content), (ThinkingDelta, reply.thinking):
            assert (
                "".join(e.text for e in scanner.transcript.deltas if isinstance(e, kind)) == final
            )
    return reply, scanner.transcript.settled


def check_any_text(text, tools, cuts, ending, whole, rules=None):
    reply, settled = _scan(text, tools, (), ending, whole, rules)
    result = reply.content, reply.thinking, calls_of(reply)
    for chunking in cuts, range(len(text)):
        assert scan(text, tools, chunking, ending=ending, whole=whole, rules=rules) == result
    if not (reply.tool_calls or _markup().search(text)):
        assert (reply.content, reply.thinking) == (text, "")
    # Beside whole calls, a cut one is given only in the report.
    taken = [
        item.candidate.text
        for item in settled
        if item.verdict.call or (item.candidate.cut and reply.tool_calls)
    ]
    parts = [reply.thinking, reply.content, "".join(taken)]
    assert is_made_of(text, parts) or (not whole and _drafts_were_moved(text, parts)), parts


def is_made_of(text, parts):
    """Whether `text` is all of `parts`, each in order, with only whitespace and markers besides."""
    parts = ["".join(part.split()) for part in parts]
    reached = [set() for _ in range(len(text) + 1)]  # how much of each part is used up by here
    reached[0].add((0,) * len(parts))
    for at, char in enumerate(text):
        for marker in _markers() if _markup().match(text, at) else ():
            if found := marker.match(text, at):
                reached[found.end()] |= reached[at]
        for used in reached[at]:
            if char.isspace():
                reached[at + 1].add(used)
            for n, part in enumerate(parts):
                if part.startswith(char, used[n]):
                    reached[at + 1].add((*used[:n], used[n] + 1, *used[n + 1 :]))
    return tuple(map(len, parts)) in reached[-1]


def _drafts_were_moved(text, parts):
    """A stream has released the text around a call before a closer shows it to be a draft."""
    closer = grammar().lone_closer.search(parts[1])
    written, kept = (Counter("".join(_markup().sub("", t).split())) for t in (text, "".join(parts)))
    return bool(closer) and written == kept


@functools.cache
def _markers():
    """What may be dropped: tags of thinking, of frames, and of a call with nothing in it."""
    rules = grammar()
    rows = (*rules.thinking.rows, *rules.frames.rows)
    tags = [any_of(tag) for row in rows for tag in (row.opener, row.closer)]
    opener, closer = rules.call_opener.pattern, rules.call_closer.pattern
    empty = rf"(?:{opener})(?:[\s,;]*(?:{opener}|{closer}))*?[\s,;]*(?:{closer})"
    longest = rf"(?:{opener})(?:[\s,;\]}}]*(?:{opener}|{closer}))+[\s,;\]}}]*"
    channel = rf"{GEMMA_CHANNEL}(?=\s*(?:{opener}|call:))"
    return [*tags, *map(regex.compile, (empty, longest, channel))]


@functools.cache
def _markup():
    return regex.compile("|".join(f"(?:{marker.pattern})" for marker in _markers()))
