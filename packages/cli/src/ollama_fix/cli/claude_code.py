"""Tell Claude Code the model's limit. It asks no route, and assumes a million tokens."""

import os
from itertools import pairwise
from pathlib import Path

from ollama_fix.core import Client, Settings, largest_window

_CONTEXT, _OUTPUT = "CLAUDE_CODE_MAX_CONTEXT_TOKENS", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"
# It compacts at its limit less the reply's and 13,000 tokens. Below this limit, that is near the
# size of its first prompt, and it would compact on every turn. Our overflow error serves better.
_LEAST_LIMIT = 32768
_USUAL_RESERVE = 20000  # what it keeps free for the reply, at most


def is_in(command: list[str]) -> bool:
    return any(Path(word).stem == "claude" for word in command)


def variables(
    command: list[str], host: str, settings: Settings, spare_model: str | None
) -> dict[str, str]:
    if _CONTEXT in os.environ:
        return {}
    words = [part for word in command for part in word.split("=", 1)]
    named = [value for flag, value in pairwise(words) if flag == "--model"]
    with Client(host) as client:
        models = filter(None, [*named, os.environ.get("ANTHROPIC_MODEL"), spare_model])
        info = next((info for info in map(client.describe, models) if info.known), None)
    limit = largest_window(info, settings) if info else settings.max_ctx
    if not limit or limit < _LEAST_LIMIT:
        return {}
    reply = limit // 8
    leaves_room = reply < _USUAL_RESERVE and _OUTPUT not in os.environ
    return {_CONTEXT: str(limit)} | ({_OUTPUT: str(reply)} if leaves_room else {})
