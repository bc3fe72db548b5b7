"""Read a request of Anthropic's Messages API."""

import base64
import binascii
import hashlib
import io
import logging
import threading

from cachetools import LRUCache, cached

from ollama_fix.core import InvalidRequestError, Json, dumps
from ollama_fix.gateway.search import Search

_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_UNREADABLE = "[A document was here, but it holds no text that you can read.]"


def read_keywords(body: Json) -> Json:
    """The request, in the keywords that the core reads."""
    system = _texts(body.get("system"))
    messages = [{"role": "system", "content": system}] if system else []
    given = body.get("messages") or []
    for message in given:
        messages += _read_message(message, is_last=message is given[-1])
    choice, config = body.get("tool_choice") or {}, body.get("output_config") or {}
    effort = config.get("effort") if config.get("effort") in _EFFORTS else None
    thinking = (body.get("thinking") or {}).get("type")
    return {
        **{
            name: body.get(name)
            for name in ("model", "tools", "max_tokens", "options", "keep_alive")
        },
        **{name: body.get(name) for name in ("temperature", "top_p", "top_k")},
        "messages": messages,
        "stop": body.get("stop_sequences") or None,
        "names_stop": True,
        "tool_choice": choice or None,
        "parallel_tool_calls": not choice.get("disable_parallel_tool_use"),
        "think": False if thinking == "disabled" else effort or thinking == "enabled" or None,
        "response_format": config.get("format") or body.get("output_format"),
    }


def _blocks(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _texts(content: str | list[Json] | None, *, strict: bool = False) -> str:
    texts = (_as_text(block, strict=strict) for block in _blocks(content))
    return "\n\n".join(filter(None, texts))


def _images(content: str | list[Json] | None) -> list[str]:
    sources = (block["source"] for block in _blocks(content) if block["type"] == "image")
    return [source.get("data") or source["url"] for source in sources]


def _read_message(message: Json, *, is_last: bool) -> list[Json]:
    """Results are messages of their own in Ollama, so one message can become several."""
    read: list[Json] = []
    own: list[Json] = []

    def close() -> None:
        calls = [
            {"id": block["id"], "name": block["name"], "args": block.get("input")}
            for block in own
            if block["type"] in ("tool_use", "server_tool_use")
        ]
        thinking = "\n\n".join(block["thinking"] for block in own if block["type"] == "thinking")
        fields = {"thinking": thinking, "tool_calls": calls, "images": _images(own)}
        content = _texts(own, strict=is_last)
        read.append({"role": message["role"], "content": content, **fields})
        own.clear()

    for block in _blocks(message.get("content")):
        if not block["type"].endswith("tool_result"):
            own.append(block)
            continue
        if own and message["role"] == "assistant":
            close()
        read.append(_read_result(block))
    if own or not read:
        close()
    return read


def _read_result(block: Json) -> Json:
    content, result = block.get("content"), {"role": "tool", "tool_call_id": block["tool_use_id"]}
    if block["type"] == "web_search_tool_result":
        found = content if isinstance(content, list) else []
        pages = [page | {"content": page.get("encrypted_content") or ""} for page in found]
        error = content["error_code"] if isinstance(content, dict) else ""
        return result | {"content": Search("", "", pages, error).as_text()}
    content = [content] if isinstance(content, dict) else content
    text = _texts(content)
    return result | {
        "content": f"Error: {text}" if block.get("is_error") else text,
        "images": _images(content),
    }


def _as_text(block: Json, *, strict: bool) -> str:
    """With `strict`, a document that cannot be read is an error, and not a note to the model."""
    match block["type"]:
        case "text":
            return str(block["text"])
        case "image" | "thinking" | "redacted_thinking" | "tool_use" | "server_tool_use":
            return ""
        case "search_result":
            return _titled([block.get("title"), block.get("source")], _texts(block.get("content")))
        case "document":
            text = _document(block["source"])
            if strict and not text:
                raise InvalidRequestError(
                    "A document holds no text that Ollama can take. Send plain text, a PDF with a "
                    "text layer as base64, or its pages as images."
                )
            return _titled([block.get("title"), block.get("context")], text or _UNREADABLE)
    return dumps({key: value for key, value in block.items() if key != "cache_control"})


def _titled(headings: list[str | None], text: str) -> str:
    return "\n".join([*filter(None, headings), text])


def _document(source: Json) -> str:
    if source["type"] in ("text", "content"):
        return _texts(source.get("data") or source.get("content"))
    if source["type"] != "base64":
        return ""
    try:
        data = base64.b64decode(source["data"])
    except binascii.Error:
        return ""
    is_pdf = source.get("media_type") == "application/pdf"
    return _pdf_text(data) if is_pdf else data.decode(errors="replace")


@cached(LRUCache(16), key=lambda data: hashlib.sha256(data).digest(), lock=threading.Lock())
def _pdf_text(data: bytes) -> str:
    """A chat sends its documents again on every turn."""
    import pypdf  # the `serve` extra has it, and only the proxy offers this route

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings quote the document
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except (pypdf.errors.PyPdfError, ValueError):
        return ""
    return "\n\n".join(pages).strip()
