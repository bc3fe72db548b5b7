"""Tell a JSON call from other JSON."""

from typing import Any

from ollama_fix.core.text.cursor import UnreadableError
from ollama_fix.core.text.literals import parse_literal
from ollama_fix.core.types.jsonio import Json

_NAME_KEYS = ("name", "tool_name", "function_name", "tool", "function", "recipient_name")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "tool_input", "tool_args")
_SINGLE_KEYS = ("function", "function_call", "tool_call")
_LIST_KEYS = ("tool_calls", "function_calls")
_LABEL_KEYS = ("type", "id", "index", "call_id", "tool_call_id", "role", "content")

KEYS = frozenset(_NAME_KEYS + ARGUMENT_KEYS + _SINGLE_KEYS + _LIST_KEYS + _LABEL_KEYS)
"""Without call markup, an object with any other key is data."""

_SHAPE = 'a call is written as {"name": <tool name>, "arguments": <JSON object>}'


def calls_in(value: Any, *, marked: bool) -> list[tuple[str, Json]]:
    """The names and arguments in an envelope. Call markup around it permits looser shapes."""
    if not isinstance(value, dict):
        raise UnreadableError(_SHAPE)
    own = {key: item for key, item in value.items() if key not in _LABEL_KEYS}
    if not marked and (value.get("content") or not KEYS.issuperset(value)):
        raise UnreadableError(_SHAPE)
    name_key = next((key for key in _NAME_KEYS if isinstance(own.get(key), str)), None)
    if name_key is None:
        return _unwrap(own, marked=marked)
    name = own.pop(name_key)
    given = [key for key in ARGUMENT_KEYS if key in own]
    if len(given) == 1 and not _is_definition(own, given[0]) and (marked or len(own) == 1):
        return [(name, _arguments(own[given[0]]))]
    if marked and not own and not value.get("content"):
        return [(name, {})]
    raise UnreadableError(_SHAPE)


def _unwrap(own: Json, *, marked: bool) -> list[tuple[str, Json]]:
    if len(own) == 1:
        [(key, inner)] = own.items()
        if key in _SINGLE_KEYS:
            return calls_in(inner, marked=marked)
        if key in _LIST_KEYS and isinstance(inner, list) and inner:
            return [call for item in inner for call in calls_in(item, marked=marked)]
        if marked and key not in KEYS and isinstance(inner, dict | str) and inner != "":
            return [(key, _arguments(inner))]
    raise UnreadableError(_SHAPE)


def _is_definition(own: Json, key: str) -> bool:
    schema = own[key]
    return key == "parameters" and (
        "description" in own
        or (
            isinstance(schema, dict)
            and schema.get("type") == "object"
            and isinstance(schema.get("properties"), dict)
        )
    )


def _arguments(value: Any) -> Json:
    if isinstance(value, str) and value.strip():
        value = parse_literal(value)
    elif value in (None, "", []):
        return {}
    if not isinstance(value, dict):
        raise UnreadableError("the arguments must be a JSON object")
    return value
