"""Say why a reading of ours may differ from stock's."""

import re
from dataclasses import dataclass, field

from lab.replay.stock import Input
from ollama_fix.core import Kind, Report

SAME = "the same as stock"


@dataclass(frozen=True)
class Seen:
    """What a caller gets. Whitespace around text is left out."""

    content: str = ""
    thinking: str = ""
    calls: list[tuple[str, dict]] = field(default_factory=list)
    error: str = ""

    @staticmethod
    def of_lines(lines):
        messages = [line["message"] for line in lines]
        calls = [call["function"] for m in messages for call in m.get("tool_calls", ())]
        return Seen(
            "".join(message["content"] for message in messages).strip(),
            "".join(message.get("thinking", "") for message in messages).strip(),
            [(call["name"], call["arguments"] or {}) for call in calls],
            lines[-1].get("error", ""),
        )

    @staticmethod
    def of_reply(reply):
        calls = [(call.name, call.arguments) for call in reply.tool_calls]
        return Seen(reply.content.strip(), reply.thinking.strip(), calls)


@dataclass(frozen=True)
class Comparison:
    input: Input
    path: str
    stock: Seen
    ours: Seen
    report: Report

    def __str__(self):
        given = self.input
        return (
            f"{given.test} ({given.parser or given.tag}, {self.path})\n  text:  {given.text!r}\n"
            f"  stock: {self.stock}\n  ours:  {self.ours}"
        )


def _swallows_text(c):
    """It drops a broken call, a tag that never ends, or thinking that was not asked for."""
    rest = c.ours.content.removeprefix(c.stock.content)
    thought = c.ours.thinking.removeprefix(c.stock.thinking)
    rejected = Kind.CALL_REJECTED in c.report.kinds
    return (
        c.ours.calls == c.stock.calls
        and c.ours.content.startswith(c.stock.content)
        and c.ours.thinking.startswith(c.stock.thinking)
        and (not rest or rejected or not c.stock.content or _UNFINISHED.fullmatch(rest))
        and (not thought or not c.input.think or _UNFINISHED.fullmatch(thought))
    )


def _leaks_tags(c):
    stock, ours = (seen.thinking + seen.content for seen in (c.stock, c.ours))
    same_words = _LEAKED.sub("", stock).split() == _LEAKED.sub("", ours).split()
    return c.ours.calls == c.stock.calls and same_words and len(ours) < len(stock)


def _loses_a_call(c):
    """The call is swallowed, left in the thinking, or printed as the whole answer."""
    return c.ours.calls and not c.stock.calls and c.ours.content in ("", c.stock.content)


_UNFINISHED = re.compile(r"\s*(?:<[^>]*|<tool_call>.*)", re.DOTALL)
_LEAKED = re.compile(r"</?think>|\[/THINK\]|<\|tool_call_end\|>")

# Where stock is not right.
_FAULTS = {
    "stock fails with an error": lambda c: c.stock.error,
    "stock swallows text": _swallows_text,
    "stock leaks a tag": _leaks_tags,
    "stock loses a call": _loses_a_call,
}

# The rest, by the parser and the end of the test's name. The rules are in docs/tool-calls.md.
_LISTED = {
    "stock leaves quotes in a name, or Python's escapes in a string": (
        r"qwen3-coder TestQwenToolParser$|lfm2 .*/(escaped_quote_in_value|newline_in_string_arg)$"
    ),
    "stock drops the start of a message that has no header": r"glimmer FuzzGlimmerParser/",
    "no reply: it is another role's message, or lacks a role": (
        r"harmony Test(HeaderParsing|HarmonyParser)"
    ),
    "our rule: text stays text, so a tool result that the model made up keeps its tags": (
        r"deepseek3 .*(tool_output|mixed_content_with_special_chars)"
    ),
    "our rule: a call on an indented line is quoted": (
        r"/(trailing_whitespace_between_content_and|tabs_and_newlines_before)_tool_call_\w+$"
    ),
    "our rule: a name changes only in case, separators or namespace": r"CommonToolAliases$",
    "our rule: what names no tool comes through as text": (
        r"/(empty_tool_name|partial_tool_close_tag_fakeout)$"
    ),
    "our rule: thinking opens only at the start of a reply": (
        r"ministral .*/(whitespace_before_THINK_tag_is_trimmed|content_then_think_tag)$"
    ),
    "our rule: a call that is begun in thinking and never finished stays there": (
        r"DoneFlushesUnterminatedToolCall$"
    ),
    "our rule: no value is invented, and a string stays one unless null is allowed": (
        r"ValueParsing/(null_value_\w+|invalid_boolean_falls_back_to_false)$"
    ),
}


def ruling_on(comparison):
    """Why the two readings are as they are, or None if ours is worse."""
    if comparison.stock == comparison.ours:
        return SAME
    source = f"{comparison.input.parser} {comparison.input.test}"
    faults = (ruling for ruling, applies in _FAULTS.items() if applies(comparison))
    listed = (ruling for ruling, tests in _LISTED.items() if re.search(tests, source))
    return next(faults, None) or next(listed, None)
