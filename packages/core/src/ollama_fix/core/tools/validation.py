"""Validate against a cleaned schema, within a time limit, opening no file and no connection."""

import contextlib
import functools
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import regex

from ollama_fix.core.tools.schema import Link
from ollama_fix.core.types import limits
from ollama_fix.core.types.errors import LimitError
from ollama_fix.core.types.jsonio import Json

_deadline: ContextVar[float] = ContextVar("deadline")
_REPEAT_COUNT = regex.compile(r"\{(\d{1,12})")
_LARGEST_UNROLLING = 100_000  # `regex` writes repeats out when it compiles, with no time limit


class UncheckableError(Exception):
    """The check ran out of time, or the schema refers to itself without end."""


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Everything else in this module runs inside one of these."""
    _validator()  # its import must not count
    # The thread's own clock, so that a busy machine does not change a verdict.
    token = _deadline.set(time.thread_time() + limits.VALIDATION_SECONDS)
    try:
        yield
    except RecursionError, LimitError:
        raise UncheckableError from None
    finally:
        _deadline.reset(token)


def check_time() -> None:
    if time.thread_time() > _deadline.get():
        raise UncheckableError


def is_valid(value: Any, schema: Json) -> bool:
    """What cannot be checked passes: the application would have got it without us."""
    try:
        with time_limit():
            return not first_error(value, schema)
    except UncheckableError:
        return True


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
    check_time()
    try:
        return compiled is None or bool(compiled.search(text, timeout=limits.PATTERN_SECONDS))
    except TimeoutError:
        return True


@functools.cache
def _validator() -> Any:
    # Imported here because it doubles the import time, and only calls need it.
    import jsonschema
    import referencing

    base = jsonschema.Draft202012Validator

    def reference(validator: Any, link: Link, value: Any, _: Json) -> Iterator[Any]:
        check_time()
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
