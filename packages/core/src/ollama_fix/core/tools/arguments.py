"""Fit arguments to their schema. Only invalid values change, losslessly; none is invented."""

from dataclasses import dataclass
from typing import Any

from ollama_fix.core.text.envelopes import ARGUMENT_KEYS
from ollama_fix.core.text.literals import NOT_A_LITERAL, Untyped, parse_literal, parse_number
from ollama_fix.core.tools.schema import flatten, merge, types_of
from ollama_fix.core.tools.validation import UncheckableError, check_time, first_error, time_limit
from ollama_fix.core.types.jsonio import Json, decode, dumps

_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_LABELS = {"name", "type", "tool", "function", "id"}
_ENVELOPES = (*ARGUMENT_KEYS, "properties", "kwargs")
LARGEST_EXACT_FLOAT = 2**53


@dataclass(frozen=True, slots=True)
class Checked:
    arguments: Json
    changed: list[str]
    """Paths of the arguments that were converted, unwrapped or left out."""
    error: str = ""


def check(arguments: Json, schema: Json) -> Checked:
    try:
        with time_limit():
            return _check(arguments, schema)
    except UncheckableError:
        declared = schema.get("properties", {})
        typed = {
            key: _convert(value, _allowed_types(declared.get(key, {})))
            for key, value in arguments.items()
            if isinstance(value, Untyped)
        }
        return Checked(decode(dumps(arguments | typed)), [])


def _check(arguments: Json, schema: Json) -> Checked:
    if not (_may_hide_its_type(arguments) or first_error(arguments, schema)):
        return Checked(arguments, [])
    changed: list[str] = []
    fitted = _fit(arguments, schema, "", changed)
    try:
        return Checked(fitted, changed, first_error(fitted, schema))
    except UncheckableError:
        return Checked(fitted, changed)


def _declared(schema: Json) -> Json:
    return dict(flatten(schema).get("properties", {}))


def unwrap(arguments: Json, name: str, schema: Json) -> tuple[str, Json] | None:
    """The key under which the model wrapped its arguments a second time, and what it holds."""
    if not (keys := [key for key in _ENVELOPES if key in arguments]):
        return None
    declared, key = _declared(schema), keys[0]
    inner = parse_literal(held) if isinstance(held := arguments[key], str) else held
    if key in declared or not isinstance(inner, dict):
        return None
    if inner and declared.keys().isdisjoint(inner):  # it may be a free-form argument
        return None
    beside = {
        other: value
        for other, value in arguments.items()
        if other != key and not _is_label(other, value, name, declared)
    }
    if not beside.keys() <= declared.keys() - inner.keys():
        return None
    return key, beside | inner


def _is_label(key: str, value: Any, name: str, declared: Json) -> bool:
    """Whether a key beside an envelope describes the call, even if a parameter has its name."""
    return key in _LABELS and (key not in declared or value in (name, "function"))


def _may_hide_its_type(value: Any) -> bool:
    """JSON Schema takes 3.0 for an integer, but `range` does not."""
    if isinstance(value, dict | list):
        return any(map(_may_hide_its_type, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Untyped) or (type(value) is float and value.is_integer())


def _fit(value: Any, schema: Json, path: str, changed: list[str]) -> Any:
    schema = flatten(schema)
    says_null = isinstance(value, Untyped) and len(value) < 9 and value.strip() in ("null", "None")
    if says_null and not first_error(None, schema):
        return None
    if "anyOf" in schema or "oneOf" in schema:
        return _fit_union(value, schema, path, changed)
    types = _allowed_types(schema)
    converted = _convert(value, types)
    if "array" in types and _is_one_item(converted, types):
        converted = [value]
        changed.append(path)
    elif type(converted) is not type(value) and not isinstance(value, Untyped):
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


def _is_one_item(value: Any, types: list[str]) -> bool:
    """Nothing is no item, and neither is a list that could not be read."""
    if value in (None, "", {}) or _has_type(value, types):
        return False
    return not (isinstance(value, str) and value.lstrip().startswith("["))


def _fit_union(value: Any, schema: Json, path: str, changed: list[str]) -> Any:
    """Take the branch that passes with the fewest changes.

    Among equals, a quoted string stays one. A value without quotes takes the other type, as it
    does in Ollama's parsers: a model that meant `false` as text had no way to say so.
    """
    check_time()
    shared = dict(schema)
    options = []
    for branch in shared.pop("anyOf" if "anyOf" in schema else "oneOf"):
        changes: list[str] = []
        both = merge(shared, flatten(branch))
        fitted = _fit(value, both, path, changes)
        if not first_error(fitted, both):
            second = isinstance(fitted, str) == isinstance(value, Untyped)
            options.append((len(changes), second, fitted, changes))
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


def _has_type(value: Any, types: list[str]) -> bool:
    kind = _JSON_TYPES[type(value)]
    return kind in types or (kind == "integer" and "number" in types)


def _convert(value: Any, types: list[str]) -> Any:
    """`value` as one of `types` if that loses nothing, or else as it is."""
    if isinstance(value, str):
        return _convert_text(str.__str__(value), types, untyped=isinstance(value, Untyped))
    if "number" in types:
        return value
    if type(value) is float and "integer" in types:
        return int(value) if value.is_integer() and abs(value) < LARGEST_EXACT_FLOAT else value
    if type(value) is int and "string" in types and "integer" not in types:
        return str(value)
    return value


def _convert_text(text: str, types: list[str], *, untyped: bool) -> Any:
    if not types:
        parsed = decode(text, default=text) if untyped else text
        loses_digits = type(parsed) is float and dumps(parsed) != text.strip()  # as in 1.10
        return text if loses_digits else parsed
    if "string" in types and not (untyped and types[1:]):
        return text
    parsed = parse_literal(text)
    if parsed is NOT_A_LITERAL and untyped and "string" not in types:
        number = parse_number(text)
        parsed = parsed if number is None else number
    if parsed is NOT_A_LITERAL or isinstance(parsed, str):
        return text
    if parsed is None:
        return text if text.strip() == "none" or "string" in types else None
    parsed = _convert(parsed, [kind for kind in types if kind != "string"])
    return parsed if _has_type(parsed, types) else text
