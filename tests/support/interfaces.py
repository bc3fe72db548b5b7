"""One way to ask through every interface, so that one assertion checks them all."""

import asyncio
import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field

import anthropic
import httpx
import ollama
import openai
import uvicorn
from llama_index.core.llms import ChatMessage

from ollama_fix.cli.serve.proxy import Proxy
from ollama_fix.core import (
    OPTION_NAMES,
    AsyncClient,
    ChatRequest,
    Client,
    Done,
    Settings,
    TextDelta,
    ThinkingDelta,
    build_request,
    merge_options,
)
from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.ollama import AsyncFixedClient, FixedClient
from ollama_fix.openai_compat import AsyncFixedOpenAI, FixedOpenAI
from tests.support.tools import user


@dataclass
class Seen:
    """What has reached the caller so far."""

    content: str = ""
    thinking: str = ""
    calls: list = field(default_factory=list)
    ids: list = field(default_factory=list)
    finish: str = ""
    report: dict = field(default_factory=dict)

    @property
    def kinds(self):
        return {finding["kind"] for finding in self.report["findings"]}

    def add(self, content=None, thinking=None, calls=(), finish=None, report=None):
        self.content += content or ""
        self.thinking += thinking or ""
        for call_id, name, arguments in calls:
            self.ids.append(call_id)
            self.calls.append(
                (name, json.loads(arguments) if type(arguments) is str else arguments)
            )
        self.finish, self.report = finish or self.finish, report or self.report


class Interface:
    """Subclasses say how to start a request, and how to read one piece of the reply."""

    def __init__(self, *, is_async=False):
        self.is_async = is_async

    def __repr__(self):
        return type(self).__name__.lower() + "-async" * self.is_async

    def ask(self, url, model, messages=None, *, seen=None, on_piece=None, **keywords):
        seen = Seen() if seen is None else seen
        stream, fix = keywords.pop("stream", False), Settings.of(keywords.pop("fix", None))
        timeout = keywords.pop("timeout", None)
        start = self.prepare(url, model, messages or [user()], stream, fix, timeout, keywords)

        def take(piece):
            self.read(piece, seen, stream)
            return on_piece and on_piece(seen) == "hang up"

        async def run():
            result = start()
            result = await result if hasattr(result, "__await__") else result
            if not stream:
                return take(result)
            async for piece in result:
                if take(piece):
                    return await (getattr(result, "aclose", None) or result.close)()
            return None

        if self.is_async:
            asyncio.run(run())
        elif stream:
            with contextlib.closing(start()) as pieces:
                any(map(take, pieces))
        else:
            take(start())
        return seen


class Core(Interface):
    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        client = (AsyncClient if self.is_async else Client)(url, settings=fix, timeout=timeout)
        send = client.stream if stream else client.chat
        return lambda: send(build_request(ChatRequest, keywords, model=model, messages=messages))

    def read(self, piece, seen, stream):
        if isinstance(piece, TextDelta | ThinkingDelta):
            seen.add(**{"content" if isinstance(piece, TextDelta) else "thinking": piece.text})
        elif isinstance(piece, Done) or not stream:
            reply = piece.reply if stream else piece
            calls = [(call.id, call.name, call.arguments) for call in reply.tool_calls]
            text = ("", "") if stream else (reply.content, reply.thinking)
            seen.add(*text, calls, reply.finish_reason, reply.report.to_dict())
            assert (seen.content, seen.thinking) == (reply.content, reply.thinking)


class LangChain(Interface):
    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        llm = FixedChatOllama(
            model=model, base_url=url, fix=fix, client_kwargs={"timeout": timeout}
        )
        send = getattr(llm, "a" * self.is_async + ("stream" if stream else "invoke"))
        return lambda: send(messages, **keywords)

    def read(self, message, seen, stream):
        thinking = [b["reasoning"] for b in message.content_blocks if b["type"] == "reasoning"]
        calls = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
        info = message.response_metadata
        seen.add(
            message.text,
            "".join(thinking),
            calls,
            info.get("finish_reason"),
            info.get("ollama_fix"),
        )


