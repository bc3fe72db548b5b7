"""Write tools so that the model sees all of each schema, whatever the server would drop."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ollama_fix.core.tools.schema import (
    ONE_SCHEMA,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    Link,
    flatten,
    too_complex,
    types_of,
)
from ollama_fix.core.tools.toolbox import Tool, Toolbox
from ollama_fix.core.types import jsonio, limits
from ollama_fix.core.types.jsonio import Json, dumps

_WITH_TYPE = {"string": ("enum",), "array": ("items",), "object": ("properties", "required")}


@dataclass(frozen=True)
class Style:
    """What survives on the way to one model."""

    features: frozenset[str]
    abridged: bool = False
    """Only the type and the description of a parameter are sure to be shown."""
    by_type: bool = False
    """So is the keyword that goes with a plain type, such as the `enum` of a string."""
    as_text: bool = False
    """Only the description of a tool is sure to be readable."""
    needs_types: bool = False
    hidden: frozenset[str] = frozenset()
    always_typed: bool = False
    """The template fails on a parameter without a type."""
    shuffled: bool = False
    """Keywords beside the type and the description are printed in a new order each time."""


@functools.lru_cache(maxsize=1024)
def inlined(tool: Tool) -> Json:
    """The tool's schema without references."""
    return _Inliner().inline(tool.schema, ())


def _whole(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": inlined(tool)}


def _as_list(functions: Iterable[Json]) -> bytes:
    return jsonio.encode([{"type": "function", "function": function} for function in functions])


@functools.lru_cache(maxsize=32)
def in_prompt(toolbox: Toolbox) -> str:
    """The tools in OpenAI's form, which is the one that models have seen most."""
    return _as_list(map(_whole, toolbox.tools)).decode()


@functools.lru_cache(maxsize=32)
def for_server(toolbox: Toolbox, style: Style) -> bytes:
    """The `tools` field."""
    return _as_list(_function(tool, style) for tool in toolbox.tools)


class _Inliner:
    def __init__(self) -> None:
        self._nodes = 0

    def inline(self, schema: Json, path: tuple[Link, ...], depth: int = 0) -> Json:
        self._nodes += 1
        if self._nodes > limits.SCHEMA_NODES or depth > limits.NESTING_DEPTH:
            raise too_complex(
                f"grows past {limits.SCHEMA_NODES:,} parts or {limits.NESTING_DEPTH} levels "
                "when its references are written out"
            )
        followed: set[Link] = set()
        schema = flatten(schema, followed)
        # One budget for all recursion on a path: mutually recursive types would multiply.
        repeats = len(path) - len(set(path))
        if (again := followed.intersection(path)) and repeats >= limits.RECURSIVE_EXPANSIONS - 1:
            name = min(link.name for link in again)
            kept = {"type": schema["type"]} if "type" in schema else {}
            return kept | {"description": f"Recursive: the same shape as {name} above."}
        child = functools.partial(self.inline, path=(*path, *followed), depth=depth + 1)
        result: Json = {}
        for key, value in schema.items():
            if key in ONE_SCHEMA and isinstance(value, dict):
                result[key] = child(value)
            elif key in SCHEMA_LISTS:
                result[key] = [child(item) for item in value]
            elif key in SCHEMA_MAPS:
                result[key] = {name: child(item) for name, item in value.items()}
            else:
                result[key] = value
        return result


def _function(tool: Tool, style: Style) -> Json:
    rest = dict(inlined(tool))
    properties = rest.pop("properties", {})
    parameters: Json = {"type": rest.pop("type")}
    if "required" in rest:
        parameters["required"] = rest.pop("required")
    parameters["properties"] = {name: _property(item, style) for name, item in properties.items()}
    rest.pop("description", None)
    description = _carry(tool.description, rest)
    if style.as_text or _has_property(inlined(tool), style.hidden):
        description = dumps(_whole(tool))
    if style.as_text and not style.needs_types:
        parameters = {"type": "object", "properties": {}}
    return {"name": tool.name, "description": description, "parameters": parameters}


def _has_property(node: Any, names: frozenset[str]) -> bool:
    if not names or not isinstance(node, dict | list):
        return False
    declared = node.get("properties") if isinstance(node, dict) else None
    if isinstance(declared, dict) and not names.isdisjoint(declared):
        return True
    children = node.values() if isinstance(node, dict) else node
    return any(_has_property(child, names) for child in children)


def _property(schema: Json, style: Style) -> Json:
    """Keep what the server's structs hold, and move the rest into the description."""
    rest, features = dict(schema), style.features
    kept: Json = {}
    if "const" in rest:
        rest["enum"] = [rest.pop("const")]
    if "oneOf" in rest and "anyOf" not in rest:
        rest["anyOf"] = rest.pop("oneOf")
    if "anyOf" in rest and "anyOf" in features:
        kept["anyOf"] = [_property(branch, style) for branch in rest["anyOf"]]
    types = types_of(rest)
    if len(types) == 1 or (types and "type lists" in features):
        kept["type"] = rest["type"]
    elif "anyOf" not in kept:
        types += [name for branch in rest.get("anyOf", ()) for name in types_of(branch)]
        if main := [name for name in types if name != "null"]:
            kept["type"] = main[0]
    enum = rest.get("enum")
    if enum and ("any enum" in features or all(isinstance(value, str) for value in enum)):
        kept["enum"] = enum
    if "properties" in rest and "properties" in features:
        kept["properties"] = {k: _property(v, style) for k, v in rest["properties"].items()}
    kept |= {key: rest[key] for key in ("items", "required") if key in rest and key in features}
    if style.always_typed:
        kept = _typed(kept)
    if style.shuffled:  # one has no order, and the description carries the others
        others = [key for key in kept if key != "type"]
        kept = {key: value for key, value in kept.items() if key not in others[1:]}
    typed = _WITH_TYPE.get(str(rest.get("type")), ()) if style.by_type else ()
    for key in ("type", *typed) if style.abridged else kept:
        if key not in ("type", "items") or kept.get(key) == rest.get(key):
            rest.pop(key, None)
    if "items" in typed and "properties" in (items := kept.get("items", {})):
        fields = {name: _property(item, style) for name, item in items["properties"].items()}
        kept["items"] = items | {"properties": fields}
    if description := _carry(rest.pop("description", ""), rest):
        kept["description"] = description
    return kept


def _typed(schema: Json) -> Json:
    """With one type at each level. What that leaves out is still in the description."""
    types = types_of(schema) + [name for b in schema.get("anyOf", ()) for name in types_of(b)]
    guess = "object" if "properties" in schema else "array" if "items" in schema else "string"
    typed = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
    typed["type"] = next((name for name in types if name != "null"), guess)
    if typed["type"] == "array":
        typed["items"] = _typed(schema.get("items", {}))
    if "properties" in schema:
        typed["properties"] = {name: _typed(item) for name, item in schema["properties"].items()}
    return typed


def _carry(description: str, dropped: Json) -> str:
    """Titles, null defaults and open or closed objects tell the model nothing new."""
    notes = [
        f"{key}: {dumps(value)}"
        for key, value in dropped.items()
        if key != "title"
        and not (key == "default" and value is None)
        and not (key == "additionalProperties" and isinstance(value, bool))
    ]
    return f"{description} ({', '.join(notes)})".lstrip() if notes else description
