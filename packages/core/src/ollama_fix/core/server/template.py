"""What a chat template shows, and a first guess at that from the source of a Go template."""

import functools
import re
from dataclasses import dataclass, field

from ollama_fix.core.text.forms import JsonForm

_ACTION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_KEYWORD = re.compile(r"(if|range|with|define|block|else|end)\b")
_THINKING = re.compile(
    r"([^\s{}]{1,64})\s*\{\{-?\s*(?:\$\w+)?\.Thinking\s*-?\}\}\s*([^\s{}]{1,64})"
)
_RAW_TOOL = re.compile(r"\.|\$\w+")
_RAW_FUNCTION = re.compile(r"(?:\$\w+)?\.Function(?:\.Parameters)?")


@dataclass(frozen=True)
class Template:
    """The defaults describe a template that renders everything."""

    shows_system: bool = True
    shows_late_system: bool = True
    """A system message in mid-chat is shown, and where it stands."""
    shows_tools: bool = True
    keeps_tools: bool = True
    """It shows them after a result too. Llama 3.1's has them only in a question that comes last."""
    keeps_system: bool = True
    """The same for the system message, which Mistral's has only there."""
    needs_turns: bool = False
    """It refuses a history unless the user starts it, and never speaks twice in a row."""
    needs_plain_types: bool = False
    shows_calls: bool = True
    shows_results: bool = True
    text_or_calls: bool = False
    """An assistant turn shows its text or its calls, never both."""
    prints_raw_tool: bool = False
    prints_raw_function: bool = False
    picks_properties: bool = False
    """It writes each parameter itself, and so may show little but the description."""
    form: JsonForm = field(default_factory=JsonForm)
    """How it writes a call, or asks for one."""
    thinking_tags: tuple[str, str] | None = None
    empty_thinking: str = ""
    """What it puts before a past turn while thinking is off, and leaves out while it is on."""


@dataclass(eq=False)
class _Block:
    conditions: list[str] = field(default_factory=list)


@functools.lru_cache(maxsize=64)
def read_template(source: str) -> Template:
    stack: list[_Block] = []
    contents: list[dict[_Block, int]] = []  # for each printed .Content, the branches around it
    calls: dict[_Block, int] | None = None
    tag: str | None = None
    raw_tool = raw_function = False
    pieces = _ACTION.split(source)
    for text, action in zip(pieces[::2], pieces[1::2], strict=False):
        inside = [block.conditions[-1] for block in stack]
        if tag is None and text.strip() and any(".ToolCalls" in c for c in inside):
            tag = text.partition("{")[0].strip()
        keyword = match[1] if (match := _KEYWORD.match(action)) else ""
        if keyword == "end":
            del stack[-1:]
        elif keyword == "else" and stack:
            stack[-1].conditions.append(action)
        elif keyword:
            stack.append(_Block([action]))
        branches = {block: len(block.conditions) for block in stack}
        if keyword == "range" and ".ToolCalls" in action:
            calls = branches
        elif not keyword and action.endswith(".Content"):
            contents.append(branches)
        elif not keyword and any(re.match(r"range\b.*\.Tools\b", c) for c in inside):
            raw_function |= bool(_RAW_FUNCTION.fullmatch(action))
            raw_tool |= bool(_RAW_TOOL.fullmatch(action)) and ".Tools" in inside[-1]
    any_role = bool(re.search(r"\{\{-?\s*(?:\$\w+)?\.Role\s*-?\}\}", source))
    shows_system = any_role or ".System" in source or '"system"' in source
    key = "parameters" if re.search(r'"parameters":[^\n]*\.Arg', source) else "arguments"
    return Template(
        shows_system=shows_system,
        shows_late_system=shows_system,
        keeps_tools=not _only_in_last(source, ".Tools"),
        keeps_system=not _only_in_last(source, ".System"),
        shows_calls=".ToolCalls" in source,
        shows_results=any_role or '"tool"' in source,
        text_or_calls=any(_exclusive(calls or {}, content) for content in contents),
        prints_raw_tool=raw_tool,
        prints_raw_function=raw_function,
        picks_properties=bool(re.search(r"range\b[^}]*\.Properties", source)),
        form=JsonForm("<tool_call>" if tag is None else tag, key),
        thinking_tags=(tags[1], tags[2]) if (tags := _THINKING.search(source)) else None,
    )


def _only_in_last(source: str, field_name: str) -> bool:
    """Whether it is asked for together with the test for the last message."""
    conditions = (action for action in _ACTION.findall(source) if action.startswith("if and "))
    return any(field_name in c and re.search(r"\$last\b|slice \$\.Messages", c) for c in conditions)


def _exclusive(calls: dict[_Block, int], content: dict[_Block, int]) -> bool:
    """Whether the two stand in different branches of a choice between text and calls."""
    for block, branch in calls.items():
        if content.get(block, branch) != branch:
            earlier = block.conditions[min(branch, content[block]) - 1]
            return ".Role" not in earlier and (".Content" in earlier or ".ToolCalls" in earlier)
    return False
