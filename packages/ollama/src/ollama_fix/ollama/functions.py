"""Describe a Python function as a tool.

The package calls a parameter with a default required, and any model, enum or literal a plain
string. Calls are held against the schema, so such a one would have right calls taken for wrong.
"""

import inspect
from collections.abc import Callable
from typing import Any

import pydantic
from pydantic.json_schema import GenerateJsonSchema

from ollama._utils import convert_function_to_tool
from ollama_fix.core import Json

# For these the package's own words stand, so that the prompt is the same as without us.
_PLAIN = (str, int, float, bool, inspect.Parameter.empty)


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def as_tool(function: Callable[..., Any]) -> Json:
    """The package's description of `function`, with its true types and required names."""
    tool = convert_function_to_tool(function).model_dump(exclude_none=True, by_alias=True)
    schema = tool["function"]["parameters"]
    signature = inspect.signature(function).parameters
    fields: dict[str, Any] = {
        name: (parameter.annotation, ...)
        for name, parameter in signature.items()
        if name in schema["properties"] and parameter.annotation not in _PLAIN
    }
    if fields:
        model = pydantic.create_model("Arguments", __module__=function.__module__, **fields)
        true = model.model_json_schema(schema_generator=_Untitled)
        for name, described in true["properties"].items():
            words = schema["properties"][name]["description"]
            schema["properties"][name] = described | ({"description": words} if words else {})
        schema["$defs"] = true.get("$defs", {})
    optional = {name for name, parameter in signature.items() if _is_optional(parameter)}
    schema["required"] = [name for name in schema.get("required", ()) if name not in optional]
    return tool


def _is_optional(parameter: inspect.Parameter) -> bool:
    gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return gathers or parameter.default is not parameter.empty
