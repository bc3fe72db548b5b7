"""The tools that one request offers."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ollama_fix.core.tools import arguments
from ollama_fix.core.tools.schema import clean, flatten
from ollama_fix.core.types import jsonio
from ollama_fix.core.types.errors import InvalidRequestError, LimitError
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.requests import ToolSpecs

DEFINED_IN_HISTORY = "ollama_fix_defined_in_history"
"""A tool with this flag was found by a search, whose result shows the model its definition."""

_SCHEMA_WORDS = {
    word.lower(): word
    for word in ("type", "description", "properties", "required", "enum", "items", "anyOf")
}
_SEPARATORS = re.compile(r"[\s_.:/-]+")
_NAMESPACE_END = re.compile(r"[.:/]")


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    schema: Json
    defined_in_history: bool = False

    def check(self, given: Json) -> arguments.Checked:
        return arguments.check(given, self.schema)

    def declares(self, given: Json) -> bool:
        return bool(given.keys() <= flatten(self.schema).get("properties", {}).keys())


def _spellings(name: str) -> tuple[str, set[str]]:
    """The name without case and separators, and the same for what follows each namespace."""
    name = name[:256].lower()
    tails = (name[end.end() :] for end in _NAMESPACE_END.finditer(name))
    return _SEPARATORS.sub("", name), {_SEPARATORS.sub("", tail) for tail in tails}


class Toolbox:
    """Agents offer the same tools on every turn, so `of` reuses the work done on them."""

    def __init__(self, tools: Sequence[Tool] = (), hosted: Sequence[str] = ()) -> None:
        self.hosted = tuple(hosted)
        """The types of offered tools that only a vendor's own service can run."""
        self._by_name = {tool.name: tool for tool in tools}
        self.tools = tuple(self._by_name.values())
        self.names = tuple(self._by_name)

    @staticmethod
    def of(specs: ToolSpecs | None) -> Toolbox:
        return _read(jsonio.encode(specs or ()))

    @functools.cached_property
    def listed(self) -> Toolbox:
        """Those for the start of the prompt, which would be read again if a found tool joined."""
        names = [tool.name for tool in self.tools if not tool.defined_in_history]
        return self.only(names) if 0 < len(names) < len(self.tools) else self

    def only(self, names: Sequence[str]) -> Toolbox:
        return _narrowed(self, frozenset(names))

    def find(self, name: str) -> Tool | None:
        """The tool of exactly this name. Only the `functions.` namespace is dropped."""
        return self._by_name.get(name) or self._by_name.get(name.removeprefix("functions."))

    def find_misnamed(self, name: str) -> Tool | None:
        """The one tool that differs from `name` only in case, separators or a namespace."""
        whole, tails = _spellings(name)
        fitting = [
            tool
            for tool, (own, own_tails) in self._spelled
            if whole == own or own in tails or whole in own_tails
        ]
        return fitting[0] if len(fitting) == 1 else None

    @functools.cached_property
    def _spelled(self) -> list[tuple[Tool, tuple[str, set[str]]]]:
        return [(tool, _spellings(tool.name)) for tool in self.tools]

    def __bool__(self) -> bool:
        return bool(self.tools)


@functools.lru_cache(maxsize=32)
def _narrowed(toolbox: Toolbox, names: frozenset[str]) -> Toolbox:
    return Toolbox([tool for tool in toolbox.tools if tool.name in names])


@functools.lru_cache(maxsize=32)
def _read(encoded: bytes) -> Toolbox:
    specs = jsonio.decode(encoded)
    if not isinstance(specs, list):
        raise InvalidRequestError("`tools` must be a list of function definitions.")
    specs = [_in_lower_case(spec) for spec in specs]
    tools = [_read_tool(spec, number) for number, spec in enumerate(specs) if not _is_hosted(spec)]
    return Toolbox(tools, [str(spec["type"]) for spec in specs if _is_hosted(spec)])


def _in_lower_case(holder: Any) -> Any:
    """Ollama reads keys in any letter case, and Go programs write `Function` and `Name`."""
    if not isinstance(holder, dict):
        return holder
    return {key.lower(): value for key, value in holder.items()}


def _with_usual_keywords(schema: Any) -> Any:
    """The same for the keywords that Ollama reads in a schema. Parameters keep their names."""
    if isinstance(schema, list):
        return [_with_usual_keywords(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    usual = {_SCHEMA_WORDS.get(key.lower(), key): value for key, value in schema.items()}
    if isinstance(declared := usual.get("properties"), dict):
        usual["properties"] = {name: _with_usual_keywords(of) for name, of in declared.items()}
    for word in usual.keys() & {"items", "anyOf"}:
        usual[word] = _with_usual_keywords(usual[word])
    return usual


def _is_hosted(spec: Any) -> bool:
    kind = spec.get("type") if isinstance(spec, dict) else None
    return kind not in (None, "", "function") and spec.keys().isdisjoint(
        ("function", "input_schema")
    )


def _read_tool(spec: Any, position: int) -> Tool:
    function = _in_lower_case(spec.get("function", spec)) if isinstance(spec, dict) else None
    name = function.get("name") if isinstance(function, dict) else None
    if not (function and isinstance(name, str) and name):
        raise InvalidRequestError(
            f"Tool {position} has no name. Write it as "
            '{"type": "function", "function": {"name": ..., "parameters": ...}}.'
        )
    keys = ("parameters", "input_schema", "inputschema")
    try:
        given = _with_usual_keywords(next((function[key] for key in keys if function.get(key)), {}))
    except RecursionError:
        raise LimitError(f"The schema of tool {position} is nested too deeply.") from None
    description, schema = str(function.get("description") or ""), clean(given) | {"type": "object"}
    return Tool(name, description, schema, bool(spec.get(DEFINED_IN_HISTORY)))
