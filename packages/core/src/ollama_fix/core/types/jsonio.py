"""JSON in and out. Integers of any size stay exact."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from ollama_fix.core.types.errors import InvalidRequestError

type Json = dict[str, Any]

# An escaped backslash and a whole surrogate pair are matched only to be stepped over.
_HALF_A_PAIR = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)


def _plain(value: object) -> object:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if dump := getattr(value, "model_dump", None):
        return dump(exclude_none=True, by_alias=True)
    raise TypeError(f"a {type(value).__name__} has no JSON form")


_encode = msgspec.json.Encoder(enc_hook=_plain).encode
_decode = msgspec.json.Decoder().decode


def encode(value: object) -> bytes:
    try:
        return _encode(value)
    except (TypeError, UnicodeEncodeError, RecursionError) as error:
        raise InvalidRequestError(
            f"The request cannot be written as JSON ({error}). "
            "Pass only valid text, numbers, booleans, lists and dicts."
        ) from error


def dumps(value: object) -> str:
    """One line of JSON, spaced as models write it."""
    return msgspec.json.format(encode(value), indent=0).decode()


def decode(data: bytes | str, default: Any = None) -> Any:
    """The value in `data`, or `default` if it is not JSON."""
    try:
        return _decode(data)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return default


def decode_leniently(data: bytes | str) -> Any:
    """The same for what a client wrote. As in Ollama, a broken character becomes U+FFFD.

    JavaScript leaves half an emoji behind whenever it cuts a text.
    """
    if (value := decode(data)) is not None:
        return value
    text = data if isinstance(data, str) else data.decode(errors="replace")
    return decode(_HALF_A_PAIR.sub(lambda found: "\ufffd" if found[1] else found[0], text))


def decode_object(data: bytes | str) -> Json | None:
    value = decode(data)
    return value if isinstance(value, dict) else None
