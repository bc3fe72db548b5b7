"""Validate against a cleaned schema, within a time limit, opening no file and no connection."""

import contextlib
import functools
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import regex

from ollama_fix.core import limits
from ollama_fix.core.jsonio import Json
from ollama_fix.core.tools.schema import Link, too_complex

_deadline: ContextVar[float] = ContextVar("deadline")
_REPEAT_COUNT = regex.compile(r"\{(\d{1,12})")
_LARGEST_UNROLLING = 100_000


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Everything else in this module runs inside one of these."""
    token = _deadline.set(time.monotonic() + limits.VALIDATION_SECONDS)
    try:
        yield
    except TimeoutError:
        raise too_complex(
            f"took over {limits.VALIDATION_SECONDS:g} s to check, through a pattern or references"
        ) from None
    except RecursionError:
        raise too_complex("refers to itself without end") from None
    finally:
        _deadline.reset(token)


def time_left() -> float:
    left = _deadline.get() - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def first_error(value: Any, schema: Json) -> str:
    """Why `value` fails `schema`, or "" if it passes."""
    error = next(_validator().evolve(schema=schema).iter_errors(value), None)
    if error is None:
        return ""
    where = ".".join(map(str, error.absolute_path))
    message = error.message
    if len(message) > 300:
        message = f"{message[:150]}...{message[-150:]}"
    return f"{where}: {message}" if where else str(message)


@functools.lru_cache(maxsize=256)
def _compile(pattern: str) -> regex.Pattern[str] | None:
    """None for a pattern that cannot be checked: a foreign syntax, or too large to compile."""
    unrolled = 1
    for count in _REPEAT_COUNT.findall(pattern) if ")" in pattern else ():
        unrolled *= max(int(count), 1)
    largest = max(map(int, _REPEAT_COUNT.findall(pattern)), default=0)
    if max(largest, unrolled if "){" in pattern else 0) > _LARGEST_UNROLLING:
        return None
    try:
        return regex.compile(pattern)
    except regex.error:
        return None


def _matches(pattern: str, text: str) -> bool:
    compiled = _compile(pattern)
    return compiled is None or compiled.search(text, timeout=time_left()) is not None


@functools.cache
def _validator() -> Any:
    # Imported here because it doubles the import time, and only calls need it.
    import jsonschema
    import referencing

    base = jsonschema.Draft202012Validator

    def reference(validator: Any, link: Link, value: Any, _: Json) -> Iterator[Any]:
        time_left()
        yield from validator.descend(value, link.target)

    def pattern(_validator: Any, source: str, value: Any, _: Json) -> Iterator[Any]:
        if isinstance(value, str) and not _matches(source, value):
            yield jsonschema.ValidationError(f"{value!r} does not match {source!r}")

    def by_pattern(validator: Any, schemas: Json, value: Any, _: Json) -> Iterator[Any]:
        for source, schema in schemas.items() if isinstance(value, dict) else ():
            for key in value:
                if _matches(source, key):
                    yield from validator.descend(value[key], schema, path=key)

    def additional(validator: Any, allowed: Any, value: Any, schema: Json) -> Iterator[Any]:
        if isinstance(value, dict):
            sources = schema.get("patternProperties", ())
            rest = {k: v for k, v in value.items() if not any(_matches(p, k) for p in sources)}
            declared = {"properties": schema.get("properties", {})}
            yield from base.VALIDATORS["additionalProperties"](validator, allowed, rest, declared)

    def unchecked(*_: Any) -> Iterator[Any]:
        return iter(())

    keywords = {
        "$ref": reference,
        "pattern": pattern,
        "patternProperties": by_pattern,
        "additionalProperties": additional,
        # These two resolve references and run patterns by themselves, without a time limit.
        "unevaluatedProperties": unchecked,
        "unevaluatedItems": unchecked,
    }
    extend: Any = jsonschema.validators.extend
    return extend(base, keywords)({}, registry=referencing.Registry())
