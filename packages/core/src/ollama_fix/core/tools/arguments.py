"""Fit arguments to their schema. Every change is lossless, and no value is invented."""

from dataclasses import dataclass
from typing import Any

from ollama_fix.core.jsonio import Json, decode
from ollama_fix.core.parsing.literals import NOT_A_LITERAL, Untyped, parse_literal
from ollama_fix.core.tools.schema import flatten, merge, types_of
from ollama_fix.core.tools.validation import first_error, time_left, time_limit

_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
LARGEST_EXACT_FLOAT = 2**53


@dataclass(frozen=True, slots=True)
class Checked:
    arguments: Json
    changed: list[str]
    """Paths of the arguments that were converted or left out."""
    error: str


def check(arguments: Json, schema: Json) -> Checked:
    changed: list[str] = []
    with time_limit():
        fitted = _fit(arguments, schema, "", changed)
        return Checked(fitted, changed, first_error(fitted, schema))


def _fit(value: Any, schema: Json, path: str, changed: list[str]) -> Any:
    time_left()
    schema = flatten(schema)
    says_null = isinstance(value, Untyped) and len(value) < 9 and value.strip() in ("null", "None")
    if says_null and not first_error(None, schema):
        return None
    if "anyOf" in schema or "oneOf" in schema:
        return _fit_union(value, schema, path, changed)
    converted = _convert(value, _allowed_types(schema))
    if type(converted) is not type(value) and not isinstance(value, Untyped):
        changed.append(path)
    if isinstance(converted, dict):
        return _fit_object(converted, schema, path, changed)
    if isinstance(converted, list):
        first, rest = schema.get("prefixItems", ()), schema.get("items", {})
        return [
            _fit(item, first[index] if index < len(first) else rest, f"{path}[{index}]", changed)
            for index, item in enumerate(converted)
        ]
    return converted


def _fit_union(value: Any, schema: Json, path: str, changed: list[str]) -> Any:
    """Take the branch that passes with the fewest changes; among equals, a string stays one."""
    shared = dict(schema)
    options = []
    for branch in shared.pop("anyOf" if "anyOf" in schema else "oneOf"):
        changes: list[str] = []
        both = merge(shared, flatten(branch))
        fitted = _fit(value, both, path, changes)
        if not first_error(fitted, both):
            options.append((len(changes), not isinstance(fitted, str), fitted, changes))
    if not options:
        return _fit(value, shared, path, changed)
    *_, fitted, changes = min(options, key=lambda option: option[:2])
    changed += changes
    return fitted


def _fit_object(value: Json, schema: Json, path: str, changed: list[str]) -> Json:
    declared, other = schema.get("properties", {}), schema.get("additionalProperties")
    fitted = {}
    for key, item in value.items():
        child = declared.get(key, other if isinstance(other, dict) else {})
        where = f"{path}.{key}" if path else key
        item = _fit(item, child, where, changed)
        optional = key in declared and key not in schema.get("required", ())
        if item is None and optional and first_error(None, child):
            changed.append(where)  # a null here means "not given"
        else:
            fitted[key] = item
    return fitted


def _allowed_types(schema: Json) -> list[str]:
    if types := types_of(schema):
        return types
    values = [schema["const"]] if "const" in schema else schema.get("enum", ())
    return [_JSON_TYPES[type(value)] for value in values]


def _convert(value: Any, types: list[str]) -> Any:
    """`value` as one of `types` if that loses nothing, or else as it is."""
    if isinstance(value, str):
        text = str.__str__(value)
        if not types:
            return decode(text, default=text) if isinstance(value, Untyped) else text
        if "string" in types:
            return text
        parsed = parse_literal(text)
        if parsed is NOT_A_LITERAL or isinstance(parsed, str):
            return text
        parsed = _convert(parsed, types)
        kind = _JSON_TYPES[type(parsed)]
        fits = kind in types or (kind == "integer" and "number" in types)
        return parsed if fits or (parsed is None and text.strip() != "none") else text
    if "number" in types:
        return value
    if type(value) is float and "integer" in types:
        return int(value) if value.is_integer() and abs(value) < LARGEST_EXACT_FLOAT else value
    if type(value) is int and "string" in types and "integer" not in types:
        return str(value)
    return value
