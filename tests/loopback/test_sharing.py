"""The window, where others load the model too. A made-up scheduler counts the loads."""

import itertools
import json

import httpx
import pytest

from ollama_fix.core import ChatRequest, Client, Server, ServerError, Store
from ollama_fix.core.window.choice import Situation, choose
from tests.support.interfaces import proxy_to
from tests.support.scripted import line, refuses, reply
from tests.support.tools import user

SHORT, LONG = [user("Hi")], [user("word " * 6000)]


class Host:
    def __init__(self):
        self.window, self.loads, self.failures = 0, [], []

    def chat(self, peer):
        wanted = peer.body["options"].get("num_ctx", 4096)
        loads = wanted != self.window
        if loads and wanted > 4096 and self.failures:
            self.window = 0
            return refuses(500, self.failures.pop())(peer)
        self.loads += [wanted] * loads
        self.window = wanted
        tokens = sum(len(message["content"].split()) for message in peer.body.get("messages", ()))
        if tokens > wanted:
            return refuses(400, "the input length exceeds the context length")(peer)
        counts = {"prompt_eval_count": tokens, "load_duration": loads * 10**9}
        return reply(line("Hi.", done=True, **counts))(peer)

    def ps(self, peer):
        running = [{"name": "m:latest", "context_length": self.window}] * bool(self.window)
        reply(json.dumps({"models": running}).encode())(peer)


def behind_round_robin(scripted, count):
    hosts = [Host() for _ in range(count)]
    turns = itertools.cycle(hosts)
    scripted.show["capabilities"].append("thinking")
    for path, method in (
        ("/api/chat", Host.chat),
        ("/api/generate", Host.chat),
        ("/api/ps", Host.ps),
    ):
        scripted.routes[path] = lambda peer, method=method: method(next(turns), peer)
    return hosts


def stock(scripted):
    httpx.post(f"{scripted.url}/api/chat", json={"model": "m", "messages": SHORT, "options": {}})


def growing_chat():
    return ([user("word " * 750 * turn)] for turn in range(1, 41))


@pytest.mark.parametrize("fresh", [False, True], ids=["one-client", "a-client-each"])
@pytest.mark.parametrize(("long_at", "loads"), [((), 2), ((3, 8), 4), ((0,), 4)])
def test_two_hosts_behind_round_robin_settle(scripted, long_at, loads, fresh):
    hosts, client = behind_round_robin(scripted, 2), Client(scripted.url)
    for number in range(12):
        client = Client(scripted.url) if fresh else client
        client.chat(ChatRequest("m", LONG if number in long_at else SHORT))
    assert sum(len(host.loads) for host in hosts) <= loads


def test_after_a_long_chat_we_yield_to_a_client_that_wants_the_default(scripted):
    [host], client = behind_round_robin(scripted, 1), Client(scripted.url)
    client.chat(ChatRequest("m", LONG))
    for _ in range(10):
        stock(scripted)
        client.chat(ChatRequest("m", SHORT))
    assert (len(host.loads) <= 7, host.loads[-1]) == (True, 4096)


@pytest.mark.parametrize(
    "failure",
    ["llama runner process has terminated: exit status 2", "cudaMalloc failed: out of memory"],
)
def test_one_passing_failure_does_not_make_the_window_creep(scripted, failure):
    [host], client = behind_round_robin(scripted, 1), Client(scripted.url)
    host.failures = [failure]
    for messages in growing_chat():
        try:
            client.chat(ChatRequest("m", messages))
        except ServerError:
            client.chat(ChatRequest("m", messages))
    assert (host.failures, len(set(host.loads)) <= 4) == ([], True)


def test_through_the_proxy_a_num_ctx_that_moves_is_a_minimum(scripted):
    [host] = behind_round_robin(scripted, 1)
    with proxy_to(scripted.url) as url:
        for turn, messages in enumerate(growing_chat(), start=1):
            options = {"num_ctx": 750 * turn * 5 // 4 + 8192}
            httpx.post(
                f"{url}/api/chat", json={"model": "m", "messages": messages, "options": options}
            )
            assert host.window >= options["num_ctx"]
    assert len(host.loads) <= 4


def test_through_the_proxy_a_steady_num_ctx_is_kept(scripted):
    [host] = behind_round_robin(scripted, 1)
    with proxy_to(scripted.url) as url:
        for _ in range(3):
            httpx.post(
                f"{url}/api/chat",
                json={"model": "m", "messages": SHORT, "options": {"num_ctx": 3000}},
            )
    assert host.loads == [3000]


def test_a_large_window_lapses_when_nothing_has_used_it(scripted):
    [host], now = behind_round_robin(scripted, 1), [0]
    store = Store(clock=lambda: now[0])
    client = Client(scripted.url, server=Server(scripted.url, store))
    client.chat(ChatRequest("m", LONG))
    assert store.memory(scripted.url, "m", client.describe("m")).window.size == 8192
    now[0], host.window = 301, 0
    assert client.chat(ChatRequest("m", SHORT)).report.window == 4096


def test_a_model_that_unloads_after_each_reply_is_never_looked_at(scripted):
    behind_round_robin(scripted, 1)
    for messages in SHORT, LONG:
        Client(scripted.url).chat(ChatRequest("m", messages, keep_alive=0))
    assert "/api/ps" not in scripted.paths


@pytest.mark.parametrize(
    ("situation", "size"),
    [
        (Situation(100, 512), 4096),
        (Situation(100, 512, in_use=12000), 12000),
        (Situation(5000, 512), 8192),
        (Situation(3800, 512, in_use=4096), 16384),
        (Situation(5000, 512, default=32768), 32768),
        (Situation(70000, 512, in_use=65536, most=100_000), 100_000),
        (Situation(5000, 512, in_use=4096, too_big=16384), 8192),
        (Situation(9000, 512, too_small=9000, too_big=9216), None),
    ],
)
def test_the_choice(situation, size):
    assert choose(situation) == size
