"""The tools of Anthropic's API, as the plain functions that a model knows."""

import re

from ollama_fix.core import DEFINED_IN_HISTORY, Json, dumps
from ollama_fix.gateway.protocols.messages_builtins import BUILT_IN
from ollama_fix.gateway.wire import Wire

_DATE = re.compile(r"_\d{8}$")
_HOSTED_SEARCH = "tool_search_tool"
_HOSTED = ("web_search", "web_fetch", "code_execution", "advisor", "mcp_toolset", _HOSTED_SEARCH)


class Tool(Wire, kw_only=True):
    type: str = ""
    name: str = ""
    description: str = ""
    input_schema: Json | None = None
    defer_loading: bool = False

    @property
    def is_hosted(self) -> bool:
        is_unnamed = bool(self.type) and not self.name
        return self.input_schema is None and (is_unnamed or self.type.startswith(_HOSTED))

    def as_function(self) -> Json:
        if self.is_hosted:
            return self.unknown | {"type": self.type}
        # Claude has learnt the tools that its client runs by heart, so they come with no schema.
        description, schema = BUILT_IN.get(_DATE.sub("", self.type), ("", {}))
        if "display_width_px" in self.unknown:
            width, height = self.unknown["display_width_px"], self.unknown.get("display_height_px")
            description += f" The screen is {width} by {height} pixels."
        return {
            "name": self.name,
            "description": self.description or description,
            "parameters": self.input_schema or schema,
        }


class Tools:
    """A deferred tool is left out until a search has found it."""

    def __init__(self, given: list[Tool]) -> None:
        self._given = given
        self._by_name = {tool.name: tool for tool in given}
        self._found: set[str] = set()
        self.called: set[str] = set()

    def find(self, name: str) -> str:
        """The definition that a `tool_reference` stands for, or "" if there is no such tool."""
        if name not in self._by_name:
            return ""
        self._found.add(name)
        return f"You can now call this tool: {dumps(self._by_name[name].as_function())}"

    def functions(self, chosen: str | None) -> list[Json]:
        """Call this once the history has been read."""
        given = self._given
        # Only a search that the client runs can find a tool here.
        can_be_found = any(
            not (tool.defer_loading or tool.is_hosted) for tool in given
        ) and not any(tool.type.startswith(_HOSTED_SEARCH) for tool in given)
        functions = []
        for tool in given:
            if not (tool.defer_loading and can_be_found) or tool.name == chosen:
                functions.append(tool.as_function())
            elif tool.name in self._found:
                functions.append(tool.as_function() | {DEFINED_IN_HISTORY: True})
            elif tool.name in self.called:  # its reference has been compacted away
                functions.append(tool.as_function())
        return functions
