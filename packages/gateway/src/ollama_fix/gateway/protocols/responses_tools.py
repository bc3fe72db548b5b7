"""The Responses API's namespaces, custom tools and tool search, as plain functions."""

from dataclasses import dataclass

from ollama_fix.core import DEFINED_IN_HISTORY, InvalidRequestError, Json, ToolCall, dumps
from ollama_fix.gateway.route import new_id
from ollama_fix.gateway.wire import Wire, read

TOOL_SEARCH = "tool_search"
_ONE_STRING = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_DEEPEST_NAMESPACE = 8


class _Grammar(Wire, kw_only=True):
    syntax: str = ""
    definition: str = ""


class _Tool(Wire, kw_only=True):
    type: str = ""
    name: str = ""
    namespace: str = ""
    description: str = ""
    parameters: Json = {}
    format: _Grammar | None = None
    execution: str = ""
    defer_loading: bool = False
    tools: list[Json] = []


@dataclass(frozen=True)
class _Origin:
    name: str
    namespace: str = ""
    kind: str = "function"


def flat_name(name: str, namespace: str) -> str:
    """As Ollama joins them, so that a chat can move between it and us."""
    if not (name and namespace) or name.startswith((f"{namespace}.", f"{namespace}_")):
        return name
    return namespace + name if name.startswith("_") else f"{namespace}.{name}"


class Tools:
    def __init__(self, given: list[Json]) -> None:
        self._functions: dict[str, Json] = {}
        self._others: list[Json] = []
        self._origins: dict[str, _Origin] = {}
        members = _members(given)
        can_search = any(_is_clients_search(tool) for tool, _ in members)
        for tool, namespace in members:
            if not (tool.name or _is_clients_search(tool)):  # hosted, or in the chat API's form
                self._others.append(tool.unknown | {"type": tool.type})
                continue
            if (
                can_search
                and tool.type != TOOL_SEARCH
                and (tool.name, namespace) == (TOOL_SEARCH, "")
            ):
                continue  # the search owns this name
            function = self._function(tool, namespace)
            if not (tool.defer_loading and can_search):
                self._functions[function["name"]] = function

    @property
    def functions(self) -> list[Json]:
        return [*self._functions.values(), *self._others]

    def add_found(self, found: list[Json]) -> str:
        """Make a search's tools callable, and return their definitions for its result."""
        shown = []
        for tool, namespace in _members(found):
            if tool.name:
                function = self._function(tool, namespace)
                self._functions.setdefault(function["name"], function | {DEFINED_IN_HISTORY: True})
                shown.append(
                    function | tool.unknown | ({"namespace": namespace} if namespace else {})
                )
        return dumps(shown)

    def _function(self, tool: _Tool, namespace: str) -> Json:
        if _is_clients_search(tool):
            name, origin = TOOL_SEARCH, _Origin(TOOL_SEARCH, kind=TOOL_SEARCH)
        else:
            name = flat_name(tool.name, namespace)
            # One that names its own namespace is ours, back from a compacted chat.
            own = tool.name.removeprefix(tool.namespace).removeprefix(".") if tool.namespace else ""
            origin = _Origin(own or tool.name, namespace, tool.type)
        self._origins[name] = origin
        description, parameters = tool.description, tool.parameters
        if tool.type == "custom":
            parameters = _ONE_STRING
            if (form := tool.format) and form.definition:
                description += f"\n\n`input` follows this {form.syntax} grammar:\n{form.definition}"
        function = {"name": name, "description": description.strip(), "parameters": parameters}
        return {"type": "function", **function}

    def item(self, call: ToolCall) -> Json:
        origin = self._origins.get(call.name, _Origin(call.name))
        item: Json = {"status": "completed", "call_id": call.id}
        if origin.kind == TOOL_SEARCH:
            item |= {"execution": "client", "arguments": call.arguments}
            return {"id": new_id("tsc_"), "type": "tool_search_call", **item}
        item |= {"name": origin.name} | (
            {"namespace": origin.namespace} if origin.namespace else {}
        )
        if origin.kind != "custom":
            arguments = dumps(call.arguments)
            return {"id": new_id("fc_"), "type": "function_call", **item, "arguments": arguments}
        given = call.arguments.get("input")
        text = given if isinstance(given, str) else dumps(call.arguments)
        return {"id": new_id("ctc_"), "type": "custom_tool_call", **item, "input": text}


def _is_clients_search(tool: _Tool) -> bool:
    return tool.type == TOOL_SEARCH and tool.execution in ("", "client")


def _members(given: list[Json], namespace: str = "", depth: int = 0) -> list[tuple[_Tool, str]]:
    """Each tool, with the namespace that it is in."""
    if depth > _DEEPEST_NAMESPACE:
        raise InvalidRequestError("The namespaces of the tools are nested too deeply.")
    members = []
    for tool in (read(_Tool, spec, "A tool") for spec in given):
        if tool.type == "namespace":
            members += _members(tool.tools, flat_name(tool.name, namespace) or namespace, depth + 1)
        else:
            members.append((tool, namespace or tool.namespace))
    return members
