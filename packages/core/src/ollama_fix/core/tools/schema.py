"""Turn a JSON Schema as people write it into one that is safe to walk and to validate with.

The meaning is kept. Older spellings become current ones, keywords of the wrong type are dropped,
and each local `$ref` becomes a `Link`. Any other reference accepts everything: none is fetched.
"""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ollama_fix.core.types import limits
from ollama_fix.core.types.errors import LimitError
from ollama_fix.core.types.jsonio import Json, dumps

_TYPES = {name: name for name in ("string", "integer", "number", "boolean", "array", "object")} | {
    "null": "null",
    "none": "null",
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "list": "array",
    "tuple": "array",
    "dict": "object",
}
ONE_SCHEMA = {"items", "additionalProperties", "contains", "propertyNames"}
ONE_SCHEMA |= {"not", "if", "then", "else"}
SCHEMA_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_NUMBERS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_NUMBERS |= {"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
_NUMBERS |= {"minContains", "maxContains"}
_DROPPED = {"$defs", "definitions", "$schema", "$id", "$anchor", "$comment", "$dynamicRef"}
_DROPPED |= {"$dynamicAnchor", "$recursiveRef", "$ref", "nullable", "required", "type"}


@dataclass(eq=False)
class Link:
    """A resolved reference. Schemas may refer to themselves, so links can form cycles."""

    name: str
    target: Json = field(default_factory=dict, repr=False)


def too_complex(what: str) -> LimitError:
    return LimitError(f"A schema {what}. Simplify it, or split the tool.")


def clean(root: Any) -> Json:
    return _Cleaner(root).run()


def types_of(schema: Json) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def merge(base: Json, over: Json) -> Json:
    """One schema for two that both apply. It guides; validation uses the two apart."""
    merged = base | over
    if "properties" in base and "properties" in over:
        ours, theirs = base["properties"], over["properties"]
        merged["properties"] = {
            key: ours.get(key, {}) | theirs.get(key, {}) for key in ours | theirs
        }
    if "required" in base and "required" in over:
        merged["required"] = list(dict.fromkeys(base["required"] + over["required"]))
    return merged


def flatten(schema: Json, seen: set[Link] | None = None) -> Json:
    """`schema` with its own `$ref` and `allOf` merged in. `seen` collects the links followed."""
    if "$ref" not in schema and "allOf" not in schema:
        return schema
    seen = set() if seen is None else seen
    own = dict(schema)
    parts = list(own.pop("allOf", ()))
    if (link := own.pop("$ref", None)) and link not in seen:
        seen.add(link)
        if len(seen) > limits.NESTING_DEPTH:
            raise too_complex(f"chains over {limits.NESTING_DEPTH} references")
        parts.insert(0, link.target)
    merged: Json = {}
    for part in parts:
        merged = merge(merged, flatten(part, seen))
    return merge(merged, own)


class _Cleaner:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._links: dict[str, Link] = {}
        self._unfilled: list[tuple[Link, Any]] = []
        self._nodes = 0

    def run(self) -> Json:
        schema = self._clean(self._root, 0)
        while self._unfilled:
            link, target = self._unfilled.pop()
            link.target = self._clean(target, 0)
        return schema

    def _link(self, reference: str) -> Link:
        if reference not in self._links:
            path = unquote(reference).split("/")
            target = self._root if path[0] == "#" else None
            for step in path[1:]:
                if isinstance(target, list):
                    target = {str(index): item for index, item in enumerate(target)}
                step = step.replace("~1", "/").replace("~0", "~")
                target = target.get(step) if isinstance(target, dict) else None
            self._links[reference] = Link(path[-1] if path[1:] else "the whole object")
            self._unfilled.append((self._links[reference], target))
        return self._links[reference]

    def _clean(self, node: Any, depth: int) -> Json:
        self._nodes += 1
        if depth > limits.NESTING_DEPTH:
            raise too_complex(f"is nested over {limits.NESTING_DEPTH} levels deep")
        if self._nodes > limits.SCHEMA_NODES:
            raise too_complex(f"has over {limits.SCHEMA_NODES:,} parts")
        if isinstance(node, str):
            node = {"type": node}
        if not isinstance(node, dict):
            return {"not": {}} if node is False else {}
        schema: Json = {}
        if types := declared_types(node):
            schema["type"] = types[0] if len(types) == 1 else types
        for key, value in node.items():
            schema.update(self._keyword(key, value, node, depth + 1))
        if required := _required(node):
            schema["required"] = required
        if isinstance(node.get("$ref"), str):
            schema["$ref"] = self._link(node["$ref"])
        return schema

    def _keyword(self, key: str, value: Any, node: Json, depth: int) -> Json:
        if key == "items" and isinstance(value, list):
            key = "prefixItems"
        if key in _DROPPED:
            return {}
        if key == "additionalProperties" and isinstance(value, bool):
            return {key: value}
        if key in ONE_SCHEMA:
            return {key: self._clean(value, depth)}
        if key in SCHEMA_LISTS:
            sound = isinstance(value, list) and bool(value)
            return {key: [self._clean(item, depth) for item in value]} if sound else {}
        if key in SCHEMA_MAPS:
            items = value.items() if isinstance(value, dict) else ()
            return {key: {name: self._clean(item, depth) for name, item in items}}
        if key in _NUMBERS:
            if value is True and key.startswith("exclusive"):  # draft 4
                value = node.get(key.removeprefix("exclusive").lower())
            sound = type(value) in (int, float) and (key != "multipleOf" or value > 0)
            return {key: value} if sound else {}
        if value is None and key not in ("const", "default"):
            return {}
        if key == "enum" and not isinstance(value, list):
            return {key: [value]}
        if key in ("description", "pattern") and not isinstance(value, str):
            return {key: dumps(value)}
        if key == "dependentRequired":
            lists = value.items() if isinstance(value, dict) else ()
            return {key: {name: _names(needed) for name, needed in lists}}
        return {key: value}


def declared_types(node: Json) -> list[str]:
    declared = node.get("type")
    # The `ollama` package writes a union as "integer, string".
    listed = declared if isinstance(declared, list) else str(declared).split(",")
    names = [str(name).strip().lower() for name in listed]
    if declared is None or not all(name in _TYPES for name in names):
        return []
    nullable = ["null"] if node.get("nullable") is True else []
    return list(dict.fromkeys([_TYPES[name] for name in names] + nullable))


def _names(value: Any) -> list[str]:
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []


def _required(node: Json) -> list[str]:
    names = _names(node.get("required"))
    if isinstance(properties := node.get("properties"), dict):
        names += [
            name
            for name, child in properties.items()
            if isinstance(child, dict) and child.get("required") is True  # draft 3
        ]
    return list(dict.fromkeys(names))
