"""Notice a call that the model only talks about, where no quotation mark shows it.

"Here is what I ran:" and "I will run it again:" put the same call in the same place, and a small
model that is asked which it meant does not say. So this goes by wording, and may only keep as
text what Ollama leaves as text too. Where the words are not known, a repeat is not run.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from ollama_fix.core.types.jsonio import Json, decode_object
from ollama_fix.core.types.messages import Message

_EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|an example)\b.*:\Z", re.I)
_AGAIN = re.compile(
    r"\b(?:again|re-?(?:try|run|check)(?:n?ing)?|(?:one|once) more|another|the second)\b", re.I
)
_ADVICE = re.compile(r"\byou\b", re.I)  # as in "You can run it again with:"
_SENTENCE_END = re.compile(r"[.!?]\s+|\n")
# A result is any text at all, so only its own status counts, and not a word somewhere in it.
_UNFINISHED = re.compile(
    r"\W{0,8}(?:\w*error|failed|timeout|timed out|busy|pending|queued|running|in.progress)"
    r"[ \t]*(?:[:.!]|\Z)",
    re.I,
)


def _last_sentence(preamble: str) -> str:
    return _SENTENCE_END.split(preamble.rstrip())[-1]


def is_an_example(preamble: str) -> bool:
    """Whether the sentence before a call introduces it as one."""
    return bool(_EXAMPLE.search(_last_sentence(preamble)))


class LastStep:
    """The calls whose results end a history."""

    def __init__(self, messages: Sequence[Message] = ()) -> None:
        self._results = list(takewhile(lambda m: m["role"] == "tool", reversed(messages)))
        caller = messages[-len(self._results) - 1 :][:1] if self._results else []
        self._calls = [call["function"] for m in caller for call in m.get("tool_calls", ())]

    def is_recalled(self, name: str, arguments: Json, preamble: str) -> bool:
        """`preamble` is the prose before the call. A call without any is meant."""
        if not any((call["name"], call["arguments"]) == (name, arguments) for call in self._calls):
            return False
        sentence = _last_sentence(preamble)
        if not sentence or (_AGAIN.search(sentence) and not _ADVICE.search(sentence)):
            return False
        own = (result for result in self._results if result.get("tool_name", name) == name)
        return not any(_is_unfinished(result["content"]) for result in own)


def _is_unfinished(result: str) -> bool:
    """Whether a result says that its call failed, or has to be polled."""
    fields = decode_object(result)
    if fields is None:
        return bool(_UNFINISHED.match(result))
    status = fields.get("status") or fields.get("state")
    return bool(fields.get("error") or _UNFINISHED.match(str(status)))
