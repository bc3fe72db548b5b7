"""Read JSON into typed requests, by the rules of Ollama's own reader.

Keys match in any letter case, null means absent, and no unknown field is an error.
"""

import functools
from typing import Any, get_args

import msgspec

from ollama_fix.core import InvalidRequestError, Json


class Wire(msgspec.Struct, kw_only=True):
    """An object of some protocol."""

    unknown: Json = {}
    """The fields that the class does not declare."""


def read[W: Wire](kind: type[W], given: Json, what: str = "The request") -> W:
    try:
        return msgspec.convert(_fitted(kind, given), kind)
    except msgspec.ValidationError as error:
        raise InvalidRequestError(f"{what} is malformed: {error}.") from None


def field_of(given: Json, name: str) -> Any:
    """One field, before the object's class is known."""
    if name in given:
        return given[name]
    return next((value for key, value in given.items() if key.lower() == name), None)


def declared(holder: Wire) -> Json:
    """The declared fields that are set, as plain data."""
    return {
        name: declared(value) if isinstance(value, Wire) else value
        for name, value in msgspec.structs.asdict(holder).items()
        if value is not None and name != "unknown"
    }


def _fitted(kind: type[Wire], given: Any) -> Any:
    """`given`, with the keys that `kind` expects. Whether the values fit is msgspec's to say."""
    if isinstance(given, list):
        return [_fitted(kind, item) if isinstance(item, dict) else item for item in given]
    if not isinstance(given, dict):
        return given
    fields, fitted, unknown = _fields(kind), {}, {}
    for key, value in given.items():
        if value is None:
            continue
        if (name := key.lower()) not in fields:
            unknown[key] = value
        else:
            inner = fields[name]
            fitted[name] = _fitted(inner, value) if inner else value
    return fitted | {"unknown": unknown} if unknown else fitted


@functools.cache
def _fields(kind: type[Wire]) -> dict[str, type[Wire] | None]:
    """Each field's name on the wire, and the class of the objects in it."""
    fields = (field for field in msgspec.structs.fields(kind) if field.name != "unknown")
    return {field.encode_name: _class_in(field.type) for field in fields}


def _class_in(annotation: Any) -> type[Wire] | None:
    if inner := get_args(annotation):
        return next(filter(None, map(_class_in, inner)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, Wire) else None
