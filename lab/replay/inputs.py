"""Run Ollama's tests of its parsers, and collect what each parser is given as whole replies."""

import json
import re
from dataclasses import replace

from lab import install
from lab.replay.module import go
from lab.replay.stock import Input

PACKAGES = ("model/parsers", "tools", "thinking", "harmony")

# Many tests call a function that reads only the inside of a call. For each such function: the
# argument that holds the text, the one that holds the tools, and the parser and markup around it.
_DEEPSEEK = "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>%s<｜tool▁call▁end｜><｜tool▁calls▁end｜>"
_LFM2 = "<|tool_call_start|>%s<|tool_call_end|>"
_HERMES = "<tool_call>%s</tool_call>"
_VALUE = "<tool_call>\n<function=f>\n<parameter=value>%s</parameter>\n</function>\n</tool_call>"
_TYPES = ', "types": paramType'
_GEMMA = "<|tool_call>call:f%s<tool_call|>"
_INSIDES = {
    r"parseToolCall": ("raw.raw", "tools", "qwen3-coder", _HERMES),
    r"parseValue": ("raw", "nil", "qwen3-coder", _VALUE),
    r"parseJSONToolCall": ("raw.raw", "tools", "qwen3-vl-instruct", _HERMES),
    r"parseGLM46ToolCall": ("raw.raw", "tools", "glm-4.7", _HERMES),
    r"repairGLM46XML": ("s", "nil", "glm-4.7", _HERMES),
    r"parseGemma4ToolCall": ("content", "tools", "gemma4", "<|tool_call>%s<tool_call|>"),
    r"gemma4ArgsToJSON": ("s", "nil", "gemma4", _GEMMA),
    r"repairGemma4(?:Missing|Single)\w+": ("s", "nil", "gemma4", _GEMMA),
    r"parseOlmo3FunctionCalls": ("s", "nil", "olmo3", "<function_calls>%s</function_calls>"),
    r"parseOlmo3Value": ("s", "nil", "olmo3", "<function_calls>f(value=%s)</function_calls>"),
    r"\(p \*CogitoParser\) parseToolCallContent": ("content", "nil", "cogito", _DEEPSEEK),
    r"\(p \*DeepSeek3Parser\) parseToolCallContent": ("content", "nil", "deepseek3", _DEEPSEEK),
    r"\(p \*LFM2Parser\) parseToolCalls?Content": ("content", "nil", "lfm2", _LFM2),
    r"\(s \*HarmonyParser\) parseHeader": ("raw", "nil", "harmony", "%s<|message|>{}"),
    r"findArguments": ("string(buffer)", "[]any{tool}", "", _HERMES),
}
# The start of a function, and the call to spy.go that is put first in it.
_SPIES = {
    r"\(p \*\w+\) Init\(tools \[\]api.Tool, lastMessage": (
        'Note(p, spy.Fields{"tools": tools, "last": lastMessage, "think": thinkValue})'
    ),
    r"\(p \*\w+\) Init\(tools \[\]api.Tool, _ \*api.Message, thinkValue": (
        'Note(p, spy.Fields{"tools": tools, "think": thinkValue})'
    ),
    r"\(p \*\w+\) Add\(s string, done": 'Note(p, spy.Fields{"chunk": s})',
    r"\(p \*Qwen3CoderParser\) parseEvents\(": "Buffered(p, &p.acc)",
    r"\(p \*(?:GLM46|Qwen3VL|Ministral)Parser\) parseEvents\(": "Buffered(p, &p.buffer)",
    r"\(p \*Parser\) Add\(": 'Note(p, spy.Fields{"chunk": s, "tag": p.tag, "tools": p.tools})',
    r"\(s \*Parser\) AddContent\(": (
        'Note(s, spy.Fields{"chunk": content, "thinking": []string{s.OpeningTag, s.ClosingTag}})'
    ),
    r"\(s \*HarmonyParser\) AddContent\(": (
        'Note(s, spy.Fields{"chunk": content, "parser": "harmony"})'
    ),
} | {
    rf"{function}\(": (
        f'Note(nil, spy.Fields{{"chunk": {text}, "tools": {tools}, "parser": "{parser}", '
        f'"around": {json.dumps(around)}{_TYPES if around == _VALUE else ""}}})'
    )
    for function, (text, tools, parser, around) in _INSIDES.items()
}
_UNNAMED = {
    "GLM46Parser": "glm-4.7",
    "MinistralParser+thinking": "ministral",
    "DeepSeek3Parser": "deepseek3",
    "Parser": "",  # the generic ones
}


def inputs_of_tests(module, stock):
    """Each distinct reply, with the name of the first test that has it."""
    _add_spies(module)
    packages = [f"./{package}" for package in PACKAGES]
    log = go(module, "test", "-json", "-trimpath", "-vet=off", "-parallel=1", *packages)
    names, distinct = stock.names_by_kind() | _UNNAMED, {}
    for notes in _notes_by_parser(log):
        item = _input(notes, names)
        if item.text:
            distinct.setdefault(repr(replace(item, test="", chunks=[item.text])), item)
    return list(distinct.values())


def _add_spies(module):
    unused = set(_SPIES)
    for path in (path for package in PACKAGES for path in (module / package).glob("*.go")):
        before = source = path.read_text()
        for start, spy in _SPIES.items():
            line = re.compile(rf"^func {start}.*\{{$", re.MULTILINE)
            source, count = line.subn(
                lambda found, spy=spy: f"{found[0]} defer spy.{spy}();", source
            )
            unused -= {start} if count else set()
        if source != before and not path.name.endswith("_test.go"):
            imports = rf'\g<0>; import "{install.MODULE}/spy"'
            path.write_text(re.sub(r"^package \w+", imports, source, count=1, flags=re.MULTILINE))
    if unused:
        raise SystemExit(f"This Ollama lacks these functions. Update {__file__}: {unused}")


def _notes_by_parser(log):
    """What spy.go printed, for each use of a parser from its start to its end."""
    printed = {}
    for event in map(json.loads, log.split("\n")[:-1]):
        printed.setdefault((event.get("Package"), event.get("Test")), []).append(
            event.get("Output", "")
        )
    uses = []
    for (_, test), parts in printed.items():
        current = {}
        for line in re.findall(r"^SPY (.*)$", "".join(parts), re.MULTILINE):
            note = json.loads(line) | {"test": test}
            if "id" not in note or "think" in note or note["id"] not in current:
                uses.append(current.setdefault(object(), []))
                current[note.get("id")] = uses[-1]
            current[note.get("id")].append(note)
    return uses


def _input(notes, names):
    first, chunks = notes[0], [note["chunk"] for note in notes if note.get("chunk")]
    tools = first.get("tools") or []
    if around := first.get("around"):
        chunks = [around % "".join(chunks)]
    if tools and not tools[0]["function"]["name"]:  # the arguments alone are under test
        tools = []
    if "types" in first:
        schema = {"type": "object", "properties": {"value": {"type": first["types"] or []}}}
        tools = [{"type": "function", "function": {"name": "f", "parameters": schema}}]
    parser = first["parser"] if "parser" in first else names[first["kind"]]
    if parser == "harmony":
        chunks = [re.sub(r"^(?:<\|start\|>)?assistant", "", "".join(chunks))]
    given = {key: first[key] for key in ("tag", "thinking", "last", "think") if key in first}
    return Input(chunks, parser, tools=tools, test=first["test"], **given)