class LlamaIndex(Interface):
    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        self._llm = FixedOllama(model, url, request_timeout=timeout, fix=fix)
        send = getattr(self._llm, "a" * self.is_async + "stream_" * stream + "chat")
        return lambda: send([ChatMessage(**message) for message in messages], **keywords)

    def read(self, response, seen, stream):
        chosen = self._llm.get_tool_calls_from_response(response, error_on_no_tool_call=False)
        thought = "".join(b.content for b in response.message.blocks if b.block_type == "thinking")
        whole, info = (response.message.content or "", thought), response.additional_kwargs
        seen.add(
            *((response.delta, info["thinking_delta"]) if stream else whole),
            [(call.tool_id, call.tool_name, call.tool_kwargs) for call in chosen],
            info.get("finish_reason"),
            info.get("ollama_fix"),
        )
        assert (seen.content, seen.thinking) == whole


class OpenAI(Interface):
    def client(self, url, fix, timeout):
        kind = AsyncFixedOpenAI if self.is_async else FixedOpenAI
        return kind(base_url=url, fix=fix, timeout=timeout)

    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        create = self.client(url, fix, timeout).chat.completions.create
        return lambda: create(model=model, messages=messages, stream=stream, extra_body=keywords)

    def read(self, piece, seen, stream):
        choice = piece.choices[0]
        message = choice.delta if stream else choice.message
        seen.add(
            message.content,
            getattr(message, "reasoning", None),
            [(c.id, c.function.name, c.function.arguments) for c in message.tool_calls or ()],
            choice.finish_reason,
            getattr(piece, "ollama_fix", None),
        )


class Responses(OpenAI):
    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        create = self.client(url, fix, timeout).responses.create
        if "max_tokens" in keywords:
            keywords["max_output_tokens"] = keywords.pop("max_tokens")
        return lambda: create(model=model, input=messages, stream=stream, extra_body=keywords)

    def read(self, piece, seen, stream):
        if stream and piece.type not in ("response.completed", "response.incomplete"):
            names = {"output_text": "content", "reasoning_summary_text": "thinking"}
            if piece.type.endswith(".delta") and (name := names.get(piece.type.split(".")[1])):
                seen.add(**{name: piece.delta})
            return
        response = piece.response if stream else piece
        thoughts = [part.text for item in response.output for part in getattr(item, "summary", ())]
        calls = [(i.call_id, i.name, i.arguments) for i in response.output if hasattr(i, "call_id")]
        finish = "length" if response.status == "incomplete" else "tool_calls" if calls else "stop"
        whole = response.output_text, "".join(thoughts)
        seen.add(*(("", "") if stream else whole), calls, finish, response.ollama_fix)
        assert (seen.content, seen.thinking) == whole


class Official(Interface):
    """The `ollama` package, whose calls have no ids and whose `chat` takes few keywords."""

    def client(self, url, fix, timeout):
        return (AsyncFixedClient if self.is_async else FixedClient)(url, fix=fix, timeout=timeout)

    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        client = self.client(url, fix, timeout)
        own = {key: keywords.pop(key, None) for key in ("tools", "keep_alive", "format", "think")}
        options = merge_options(keywords)
        return lambda: client.chat(model, messages, stream=stream, options=options, **own)

    def read(self, part, seen, stream):
        functions = [call.function for call in part.message.tool_calls or ()]
        calls = [(object(), function.name, function.arguments) for function in functions]
        report = getattr(part, "ollama_fix", None)  # the stock client drops it
        seen.add(part.message.content, part.message.thinking, calls, None, report)
        if part.done:
            called = seen.calls and part.done_reason == "stop"
            seen.finish = "tool_calls" if called else part.done_reason


class ThroughProxy(Interface):
    """Stands before an interface whose client is a stock one."""

    def ask(self, url, model, messages=None, **keywords):
        with proxy_to(url, keywords.pop("fix", None)) as proxy:
            return super().ask(proxy, model, messages, **keywords)


