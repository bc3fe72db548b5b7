"""Write a call as a model would, to show it one or to restore one that the server took out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ollama_fix.core.types.jsonio import Json, dumps

type Form = Callable[[str, Json], str]

OUR_TAG = re.compile(r"<(?=/?(?:tool_call|tool_response|tools)>)", re.IGNORECASE)
"""The start of a tag with which we frame text. It is escaped inside that text."""


@dataclass(frozen=True)
class JsonForm:
    """A JSON object after a marker, which may be empty."""

    marker: str = "<tool_call>"
    arguments_key: str = "arguments"

    def __call__(self, name: str, arguments: Json) -> str:
        body = OUR_TAG.sub(r"\\u003c", dumps({"name": name, self.arguments_key: arguments}))
        if re.fullmatch(r"<\w+>", self.marker):
            return f"{self.marker}\n{body}\n</{self.marker[1:]}"
        return self.marker + body + "]" * self.marker.endswith("[")


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value)


def qwen_xml(name: str, arguments: Json) -> str:
    body = "".join(f"<parameter={k}>\n{_plain(v)}\n</parameter>\n" for k, v in arguments.items())
    return f"<tool_call>\n<function={name}>\n{body}</function>\n</tool_call>"


def glm(name: str, arguments: Json) -> str:
    pairs = (
        f"<arg_key>{k}</arg_key><arg_value>{_plain(v)}</arg_value>" for k, v in arguments.items()
    )
    return f"<tool_call>{name}{''.join(pairs)}</tool_call>"


def mistral(name: str, arguments: Json) -> str:
    return f"[TOOL_CALLS]{name}[ARGS]{dumps(arguments)}"


def _gemma_value(value: Any, quote: str) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{k}:{_gemma_value(v, quote)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_gemma_value(item, quote) for item in value) + "]"
    return quote + value + quote if isinstance(value, str) else dumps(value)


def gemma(name: str, arguments: Json) -> str:
    body = _gemma_value(arguments, '<|"|>')
    return f"<|tool_call>call:{name}{body}<tool_call|>"


def function_gemma(name: str, arguments: Json) -> str:
    return (
        f"<start_function_call>call:{name}{_gemma_value(arguments, '<escape>')}<end_function_call>"
    )


def _python(name: str, arguments: Json) -> str:
    return f"{name}({', '.join(f'{key}={dumps(value)}' for key, value in arguments.items())})"


def lfm2(name: str, arguments: Json) -> str:
    return f"<|tool_call_start|>[{_python(name, arguments)}]<|tool_call_end|>"


def olmo(name: str, arguments: Json) -> str:
    return f"<function_calls>{_python(name, arguments)}</function_calls>"


def deepseek(name: str, arguments: Json) -> str:
    call = f"<｜tool▁call▁begin｜>{name}<｜tool▁sep｜>{dumps(arguments)}<｜tool▁call▁end｜>"
    return f"<｜tool▁calls▁begin｜>{call}<｜tool▁calls▁end｜>"


def cohere(name: str, arguments: Json) -> str:
    call = dumps({"tool_call_id": "0", "tool_name": name, "parameters": arguments})
    return f"<|START_ACTION|>[{call}]<|END_ACTION|>"


def harmony(name: str, arguments: Json) -> str:
    return (
        f"<|channel|>commentary to=functions.{name} <|constrain|>json<|message|>{dumps(arguments)}"
    )


def glimmer(name: str, arguments: Json) -> str:
    body = "".join(
        f'<atem:parameter name="{key}">{_plain(value)}</atem:parameter>\n'
        for key, value in arguments.items()
    )
    invoke = f'<atem:invoke name="{name}">\n{body}</atem:invoke>'
    return f" to={name}<|message|><atem:function_calls>\n{invoke}\n</atem:function_calls>"
