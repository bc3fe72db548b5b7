"""The reply cases in tests/data, and the puppet that recites each."""

import json
from pathlib import Path

from lab import puppet

FOLDER = Path(__file__).parents[1] / "tests" / "data"
FILES = ("replies", "healthy", "reported")


def load(*names):
    paths = [FOLDER / f"{name}.jsonl" for name in names or FILES]
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def script(case, *, native=False):
    """What the puppet says, the options that create it, and the token limit that cuts it off."""
    thought = f"<think>{case['thinking']}</think>" if case.get("thinking") else ""
    template = puppet.template(tag=case.get("tag", "tool_call"), thinking=bool(thought))
    says = thought + case["content"]
    options = {"after_tool": says, "chat_template": template, "parser": case.get("parser")}
    if native:
        options["own_template"] = puppet.jinja(thinking=bool(thought))
    return says, options, puppet.count_tokens(says) if case.get("cut_off") else None
