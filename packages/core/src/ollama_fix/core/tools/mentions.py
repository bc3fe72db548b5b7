"""Notice a call that the model only talks about, where no quotation mark shows it.

This goes by wording, so it may only keep as text what Ollama leaves as text too.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from ollama_fix.core.types.jsonio import Json

# Polling and retrying repeat a call on purpose. The result or the model then says so.
_UNFINISHED = re.compile(
    r"\b(?:again|re-?(?:try|run|check)|more|another|second|next|still|yet|wait|pending|queued"
    r"|running|progress|error|fail|time[d ]*out|let(?: me|'s)|I(?:'ll| will| need| should))",
    re.I,
)
_READ_OF_A_RESULT = 2000
_EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|an example)\b[^.!?\n]*+(?<=:)\Z", re.I)


def is_an_example(preamble: str) -> bool:
    """Whether the sentence before a call introduces it as one."""
    return bool(_EXAMPLE.search(preamble.rstrip()))


class LastStep:
    """The calls whose results end a history."""

    def __init__(self, messages: Sequence[Json] = ()) -> None:
        self._results = list(takewhile(lambda m: m["role"] == "tool", reversed(messages)))
        caller = messages[-len(self._results) - 1 :][:1] if self._results else []
        self._calls = [call["function"] for m in caller for call in m.get("tool_calls", ())]

    def is_recalled(self, name: str, arguments: Json, preamble: str) -> bool:
        """`preamble` is the prose before the call. A call without any is meant."""
        if not any((call["name"], call["arguments"]) == (name, arguments) for call in self._calls):
            return False
        texts = [preamble, *(result["content"][:_READ_OF_A_RESULT] for result in self._results)]
        return bool(preamble.strip()) and not any(map(_UNFINISHED.search, texts))
