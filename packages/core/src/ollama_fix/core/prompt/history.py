"""Rewrite a history where the model's template would drop or refuse part of it.

Each message is rewritten the same way on every turn, so the server's prompt cache holds.
"""

import re

from ollama_fix.core.jsonio import Json, dumps
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.template import Template
from ollama_fix.core.tools.display import in_prompt
from ollama_fix.core.tools.toolbox import Toolbox

_TOOLS_GUIDE = """You have access to the following tools:
<tools>{tools}</tools>

To use a tool, write one JSON object for each call, between tags:
<tool_call>
{{"name": <tool name>, "arguments": <JSON object>}}
</tool_call>"""
_OUR_TAG = re.compile(r"<(?=/?(?:tool_call|tool_response|tools)>)", re.IGNORECASE)
_HERMES = Template()


def call_as_text(name: str, arguments: Json, template: Template = _HERMES) -> str:
    body = _OUR_TAG.sub(r"\\u003c", dumps({"name": name, template.arguments_key: arguments}))
    tag = template.call_tag
    if re.fullmatch(r"<\w+>", tag):
        return f"{tag}\n{body}\n</{tag[1:]}"
    return f"{tag}{body}]" if tag.endswith("[") else tag + body


def fit_history(messages: list[Json], backend: Backend, described: Toolbox | None) -> list[Json]:
    """`described` are tools that go into the prompt as text, with all past calls and results."""
    template = backend.template
    as_text = bool(described) or not (template.shows_calls and template.shows_results)
    fitted: list[Json] = []
    for message in _join_turns(messages):
        role = message["role"]
        if role == "system" and fitted and not template.shows_late_system:
            message = _as_user(message, f"System message: {message['content']}")
        elif role == "tool" and as_text:
            text = _OUR_TAG.sub("&lt;", message["content"])
            name = f"Result of {message['tool_name']}:\n" if "tool_name" in message else ""
            message = _as_user(message, f"{name}<tool_response>{text}</tool_response>")
        elif "tool_calls" in message and as_text:
            message = _with_calls_as_text(message, _HERMES)
        elif "tool_calls" in message and message["content"] and template.text_or_calls:
            message = _with_calls_as_text(message, template)
        fitted.append(message)
    if described:
        own = fitted.pop(0)["content"] if fitted[0]["role"] == "system" else backend.system
        tools = _OUR_TAG.sub(r"\\u003c", in_prompt(described))
        guide = _TOOLS_GUIDE.format(tools=tools)
        fitted.insert(0, {"role": "system", "content": f"{own}\n\n{guide}".lstrip()})
    if fitted[0]["role"] == "system" and not template.shows_system:
        fitted[0] = _as_user(fitted[0], fitted[0]["content"])
    # A template without .Messages keeps only the last of two user messages in a row.
    return _join_turns(fitted, ("user",)) if as_text else fitted


def _as_user(message: Json, content: str) -> Json:
    images = {"images": message["images"]} if "images" in message else {}
    return {"role": "user", "content": content, **images}


def _with_calls_as_text(message: Json, template: Template) -> Json:
    message = dict(message)
    functions = [call["function"] for call in message.pop("tool_calls")]
    calls = [call_as_text(f["name"], f["arguments"], template) for f in functions]
    message["content"] = "\n".join(filter(None, [message["content"], *calls]))
    return message


def _join_turns(
    messages: list[Json], roles: tuple[str, ...] = ("system", "assistant")
) -> list[Json]:
    """Join neighbours as the server would, but without losing the later one's calls."""
    runs: list[list[Json]] = []
    for message in messages:
        if runs and message["role"] == runs[-1][0]["role"] and message["role"] in roles:
            runs[-1].append(message)
        else:
            runs.append([message])
    return [run[0] if len(run) == 1 else _joined(run) for run in runs]


def _joined(run: list[Json]) -> Json:
    texts = {
        key: "\n\n".join(message[key] for message in run if message.get(key))
        for key in ("content", "thinking")
    }
    lists = {
        key: [item for message in run for item in message.get(key, ())]
        for key in ("images", "tool_calls")
    }
    extras = {key: value for key, value in (texts | lists).items() if value}
    return {"role": run[0]["role"], "content": "", **extras}
