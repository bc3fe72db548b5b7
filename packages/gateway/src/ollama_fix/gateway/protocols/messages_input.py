"""Read a request of Anthropic's Messages API."""

from typing import Any

from ollama_fix.core import Json, dumps
from ollama_fix.gateway import documents
from ollama_fix.gateway.bodies import CompatibleBody, OutputFormat, Reasoning
from ollama_fix.gateway.history import with_images_in_place
from ollama_fix.gateway.protocols.messages_tools import Tool, Tools
from ollama_fix.gateway.search import Search
from ollama_fix.gateway.wire import Wire, declared, read

_UNREADABLE = "[A document was here, but it holds no text that you can read.]"
_CALLS = ("tool_use", "server_tool_use")


class _Source(Wire, kw_only=True):
    type: str = ""
    media_type: str = ""
    data: str = ""
    url: str = ""
    content: Any = None


class _Block(Wire, kw_only=True):
    """The fields of every type of block that we know."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None
    source: _Source | str | None = None
    title: str | None = None
    context: str | None = None
    tool_name: str | None = None


class _Message(Wire, kw_only=True):
    role: str
    content: str | list[_Block] = ""


class _Choice(Wire, kw_only=True):
    type: str | None = None
    name: str | None = None
    disable_parallel_tool_use: bool = False


class _OutputConfig(Wire, kw_only=True):
    effort: str | None = None
    format: OutputFormat | None = None


class MessagesBody(CompatibleBody, kw_only=True):
    system: str | list[_Block] = ""
    messages: list[_Message] = []
    tools: list[Tool] = []
    tool_choice: _Choice | None = None
    max_tokens: int | None = None
    top_k: int | None = None
    stop_sequences: list[str] = []
    output_config: _OutputConfig | None = None
    output_format: OutputFormat | None = None


def read_keywords(body: MessagesBody) -> Json:
    """Those of the core's keywords that this API spells in its own way."""
    tools, config = Tools(body.tools), body.output_config or _OutputConfig()
    reader, choice = _Reader(tools), body.tool_choice
    system = reader.text(body.system)
    messages = [{"role": "system", "content": [_text_part(system)]}] if system else []
    for message in body.messages:
        messages += reader.messages(message)
    form = config.format or body.output_format
    keywords = {
        "messages": messages,
        "tools": tools.functions(choice.name if choice else None),
        "stop": body.stop_sequences or None,
        "names_stop": True,
        "tool_choice": declared(choice) if choice else None,
        "parallel_tool_calls": not (choice and choice.disable_parallel_tool_use),
        "response_format": declared(form) if form else None,
    }
    if config.effort:
        thinking = body.thinking if isinstance(body.thinking, Reasoning) else Reasoning()
        keywords["thinking"] = declared(thinking) | {"effort": config.effort}
    return keywords


class _Reader:
    """Turns blocks into Ollama's messages, and tells `tools` which of them the chat has used."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def messages(self, message: _Message) -> list[Json]:
        """Results are messages of their own in Ollama, so one message can become several."""
        messages: list[Json] = []
        own: list[_Block] = []
        for block in _blocks(message.content):
            if not block.type.endswith("tool_result"):
                own.append(block)
                continue
            if own and message.role.lower() == "assistant":
                messages += self._turn(message.role, own)
                own = []
            messages += self._result(block)
        return messages + self._turn(message.role, own) if own or not messages else messages

    def text(self, content: Any) -> str:
        return "\n\n".join(filter(None, map(self._as_text, _blocks(content))))

    def _turn(self, role: str, blocks: list[_Block]) -> list[Json]:
        calls = [
            {"id": block.id, "name": block.name, "args": block.input}
            for block in blocks
            if block.type in _CALLS
        ]
        self._tools.called.update(
            block.name for block in blocks if block.type in _CALLS and block.name
        )
        thinking = "\n\n".join(block.thinking for block in blocks if block.thinking)
        turn = {"role": role, "content": self._parts(blocks), "thinking": thinking}
        return with_images_in_place(turn | {"tool_calls": calls})

    def _result(self, block: _Block) -> list[Json]:
        if block.type == "web_search_tool_result":
            parts = [_text_part(_search_result(block.content))]
        else:
            parts = self._parts(_blocks(block.content))
        if block.is_error:
            said = parts.pop(0)["text"] if parts and "text" in parts[0] else ""
            parts.insert(0, _text_part(f"Error: {said}"))
        result = {"role": "tool", "tool_call_id": block.tool_use_id, "content": parts}
        return with_images_in_place(result)

    def _parts(self, blocks: list[_Block]) -> list[Json]:
        """Texts and images in their order, with neighbouring texts joined."""
        parts: list[Json] = []
        texts: list[_Block] = []

        def close_text() -> None:
            if text := "\n\n".join(filter(None, map(self._as_text, texts))):
                parts.append(_text_part(text))
            texts.clear()

        for block in blocks:
            if block.type != "image":
                texts.append(block)
                continue
            close_text()
            source = block.source if isinstance(block.source, _Source) else _Source()
            parts.append({"type": "image", "image_url": source.data or source.url})
        close_text()
        return parts

    def _as_text(self, block: _Block) -> str:
        match block.type:
            case "text":
                return block.text or ""
            case "image" | "thinking" | "redacted_thinking" | "tool_use" | "server_tool_use":
                return ""
            case "search_result":
                source = block.source if isinstance(block.source, str) else None
                return _titled([block.title, source], self.text(block.content))
            case "document":
                return _titled([block.title, block.context], self._document(block) or _UNREADABLE)
            case "tool_reference" if definition := self._tools.find(block.tool_name or ""):
                return definition
        fields = declared(block) | block.unknown
        return dumps({key: value for key, value in fields.items() if key != "cache_control"})

    def _document(self, block: _Block) -> str:
        source = block.source if isinstance(block.source, _Source) else _Source()
        if source.type == "base64":
            return documents.text_of(source.data, source.media_type)
        return self.text(source.data or source.content)


def _blocks(content: Any) -> list[_Block]:
    """A tool may return plain data where blocks belong."""
    if content is None:
        return []
    return [_block(item) for item in (content if isinstance(content, list) else [content])]


def _block(item: Any) -> _Block:
    if isinstance(item, _Block):
        return item
    if isinstance(item, dict) and isinstance(item.get("type"), str):
        return read(_Block, item, "A block of a result")
    return _Block(type="text", text=item if isinstance(item, str) else dumps(item))


def _text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def _titled(headings: list[str | None], text: str) -> str:
    return "\n".join([*filter(None, headings), text])


def _search_result(content: Any) -> str:
    if isinstance(content, str):
        return content
    entries = [
        e for e in (content if isinstance(content, list) else [content]) if isinstance(e, dict)
    ]
    errors = [str(entry["error_code"]) for entry in entries if entry.get("error_code")]
    pages = [
        {
            "title": entry.get("title") or "",
            "url": entry.get("url") or "",
            "content": entry.get("encrypted_content") or "",
        }
        for entry in entries
    ]
    return Search("", "", pages, ", ".join(errors)).as_text()
