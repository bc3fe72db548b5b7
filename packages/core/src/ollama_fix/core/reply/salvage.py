"""Recover a call from the text of harmony's parser error, where no second look is possible."""

import re

from ollama_fix.core.tools.judge import parse_reply
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types.events import ToolCall

_QUOTED = re.compile(r"raw='(.*)', err=", re.DOTALL)


def call_in_error(message: str, toolbox: Toolbox) -> ToolCall | None:
    """The error quotes the arguments but not the name, so only one tool may fit them."""
    if not (found := _QUOTED.search(message)):
        return None
    read = parse_reply(f"to=any<|message|>{found[1]}", [{"name": "any"}]).tool_calls
    if len(read) != 1 or not read[0].arguments:
        return None
    checks = [(tool, tool.check(read[0].arguments)) for tool in toolbox.tools]
    fitting = [
        ToolCall(tool.name, checked.arguments)
        for tool, checked in checks
        if not checked.error and tool.declares(checked.arguments)
    ]
    return fitting[0] if len(fitting) == 1 else None
