"""Whether a turn's prompt starts as the last one did, so that the server reads only the rest."""

import operator
from collections.abc import Callable
from itertools import takewhile

from ollama_fix.cli.doctor.behaviour import DOZEN_TOOLS
from ollama_fix.cli.doctor.result import Check, Repair
from ollama_fix.cli.doctor.subject import FATAL, Subject
from ollama_fix.core import ChatRequest, Json, OllamaFixError

NAME = "Template: keeps its prefix"
_CUE_CHARACTERS = 200  # a prompt ends in a cue to answer, which the answer may replace
_TURN: list[Json] = [
    {"role": "assistant", "content": "It is calm."},
    {"role": "user", "content": "And the next one?"},
]
# Not a chat's first question, whose prompt ollama-fix leaves as the template makes it.
_FIRST: list[Json] = [
    {"role": "system", "content": "Answer briefly, and name the harbour that you mean. " * 8},
    {"role": "user", "content": "Survey the bay."},
    *_TURN,
]
_SECOND = [*_FIRST, *_TURN]


def check_prefix(subject: Subject) -> Check:
    if not subject.info.renders_on_request:
        return Check(NAME, "unknown", advice="This server cannot show the prompt that it renders.")
    options, tools = subject.with_window({}), DOZEN_TOOLS if subject.info.tools else None

    def stock(messages: list[Json]) -> str:
        return subject.render({"messages": messages, "tools": tools, "options": options})

    def fixed(messages: list[Json]) -> str:
        request = ChatRequest(subject.model, messages, tools=tools, options=options)
        return subject.client.render(request)

    if not stock(_FIRST):
        return Check(NAME, "unknown", advice="The server refused to render a short chat.")
    lost = _read_again(stock)
    keeps = lost <= _CUE_CHARACTERS
    did = "yes" if keeps else f"no, {lost:,} characters are read again for each question"
    try:
        mended = _read_again(fixed) <= _CUE_CHARACTERS
    except FATAL:
        raise
    except OllamaFixError as error:
        return Check(NAME, did, Repair.UNTESTED, str(error))
    return Check(NAME, did, Repair.of(raw_ok=keeps, fixed_ok=mended))


def _read_again(render: Callable[[list[Json]], str]) -> int:
    first, second = render(_FIRST), render(_SECOND)
    return len(first) - sum(takewhile(bool, map(operator.eq, first, second, strict=False)))
