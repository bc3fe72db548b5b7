"""Each interface, stock and fixed, as a function from messages to pieces of visible text."""

import json

import httpx
import ollama
import openai
from langchain_ollama import ChatOllama
from llama_index.core.llms import ChatMessage
from llama_index.llms.ollama import Ollama

from ollama_fix.core import AsyncClient, ChatRequest, Client
from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.openai_compat import AsyncFixedOpenAI, FixedOpenAI


def core(url, model, tools, fixed, is_async):
    """Against the `ollama` client."""
    if not fixed:
        chat = (ollama.AsyncClient if is_async else ollama.Client)(url).chat
        return (
            lambda messages, stream: chat(model, messages, tools=tools, stream=stream),
            lambda piece: piece.message.content,
        )
    client = (AsyncClient if is_async else Client)(url)
    return (
        lambda messages, stream: (client.stream if stream else client.chat)(
            ChatRequest(model, messages, tools=tools)
        ),
        lambda piece: getattr(piece, "text", ""),
    )


def langchain(url, model, tools, fixed, is_async):
    llm = (FixedChatOllama if fixed else ChatOllama)(model=model, base_url=url).bind_tools(tools)
    prefix = "a" * is_async
    return (
        lambda messages, stream: getattr(llm, prefix + ("stream" if stream else "invoke"))(
            messages
        ),
        lambda piece: piece.content,
    )


def llamaindex(url, model, tools, fixed, is_async):
    llm = (FixedOllama if fixed else Ollama)(model, url, request_timeout=600)

    def ask(messages, stream):
        send = getattr(llm, "a" * is_async + "stream_" * stream + "chat")
        return send([ChatMessage(**message) for message in messages], tools=tools)

    return ask, lambda piece: piece.delta


def openai_sdk(url, model, tools, fixed, is_async):
    kinds = (FixedOpenAI, AsyncFixedOpenAI) if fixed else (openai.OpenAI, openai.AsyncOpenAI)
    create = kinds[is_async](base_url=f"{url}/v1", api_key="ollama").chat.completions.create
    return (
        lambda messages, stream: create(model=model, messages=messages, tools=tools, stream=stream),
        lambda piece: piece.choices[0].delta.content,
    )


def bare_http(url, model, tools, _fixed, _is_async):
    """For the proxy: the same client, with another URL."""
    client = httpx.Client(timeout=600)

    def lines(messages, stream):
        body = {"model": model, "messages": messages, "tools": tools, "stream": stream}
        with client.stream("POST", f"{url}/api/chat", json=body) as answer:
            yield from map(json.loads, answer.iter_lines())

    return (
        lambda messages, stream: lines(messages, True) if stream else list(lines(messages, False)),
        lambda piece: piece["message"]["content"],
    )


LIBRARIES = {"core": core, "langchain": langchain, "llamaindex": llamaindex, "openai": openai_sdk}
