"""Tell the model's limit to the agents that ask no route for it, and that the launcher does not."""

import os
from itertools import pairwise
from pathlib import Path

from ollama_fix.core import Client, Settings, encode, largest_window

AGENTS = ("claude", "opencode")

_CONTEXT, _OUTPUT = "CLAUDE_CODE_MAX_CONTEXT_TOKENS", "CLAUDE_CODE_MAX_OUTPUT_TOKENS"
# Claude Code compacts at its limit less the reply's and 13,000 tokens. Below this limit, that is
# near the size of its first prompt, and it would compact on every turn.
_LEAST_FOR_CLAUDE = 32768
_CLAUDES_RESERVE = 20000  # what it keeps free for the reply, at most
_REPLYS_SHARE = 8


def agents_in(command: list[str]) -> set[str]:
    return {Path(word).stem for word in command}.intersection(AGENTS)


def limit_for(
    command: list[str], host: str, settings: Settings, spare_model: str | None
) -> tuple[str, int | None]:
    """The model that the command will use, where that can be told, and its limit."""
    words = [part for word in command for part in word.split("=", 1)]
    named = [value for flag, value in pairwise(words) if flag == "--model"]
    with Client(host) as client:
        for model in filter(None, [*named, os.environ.get("ANTHROPIC_MODEL"), spare_model]):
            if (info := client.describe(model)).known:
                return model, largest_window(info, settings)
    return "", settings.max_ctx


def for_claude_code(limit: int) -> dict[str, str]:
    """It assumes a million tokens."""
    if _CONTEXT in os.environ or limit < _LEAST_FOR_CLAUDE:
        return {}
    reply = limit // _REPLYS_SHARE
    leaves_room = reply < _CLAUDES_RESERVE and _OUTPUT not in os.environ
    return {_CONTEXT: str(limit)} | ({_OUTPUT: str(reply)} if leaves_room else {})


def for_opencode(model: str, limit: int, folder: Path) -> dict[str, str]:
    """It merges this file with the launcher's settings, which have no limit for a local model."""
    if "OPENCODE_CONFIG" in os.environ or not model:
        return {}
    entry = {"limit": {"context": limit, "output": limit // _REPLYS_SHARE}}
    names = [model] if ":" in model else [model, f"{model}:latest"]
    path = folder / "opencode.json"
    path.write_bytes(encode({"provider": {"ollama": {"models": dict.fromkeys(names, entry)}}}))
    return {"OPENCODE_CONFIG": str(path)}
