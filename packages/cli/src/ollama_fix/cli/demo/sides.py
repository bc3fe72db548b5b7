"""Ask one scene through a stock class or its drop-in, and note what the caller gets."""

import importlib.util
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx

from ollama_fix.cli.demo.scenes import Scene
from ollama_fix.core import ChatRequest, Client, Json


@dataclass(frozen=True)
class Seen:
    text: str
    thinking: str
    calls: list[tuple[str, Json]]
    tokens_read: int


def _settings(scene: Scene, fixed: bool) -> Json:
    return {"fix": scene.fix} if fixed else {}


def _langchain(url: str, scene: Scene, fixed: bool) -> Seen:
    from ollama_fix.langchain import FixedChatOllama

    from langchain_ollama import ChatOllama  # isort: skip (as below)

    kind: Any = FixedChatOllama if fixed else ChatOllama
    options = {"client_kwargs": {"trust_env": False}, **_settings(scene, fixed)}
    llm: Any = kind(model=scene.model, base_url=url, **options)
    reply = (llm.bind_tools(scene.tools) if scene.tools else llm).invoke(scene.messages)
    calls = [(call["name"], call["args"]) for call in reply.tool_calls]
    thinking = reply.additional_kwargs.get("reasoning_content", "")
    return Seen(reply.text, thinking, calls, reply.usage_metadata["input_tokens"])


def _openai(url: str, scene: Scene, fixed: bool) -> Seen:
    from ollama_fix.openai_compat import FixedOpenAI

    import openai  # isort: skip (the line above names the extra if it is missing)

    http = openai.DefaultHttpxClient(trust_env=False)
    kind: Any = FixedOpenAI if fixed else openai.OpenAI
    options = {"api_key": "ollama", "http_client": http, **_settings(scene, fixed)}
    with kind(base_url=f"{url}/v1", **options) as client:
        reply = client.chat.completions.create(
            model=scene.model, messages=scene.messages, tools=scene.tools
        )
    message = reply.choices[0].message
    calls = [(c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]
    return Seen(
        message.content, getattr(message, "reasoning", ""), calls, reply.usage.prompt_tokens
    )


def _llamaindex(url: str, scene: Scene, fixed: bool) -> Seen:
    from ollama_fix.llamaindex import FixedOllama

    import ollama  # isort: skip (the line above names the extra if it is missing)
    from llama_index.core.llms import ChatMessage

    kind: Any = FixedOllama if fixed else FixedOllama.__base__
    llm = kind(
        model=scene.model, client=ollama.Client(url, trust_env=False), **_settings(scene, fixed)
    )
    reply = llm.chat([ChatMessage(**message) for message in scene.messages], tools=scene.tools)
    chosen = llm.get_tool_calls_from_response(reply, error_on_no_tool_call=False)
    thinking = "".join(b.content for b in reply.message.blocks if b.block_type == "thinking")
    calls = [(call.tool_name, call.tool_kwargs) for call in chosen]
    return Seen(reply.message.content, thinking, calls, reply.raw["usage"]["prompt_tokens"])


def _http(url: str, scene: Scene, fixed: bool) -> Seen:
    if fixed:
        with Client(url, settings=scene.fix, trust_env=False) as client:
            reply = client.chat(ChatRequest(scene.model, scene.messages, tools=scene.tools))
        answer: Json = reply.stats | {"message": reply.to_message()}
    else:
        body = {"model": scene.model, "messages": scene.messages, "tools": scene.tools}
        answer = _post_chat(url, body)
    message = answer["message"]
    functions = [call["function"] for call in message.get("tool_calls", ())]
    calls = [(function["name"], function["arguments"]) for function in functions]
    return Seen(message["content"], message.get("thinking", ""), calls, answer["prompt_eval_count"])


def true_length(url: str, scene: Scene) -> int:
    """The server's own count of the prompt, in a window that holds it and with cutting refused."""
    body = {"model": scene.model, "messages": scene.messages, "truncate": False}
    return int(_post_chat(url, body | {"options": {"num_ctx": 32768}})["prompt_eval_count"])


def _post_chat(url: str, body: Json) -> Json:
    whole = body | {"stream": False}
    return dict(httpx.post(f"{url}/api/chat", json=whole, trust_env=False, timeout=None).json())


@dataclass(frozen=True)
class Pair:
    stock: str
    fixed: str
    module: str
    ask: Callable[[str, Scene, bool], Seen]

    @property
    def installed(self) -> bool:
        try:
            return importlib.util.find_spec(self.module) is not None
        except ModuleNotFoundError:
            return False


PAIRS = {
    "langchain": Pair("ChatOllama", "FixedChatOllama", "langchain_ollama", _langchain),
    "openai": Pair("OpenAI", "FixedOpenAI", "openai", _openai),
    "llamaindex": Pair("Ollama", "FixedOllama", "llama_index.llms.ollama", _llamaindex),
    "http": Pair("Plain /api/chat", "ollama_fix.core.Client", "httpx", _http),
}
