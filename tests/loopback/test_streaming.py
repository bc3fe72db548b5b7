"""Pace, cancellation and sharing, on a scripted server. Nothing here depends on the clock."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ollama_fix.core import AsyncClient, ChatRequest, Client
from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.openai_compat import AsyncFixedOpenAI, FixedOpenAI
from tests.support.interfaces import CORE, INTERFACES
from tests.support.scripted import PATIENCE, line, reply, says, stall
from tests.support.tools import TOOLS, user

everywhere = pytest.mark.parametrize("interface", INTERFACES, ids=repr)


def asker(name, url):
    """Sync and async functions from a prompt to its answer, on one instance each."""
    if name == "langchain":
        llm = FixedChatOllama(model="m", base_url=url)
        return llm.invoke, llm.ainvoke, lambda message: message.text
    if name == "llamaindex":
        llm = FixedOllama("m", url)
        return llm.complete, llm.acomplete, str
    if name == "core":
        chats = Client(url).chat, AsyncClient(url).chat
        asks = [lambda text, chat=chat: chat(ChatRequest("m", [user(text)])) for chat in chats]
        return *asks, lambda reply: reply.content
    clients = FixedOpenAI(base_url=url), AsyncFixedOpenAI(base_url=url)
    asks = [lambda text, c=c: c.responses.create(model="m", input=text) for c in clients]
    return *asks, lambda response: response.output_text


every_library = pytest.mark.parametrize("name", ["core", "langchain", "llamaindex", "openai"])


@everywhere
@pytest.mark.parametrize(
    "tokens", [["Tides", " are", " high"], ['{"eggs":', " 84"], ["```sh\n", "ls"]]
)
def test_each_token_is_out_before_the_next_is_sent(scripted, interface, tokens):
    arrived, waits = threading.Semaphore(0), []

    def wait(_):
        waits.append(arrived.acquire(timeout=PATIENCE))

    def on_piece(seen):
        if seen.content != contents[-1]:
            contents.append(seen.content)
            arrived.release()

    steps, contents = [s for token in tokens for s in (line(token), wait)], [""]
    scripted.chats = [reply(*steps, line(done=True))]
    interface.ask(scripted.url, "m", tools=TOOLS, stream=True, on_piece=on_piece)
    assert (waits, contents[-1]) == ([True] * len(tokens), "".join(tokens))


@everywhere
def test_abandoning_a_stream_hangs_up(scripted, interface):
    scripted.chats = [reply(line("One"), stall)]
    interface.ask(scripted.url, "m", stream=True, on_piece=lambda seen: seen.content and "hang up")
    assert scripted.hung_up.wait(PATIENCE)


@every_library
async def test_cancelling_hangs_up(scripted, name):
    scripted.chats = [stall]
    task = asyncio.ensure_future(asker(name, scripted.url)[1]("?"))
    await asyncio.to_thread(scripted.stalled.wait, PATIENCE)
    task.cancel()
    assert await asyncio.to_thread(scripted.hung_up.wait, PATIENCE)


@every_library
def test_one_instance_serves_threads_tasks_and_successive_loops(scripted, name):
    scripted.chats = [lambda peer: says(*peer.body["messages"][0]["content"])(peer)]
    ask, ask_async, text_of = asker(name, scripted.url)
    prompts = [f"prompt{n}" for n in range(8)]

    async def together():
        return list(map(text_of, await asyncio.gather(*map(ask_async, prompts))))

    with ThreadPoolExecutor(4) as pool:
        assert list(map(text_of, pool.map(ask, prompts))) == prompts
        assert list(pool.map(lambda _: asyncio.run(together()), range(3))) == [prompts] * 3
    assert asyncio.run(together()) == asyncio.run(together()) == prompts


@every_library
def test_connections_close_with_their_loop(scripted, name):
    _, ask_async, _ = asker(name, scripted.url)
    before = scripted.connections

    async def main():
        await ask_async("?")

    asyncio.run(main())
    with scripted.changed:
        assert scripted.changed.wait_for(lambda: scripted.connections <= before, PATIENCE)


def test_langchain_batch(scripted):
    scripted.chats = [lambda peer: says(peer.body["messages"][0]["content"])(peer)]
    replies = FixedChatOllama(model="m", base_url=scripted.url).batch(list("abcdef"))
    assert [message.text for message in replies] == list("abcdef")


async def test_llamaindex_metadata_is_right_on_a_loop_and_asks_only_once(scripted):
    llm = FixedOllama("m", scripted.url)
    assert [llm.metadata.context_window for _ in range(2)] == [111411] * 2
    assert scripted.paths == ["/api/version", "/api/show"]


@pytest.mark.parametrize(
    ("parser", "paths"), [("qwen3", ["/api/chat"]), ("", ["/api/chat", "/api/generate"])]
)
def test_a_warm_request_makes_no_probe(scripted, parser, paths):
    """For the generic parser, the first of the two only renders."""
    scripted.use_parser(parser, "0.24.0")
    client, request = Client(scripted.url), ChatRequest("m", [user()], tools=TOOLS)
    client.chat(request)
    scripted.requests.clear()
    client.chat(request)
    assert scripted.paths == paths


def test_the_two_clients_have_the_same_methods():
    def methods(kind):
        return {name.replace("aclose", "close") for name in dir(kind) if name[0] != "_"}

    assert methods(Client) == methods(AsyncClient)


def test_the_reasoning_field_is_read(scripted):
    scripted.chats = [reply(line(message={"reasoning": "Hm."}), line("Hi.", done=True))]
    assert CORE.ask(scripted.url, "m", stream=True).thinking == "Hm."
