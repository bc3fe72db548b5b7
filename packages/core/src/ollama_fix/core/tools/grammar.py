"""Schemas for `format`, which the server turns into a grammar.

One keyword that it cannot take costs the whole grammar, in silence or with a 400. Such a keyword is
rewritten or left out, so the answer has to be checked against the original.
"""

from typing import Any

from ollama_fix.core.tools.display import inlined
from ollama_fix.core.tools.patterns import MOST_REPEATS, pattern_for_grammar
from ollama_fix.core.tools.schema import SCHEMA_LISTS, declared_types
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types import limits
from ollama_fix.core.types.jsonio import Json

_CALL_KEYWORDS = ("type", "enum", "const", "required")
_MOST_ITEMS = 1990  # the limit counts its own rules too, a few more for some items
_LARGEST = {
    **dict.fromkeys(("minLength", "maxLength"), MOST_REPEATS),
    **dict.fromkeys(("minItems", "maxItems"), _MOST_ITEMS),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), 2**63 - 2),
}
_WHOLE = "whole-answer"


def grammar_for(schema: Json) -> Json:
    """A schema that the server's grammar takes. One that it already takes is returned as it is."""
    mender = _Mender()
    mended: Json = mender.mend(schema, 0)
    if mender.refers_to_root:
        own = {key: value for key, value in mended.items() if key != "$defs"}
        mended["$defs"] = mended.get("$defs", {}) | {_WHOLE: own}
    return schema if mended == schema else mended


class _Mender:
    refers_to_root = False

    def mend(self, node: Any, depth: int) -> Any:
        if not isinstance(node, dict) or depth > limits.NESTING_DEPTH:
            return {} if isinstance(node, bool) else node
        mended = {key: self._keyword(key, node, depth + 1) for key in node}
        return {key: v for key, v in mended.items() if v is not None or key in ("const", "default")}

    def _keyword(self, key: str, node: Json, depth: int) -> Any:
        """None leaves it out."""
        value = node[key]
        if key in ("properties", "$defs", "definitions") and isinstance(value, dict):
            return {name: self.mend(part, depth) for name, part in value.items()}
        if key in (*SCHEMA_LISTS, "items") and isinstance(value, list):
            return [self.mend(part, depth) for part in value]
        if key == "items":  # beside `prefixItems`, the server reads only this
            return None if "prefixItems" in node and value is False else self.mend(value, depth)
        if key == "additionalProperties" and isinstance(value, dict):
            return self.mend(value, depth)
        if key == "pattern":
            return pattern_for_grammar(value) if isinstance(value, str) else None
        if key == "type":
            types = declared_types({"type": value})
            return types[0] if len(types) == 1 and isinstance(value, str) else types or None
        if key == "$ref" and not str(value).startswith("#/"):
            self.refers_to_root |= value == "#"
            return f"#/$defs/{_WHOLE}" if value == "#" else None
        if key in _LARGEST and not (type(value) in (int, float) and abs(value) <= _LARGEST[key]):
            return None
        return value


def call_grammar(toolbox: Toolbox) -> Json:
    """A `format` that permits exactly one call."""
    calls = [
        {
            "type": "object",
            "properties": {"name": {"const": tool.name}, "arguments": _shape(inlined(tool))},
            "required": ["name", "arguments"],
        }
        for tool in toolbox.tools
    ]
    return calls[0] if len(calls) == 1 else {"anyOf": calls}


def _shape(schema: Json) -> Json:
    """Only the keywords that every server can turn into a grammar."""
    shape = {key: schema[key] for key in _CALL_KEYWORDS if key in schema}
    if schema.get("properties"):
        shape["properties"] = {name: _shape(item) for name, item in schema["properties"].items()}
    elif branches := schema.get("anyOf") or schema.get("oneOf"):
        return {"anyOf": [_shape(shape | branch) for branch in branches]}
    if "items" in schema:
        shape["items"] = _shape(schema["items"])
    return shape
