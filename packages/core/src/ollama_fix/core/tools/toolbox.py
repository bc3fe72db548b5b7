"""The tools that one request offers."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ollama_fix.core import jsonio
from ollama_fix.core.errors import InvalidRequestError
from ollama_fix.core.jsonio import Json
from ollama_fix.core.tools import arguments
from ollama_fix.core.tools.schema import clean

ToolSpecs: TypeAlias = Sequence[Mapping[str, Any]]
"""Tools as OpenAI, Anthropic or MCP write them: a name, a description and a JSON Schema."""


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    description: str
    schema: Json

    def check(self, given: Json) -> arguments.Checked:
        return arguments.check(given, self.schema)


class Toolbox:
    """Agents offer the same tools on every turn, so `of` reuses the work done on them."""

    def __init__(self, tools: Sequence[Tool] = ()) -> None:
        self._by_name = {tool.name: tool for tool in tools}
        self.tools = tuple(self._by_name.values())
        self.names = tuple(self._by_name)

    @staticmethod
    def of(specs: ToolSpecs | None) -> "Toolbox":
        return _read(jsonio.encode(specs or ()))

    def only(self, names: Sequence[str]) -> "Toolbox":
        return _narrowed(self, frozenset(names))

    def find(self, name: str) -> Tool | None:
        """The tool of exactly this name. Only the `functions.` namespace is dropped."""
        return self._by_name.get(name) or self._by_name.get(name.removeprefix("functions."))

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
    return Toolbox([_read_tool(spec, position) for position, spec in enumerate(specs)])


def _read_tool(spec: Any, position: int) -> Tool:
    kind = spec.get("type") if isinstance(spec, dict) else None
    if kind not in (None, "", "function"):
        raise InvalidRequestError(
            f"Tool {position} has type {kind!r}, which Ollama cannot run. Offer only functions."
        )
    function = spec.get("function", spec) if isinstance(spec, dict) else None
    name = function.get("name") if isinstance(function, dict) else None
    if not (function and isinstance(name, str) and name):
        raise InvalidRequestError(
            f"Tool {position} has no name. Write it as "
            '{"type": "function", "function": {"name": ..., "parameters": ...}}.'
        )
    keys = ("parameters", "input_schema", "inputSchema")
    schema = clean(next((function[key] for key in keys if function.get(key)), {}))
    return Tool(name, str(function.get("description") or ""), schema | {"type": "object"})
