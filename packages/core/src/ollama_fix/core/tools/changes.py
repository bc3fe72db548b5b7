"""Hold a corrected call against the faulty one that it is meant to replace.

The application's own error path is always a right outcome, so a doubtful correction is refused.
"""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ollama_fix.core.tools.schema import flatten, types_of
from ollama_fix.core.tools.validation import is_valid
from ollama_fix.core.types.jsonio import Json, dumps

_CONTAINERS: dict[type, str] = {dict: "object", list: "array"}
_DIGIT_GROUPS = re.compile(r"(?<=\d)[,.'_ ](?=\d{3}\b)")
_NOT_A_WORD = re.compile(r"[\W_]+|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)")


class _Absent(Enum):
    ABSENT = None


@dataclass(frozen=True, slots=True)
class Change:
    """`before` or `after` is None where the argument was added or left out."""

    argument: str
    before: Any
    after: Any


def allowed_changes(first: Json, second: Json, schema: Json, given: str) -> list[Change] | None:
    """What the second arguments change, or None if they change what was not the model's to change.

    `given` is the text that the model was given by others.
    """
    changes = []
    for path, before, after, part in _differences(first, second, schema, ""):
        is_new = before is _Absent.ABSENT
        if part is not None and not is_new and not _may_change(before, after, part, given):
            return None
        changes.append(Change(path, *(None if v is _Absent.ABSENT else v for v in (before, after))))
    return changes


def is_mistyped(written: str, name: str) -> bool:
    """Whether a name that no tool has may have been meant for this one."""
    if "<|" in written:  # the server's parser took markup for the name, so no tool was named
        return True
    return bool(difflib.get_close_matches(written[:128].lower(), [name.lower()], cutoff=0.8))


def _differences(
    before: Any, after: Any, schema: Json | None, path: str
) -> Iterator[tuple[str, Any, Any, Json | None]]:
    """The smallest parts that differ, each with its schema, or None where it has no place."""
    shape = _shape_of(before, schema or {})
    if (
        _CONTAINERS.get(type(before)) in types_of(shape)
        and before
        and type(after) is not type(before)
    ):
        after = type(before)()  # each of its parts is gone
    if schema is not None and isinstance(before, dict) and isinstance(after, dict):
        declared, other = shape.get("properties", {}), shape.get("additionalProperties")
        undeclared = other if isinstance(other, dict) else None if declared else {}
        for key in before | after:
            pair = before.get(key, _Absent.ABSENT), after.get(key, _Absent.ABSENT)
            yield from _differences(
                *pair, declared.get(key, undeclared), f"{path}.{key}".lstrip(".")
            )
    elif schema is not None and isinstance(before, list) and isinstance(after, list):
        pairs: Any = zip(before, after, strict=False)
        if len(before) != len(after):  # positions no longer say which item became which
            pairs = [(item, item if item in after else _Absent.ABSENT) for item in before]
            pairs += [(_Absent.ABSENT, item) for item in after if item not in before]
        places = shape.get("prefixItems", ())
        for index, (old, new) in enumerate(pairs):
            item = places[index] if index < len(places) else shape.get("items", {})
            yield from _differences(old, new, item, f"{path}[{index}]")
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield path, before, after, schema


def _shape_of(value: Any, schema: Json) -> Json:
    """The part of a union that describes an object or a list, if only one does."""
    schema, kind = flatten(schema), "object" if isinstance(value, dict) else "array"
    branches = map(flatten, schema.get("anyOf") or schema.get("oneOf") or ())
    fitting = [branch for branch in branches if kind in types_of(branch)]
    return fitting[0] if len(fitting) == 1 else schema


def _may_change(before: Any, after: Any, schema: Json, given: str) -> bool:
    return not (is_valid(before, schema) or _overrules(before, after, schema, given))


def _overrules(before: Any, after: Any, schema: Json, given: str) -> bool:
    """Whether a choice or a number that the model was given has been swapped for another.

    Asked for GBP where only USD and EUR are allowed, a small model picks one and pays.
    """
    if isinstance(before, dict | list) or before is None:
        return False
    if not (type(before) in (int, float) or _lists_choices(schema)):
        return False
    words = _words(before)
    if after is not _Absent.ABSENT and words.replace(" ", "") == _words(after).replace(" ", ""):
        return False  # only its form has changed
    # Scripts that put no space between words may stand right beside it.
    whole = rf"(?<![a-z0-9]){re.escape(words)}(?![a-z0-9])"
    return bool(words and re.search(whole, _words(given)))


def _lists_choices(schema: Json) -> bool:
    schema = flatten(schema)
    branches = map(flatten, schema.get("anyOf") or schema.get("oneOf") or ())
    return any("enum" in part or "const" in part for part in (schema, *branches))


def _words(value: Any) -> str:
    """Text without letter case, punctuation or the separators of thousands."""
    text = value if isinstance(value, str) else dumps(value).removesuffix(".0")
    return _NOT_A_WORD.sub(" ", _DIGIT_GROUPS.sub("", text.casefold())).strip()
