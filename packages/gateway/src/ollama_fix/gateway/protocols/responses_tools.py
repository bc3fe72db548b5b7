"""The Responses API's namespaces and custom tools, as the plain functions that a model knows."""

from dataclasses import dataclass

from ollama_fix.core import Json, ToolCall, dumps
from ollama_fix.gateway.route import new_id

_ONE_STRING = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


@dataclass(frozen=True)
class _Origin:
    name: str
    namespace: str | None = None
    custom: bool = False


def flat_name(item: Json, namespace: str | None = None) -> str:
    namespace = namespace or item.get("namespace")
    return f"{namespace}.{item['name']}" if namespace else str(item["name"])


class Tools:
    def __init__(self, given: list[Json]) -> None:
        self.functions: list[Json] = []
        self._origins: dict[str, _Origin] = {}
        for tool in given:
            inside = tool.get("type") == "namespace"
            for member in tool.get("tools") or () if inside else [tool]:
                self._add(member, tool["name"] if inside else None)

    def _add(self, tool: Json, namespace: str | None) -> None:
        kind = tool.get("type")
        if kind not in ("function", "custom") or "name" not in tool:
            self.functions.append(tool)
            return
        name = flat_name(tool, namespace)
        self._origins[name] = _Origin(tool["name"], namespace, kind == "custom")
        function = tool | {"type": "function", "name": name}
        if kind == "custom":
            description, form = tool.get("description") or "", tool.get("format") or {}
            if form.get("definition"):
                description += (
                    f"\n\n`input` follows this {form.get('syntax')} grammar:\n{form['definition']}"
                )
            function |= {"description": description.strip(), "parameters": _ONE_STRING}
        self.functions.append(function)

    def item(self, call: ToolCall) -> Json:
        origin = self._origins.get(call.name, _Origin(call.name))
        item = {"status": "completed", "call_id": call.id, "name": origin.name}
        item |= {"namespace": origin.namespace} if origin.namespace else {}
        if not origin.custom:
            arguments = dumps(call.arguments)
            return {"id": new_id("fc_"), "type": "function_call", **item, "arguments": arguments}
        given = call.arguments.get("input")
        text = given if isinstance(given, str) else dumps(call.arguments)
        return {"id": new_id("ctc_"), "type": "custom_tool_call", **item, "input": text}
