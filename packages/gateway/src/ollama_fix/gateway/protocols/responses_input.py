"""Read a request of the Responses API."""

from typing import Any

from ollama_fix.core import InvalidRequestError, Json, decode, decode_object
from ollama_fix.gateway.bodies import CompatibleBody, OutputFormat, ToolChoice
from ollama_fix.gateway.history import with_images_in_place
from ollama_fix.gateway.memory import Recent
from ollama_fix.gateway.protocols import compaction
from ollama_fix.gateway.protocols.responses_tools import TOOL_SEARCH, Tools, flat_name
from ollama_fix.gateway.search import SEARCH
from ollama_fix.gateway.wire import Wire, declared, field_of, read

_STATEFUL = ("previous_response_id", "conversation", "prompt", "background")
_OPENAI_CIPHERTEXT = "gAAAA"
_TRIGGER = "compaction_trigger"


class _Part(Wire, kw_only=True):
    type: str = ""
    text: str = ""
    refusal: str = ""
    encrypted_content: str = ""
    image_url: str | Json | None = None


class _Action(Wire, kw_only=True):
    query: str = ""


class _Item(Wire, kw_only=True):
    """The fields of every type of item that we know."""

    type: str = ""
    id: str = ""
    role: str = ""
    content: str | list[_Part] = ""
    summary: list[_Part] = []
    encrypted_content: str = ""
    call_id: str = ""
    name: str = ""
    namespace: str = ""
    arguments: Any = None
    input: str = ""
    output: Any = ""
    tools: list[Json] = []
    action: _Action | None = None
    author: str = ""
    recipient: str = ""


class _Text(Wire, kw_only=True):
    format: OutputFormat | None = None


class ResponsesBody(CompatibleBody, kw_only=True):
    instructions: str = ""
    input: str | list[_Item] = []
    tools: list[Json] = []
    tool_choice: str | bool | ToolChoice | None = None
    parallel_tool_calls: bool | None = None
    max_output_tokens: int | None = None
    text: _Text | None = None
    truncation: str = ""
    store: bool = True
    previous_response_id: Any = None
    conversation: Any = None
    prompt: Any = None
    background: bool = False

    @property
    def asks_to_compact(self) -> bool:
        return isinstance(self.input, list) and any(
            item.type == _TRIGGER for item in self.input[-1:]
        )


def read_keywords(body: ResponsesBody, tools: Tools, stored: Recent[bytes]) -> Json:
    """Those of the core's keywords that this API spells in its own way."""
    for name in _STATEFUL:
        if getattr(body, name):
            raise InvalidRequestError(
                f"`{name}` needs state on the server, and Ollama keeps none. "
                "Send the whole conversation in `input`."
            )
    history = _History(tools, stored)
    if body.instructions:
        history.messages.append({"role": "system", "content": body.instructions})
    for item in (
        [_Item(role="user", content=body.input)] if isinstance(body.input, str) else body.input
    ):
        history.add(item)
    form = body.text.format if body.text else None
    return {
        "messages": history.messages,
        "tools": tools.functions,
        "tool_choice": _with_flat_name(body.tool_choice),
        "max_tokens": body.max_output_tokens,
        "response_format": declared(form) if form else None,
    }


def _with_flat_name(choice: str | bool | ToolChoice | None) -> str | bool | Json | None:
    if not isinstance(choice, ToolChoice):
        return choice
    name = {"name": flat_name(choice.name, choice.namespace or "")} if choice.name else {}
    return declared(choice) | name