class StockOpenAI(ThroughProxy, OpenAI):
    def client(self, url, fix, timeout):
        return openai.OpenAI(base_url=f"{url}/v1", api_key="unused", max_retries=0)


class StockResponses(StockOpenAI, Responses):
    pass


class StockOfficial(ThroughProxy, Official):
    def client(self, url, fix, timeout):
        return ollama.Client(url)


class Anthropic(Interface):
    """The official SDK, through the proxy."""

    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        functions = [tool["function"] for tool in keywords.pop("tools", None) or ()]
        tools = [
            {"name": f["name"], "description": f["description"], "input_schema": f["parameters"]}
            for f in functions
        ]
        request = {"model": model, "messages": messages, "tools": tools}
        request["max_tokens"] = keywords.pop("max_tokens", None)

        def ask():
            with proxy_to(url, fix) as proxy, anthropic_client(proxy) as client:
                if not stream:
                    yield client.messages.create(**request)
                    return
                with client.messages.stream(**request) as events:
                    report = [e.ollama_fix for e in events if e.type == "message_delta"][-1]
                    yield events.get_final_message().model_copy(update={"ollama_fix": report})

        return ask if stream else lambda: list(ask())[-1]

    def read(self, message, seen, stream):
        for block in message.content:
            calls = [(block.id, block.name, block.input)] if block.type == "tool_use" else []
            seen.add(getattr(block, "text", ""), getattr(block, "thinking", ""), calls)
        reasons = {"end_turn": "stop", "max_tokens": "length", "tool_use": "tool_calls"}
        seen.add(finish=reasons[message.stop_reason], report=message.ollama_fix)


def anthropic_client(url):
    return anthropic.Anthropic(base_url=url, api_key="unused", max_retries=0, timeout=60)


class ProxyError(Exception):
    pass


class NativeProxy(Interface):
    def prepare(self, url, model, messages, stream, fix, timeout, keywords):
        def lines():
            loose = {name: value for name, value in keywords.items() if name in OPTION_NAMES}
            body = {name: value for name, value in keywords.items() if name not in loose}
            body |= {"model": model, "messages": messages, "stream": stream}
            body["options"] = merge_options(keywords.get("options"), loose)
            with (
                proxy_to(url, fix) as proxy,
                httpx.stream("POST", f"{proxy}/api/chat", json=body, timeout=timeout) as answer,
            ):
                rest = b""
                for data in answer.iter_bytes():
                    *whole, rest = (rest + data).split(b"\n")
                    yield from map(json.loads, whole)
                yield from map(json.loads, filter(None, [rest]))

        return lines if stream else lambda: list(lines())[-1]

    def read(self, line, seen, stream):
        if "error" in line:
            raise ProxyError(line["error"])
        message = line["message"]
        calls = [
            (c["id"], *list(c["function"].values())[:2]) for c in message.get("tool_calls", ())
        ]
        seen.add(message["content"], message.get("thinking"), calls, None, line.get("ollama_fix"))
        if line["done"]:
            called = seen.calls and line["done_reason"] == "stop"
            seen.finish = "tool_calls" if called else line["done_reason"]


@contextlib.contextmanager
def proxy_to(upstream, settings=None, **options):
    app = Proxy(upstream, settings or Settings(), **options)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None))

    async def serve(listener):
        server.config.load()
        server.lifespan = server.config.lifespan_class(server.config)
        await server.startup([listener])
        await asyncio.to_thread(stop.wait)
        server.servers[0].close()
        await asyncio.gather(*server.server_state.tasks)
        await app.upstream.aclose()

    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        thread = threading.Thread(target=asyncio.run, args=(serve(listener),), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            stop.set()
            thread.join(10)


CORE = Core()
LIBRARIES = [
    kind(is_async=is_async)
    for kind in (Core, LangChain, LlamaIndex, OpenAI, Responses)
    for is_async in (False, True)
]
INTERFACES = [*LIBRARIES, NativeProxy()]
EVERY_DOOR = [*INTERFACES, Official(), Official(is_async=True), Anthropic()]
"""With those that cannot send every keyword."""