class _History:
    def __init__(self, tools: Tools, stored: Recent[bytes]) -> None:
        self._tools, self._stored = tools, stored
        self.messages: list[Json] = []

    def add(self, item: _Item) -> None:
        kind = item.type or ("message" if item.role else "item_reference")
        if kind in ("item_reference", "web_search_call"):
            item = self._recalled(item, kind)
            kind = item.type
        name = flat_name(item.name, item.namespace)
        match kind:
            case "message" if item.role.lower() == "assistant":
                self._turn()["content"] += _parts(item.content)
            case "message":
                self._append(item.role, _parts(item.content))
            case "agent_message":
                route = f'Agent message from "{item.author}" to "{item.recipient}":'
                heading = [route] if item.author or item.recipient else []
                self._append("user", heading + _parts(item.content))
            case "reasoning":
                if text := _thinking(item):
                    self._turn()["content"].append({"type": "reasoning", "text": text})
            case "function_call":
                self._call(item, name, item.arguments)
            case "custom_tool_call":
                self._call(item, name, {"input": item.input})
            case "function_call_output" | "custom_tool_call_output":
                # One that answers no call is known by its name.
                identity = {"tool_call_id": item.call_id} if item.call_id else {"tool_name": name}
                self._append("tool", _parts(item.output), **identity)
            case "tool_search_call":
                self._call(item, TOOL_SEARCH, item.arguments)
            case "tool_search_output":
                found = self._tools.add_found(item.tools)
                self._append("tool", found, tool_call_id=item.call_id, tool_name=TOOL_SEARCH)
            case "web_search_call":
                self._call(item, SEARCH, {"query": item.action.query if item.action else ""})
                self._append("tool", _parts(item.output), tool_call_id=item.call_id)
            case "compaction":
                self._expand(item.encrypted_content)
            case "compaction_trigger":
                pass
            case _:
                raise InvalidRequestError(
                    f"Ollama cannot take an input item of type {kind[:64]!r}. Send messages, "
                    "reasoning, tool calls and their outputs."
                )

    def _recalled(self, item: _Item, kind: str) -> _Item:
        if known := decode_object(self._stored.get(item.id) or b""):
            return read(_Item, known)
        if kind == "web_search_call" or item.id.startswith(("rs_", "ws_")):
            return _Item(type="reasoning")  # the answer that came of it follows, so this can go
        raise InvalidRequestError(
            f"The item_reference {item.id[:64]!r} is not one that this process gave out in the "
            "last hour. Set `store` to false, so that the client sends items whole."
        )

    def _append(self, role: str, content: str | list[Any], **fields: str) -> None:
        self.messages += with_images_in_place({"role": role, "content": content, **fields})

    def _call(self, item: _Item, name: str, arguments: Any) -> None:
        self._turn()["tool_calls"].append({"id": item.call_id, "name": name, "args": arguments})

    def _turn(self) -> Json:
        """Reasoning, text and calls are separate items, but one assistant message."""
        last = self.messages[-1] if self.messages else {}
        if last.get("role") != "assistant" or not isinstance(last["content"], list):
            self.messages.append({"role": "assistant", "content": [], "tool_calls": []})
        self.messages[-1].setdefault("tool_calls", [])
        return self.messages[-1]

    def _expand(self, payload: str) -> None:
        for message in compaction.expand(payload):
            content = message["content"]
            if message.get("tool_name") == TOOL_SEARCH and isinstance(content, str):
                found = decode(content)
                if isinstance(found, list):
                    self._tools.add_found([tool for tool in found if isinstance(tool, dict)])
            self.messages.append(message)


def _parts(content: Any) -> list[Any]:
    return [_part(part) for part in content] if isinstance(content, list) else [content]


def _part(part: Any) -> Any:
    """A tool may return plain data where parts belong."""
    if isinstance(part, dict) and isinstance(field_of(part, "type"), str):
        part = read(_Part, part, "A part of an output")
    if not isinstance(part, _Part):
        return part
    if part.type == "encrypted_content":  # between Ollama's models it is plain text
        return {"type": "text", "text": part.encrypted_content}
    if part.type in ("input_text", "output_text", "text", "refusal"):
        return {"type": "text", "text": part.text or part.refusal}
    return part.unknown | {key: value for key, value in declared(part).items() if value}


def _thinking(item: _Item) -> str:
    """Like Ollama, we carry thinking in `encrypted_content` as it is."""
    if item.encrypted_content and not item.encrypted_content.startswith(_OPENAI_CIPHERTEXT):
        return item.encrypted_content
    given = item.content or item.summary
    return given if isinstance(given, str) else "\n\n".join(part.text for part in given)
