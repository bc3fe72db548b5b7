"""`ollama-fix serve`, before a scripted upstream."""

import asyncio
import json
import logging
import socket
import threading
from compression import zstd

import httpx
import pytest

from ollama_fix.cli.serve import bodies
from tests.support.interfaces import proxy_to
from tests.support.scripted import PATIENCE, line, refuses, reply, says, stall
from tests.support.tools import TOOLS, bare, user

CHAT = {"model": "m", "messages": [user()], "input": "?"}
TEXT_ROUTES = ["/v1/messages", "/api/generate", "/v1/completions"]
EMBED_ROUTES = ["/api/embed", "/api/embeddings", "/v1/embeddings"]
ROUTES = ["/api/chat", "/v1/chat/completions", "/v1/responses"]


@pytest.fixture
def client(scripted):
    with proxy_to(scripted.url) as url, httpx.Client(base_url=url) as http:
        yield http


def raw_request(client, text):
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        connection.sendall(text.encode())
        return connection.recv(4096).decode()


@pytest.mark.parametrize(
    "path", [*ROUTES, "/v1/responses/", "//api//chat", "/v1/api/chat", "/chat/completions"]
)
def test_chat_routes_are_fixed(scripted, client, path):
    scripted.chats = [says(bare())]
    answer = client.post(str(client.base_url) + path, json=CHAT | {"tools": TOOLS})
    assert "call_recovered" in answer.text
    assert not any(path.startswith("/v1") for path in scripted.paths)


def test_other_routes_stream_through_both_ways(scripted, client):
    got_first = threading.Event()
    pull = reply(b"first", lambda _: got_first.wait(PATIENCE), b"second", status=201)
    scripted.routes["/api/push"] = pull
    with client.stream("POST", "/api/push?a=%20", content=b"x" * 3_000_000) as answer:
        chunks = answer.iter_raw()
        assert next(chunks) == b"first"
        got_first.set()
        assert (answer.status_code, list(chunks)) == (201, [b"second"])
    path, headers, _ = scripted.requests[0]
    assert (path, headers["content-length"]) == ("/api/push?a=%20", "3000000")


def test_an_unload_passes_through(scripted, client):
    client.post("/api/chat", json={"model": "m", "keep_alive": 0})
    assert [body for *_, body in scripted.requests] == [{"model": "m", "keep_alive": 0}]


@pytest.mark.parametrize("path", [*ROUTES, *TEXT_ROUTES, *EMBED_ROUTES, "/api/pull"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_hangs_up_cancels_the_upstream_request(scripted, client, path, stream):
    scripted.chats, scripted.routes = [stall], dict.fromkeys([*EMBED_ROUTES, "/api/pull"], stall)
    body = json.dumps(CHAT | {"prompt": "?" * (path != "/v1/responses"), "stream": stream})
    with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall((head + body).encode())
        assert scripted.stalled.wait(PATIENCE)
    assert scripted.hung_up.wait(PATIENCE)


def test_errors_come_in_each_routes_own_format(scripted, client):
    scripted.chats = [refuses(404, "model 'm' not found")]
    native, chat, responses = (client.post(path, json=CHAT | {"stream": True}) for path in ROUTES)
    assert {native.status_code, chat.status_code, responses.status_code} == {404}
    assert native.json()["error"] == chat.json()["error"]["message"]
    scripted.chats = [reply(line("Hi"))]
    native, chat, responses = (client.post(path, json=CHAT | {"stream": True}) for path in ROUTES)
    assert native.text.splitlines()[-1].startswith('{"error":"Ollama ended')
    assert "stream_ended_early" in chat.text
    assert "event: response.failed" in responses.text


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"\xff", b"[" * 100_000, b'{"model": "m", "messages": 3}']
    + [
        json.dumps(CHAT | wrong).encode()
        for wrong in (
            {"model": 3},
            {"messages": [3]},
            {"messages": [{"role": "user", "content": [{"type": "text", "text": 3}]}]},
            {"messages": [{"role": "assistant", "tool_calls": [{"id": [1], "name": [2]}]}]},
            {"tools": "x"},
            {"tools": [{"function": 3}]},
            {"tool_choice": {"function": 3}},
            {"options": [1]},
            {"options": {"stop": 3}},
        )
    ],
    ids=lambda body: repr(body[-40:]),
)
def test_a_body_that_ollama_refuses_too_is_a_400_in_our_words(scripted, client, body):
    scripted.routes["/api/chat"] = refuses(500, "json: cannot unmarshal")
    answer = client.post("/api/chat", content=body)
    assert (answer.status_code, "unmarshal" in answer.text) == (400, False)


def test_an_oversized_chat_body_is_a_413_before_it_is_read(client, monkeypatch):
    head = "POST /api/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n"
    assert raw_request(client, head).startswith("HTTP/1.1 413")
    monkeypatch.setattr(bodies, "LARGEST_BODY_BYTES", 100)
    assert client.post("/api/chat", content=iter([b"x" * 200])).status_code == 413


def test_a_zstd_body_is_read_up_to_the_same_limit(client, monkeypatch):
    def post(body):
        headers = {"content-encoding": "zstd"}
        return client.post("/v1/responses", content=body, headers=headers).status_code

    chat = json.dumps(CHAT).encode()
    assert post(zstd.compress(chat)) == 200
    assert post(zstd.compress(chat[:9]) + zstd.compress(chat[9:])) == 200
    assert post(zstd.compress(chat)[:-4]) == 400
    assert post(b"not zstd") == 400
    monkeypatch.setattr(bodies, "LARGEST_BODY_BYTES", 1000)
    assert post(zstd.compress(b" " * 100_000)) == 413


@pytest.mark.parametrize("path", [*TEXT_ROUTES, *EMBED_ROUTES])
def test_the_other_routes_have_their_own_errors_too(scripted, client, path):
    missing = refuses(404, "model 'm' not found")
    scripted.chats, scripted.routes = [missing], dict.fromkeys(EMBED_ROUTES, missing)
    answer = client.post(path, json=CHAT | {"prompt": "?"})
    error = answer.json()["error"]
    assert (answer.status_code, type(error)) == (404, dict if "v1" in path else str)
    assert answer.json().get("type") == ("error" if path == "/v1/messages" else None)
    scripted.routes[path] = refuses(400, "invalid")
    for wrong in {"model": None}, {"prompt": 3, "input": [3], "messages": [3]}:
        assert client.post(path, json=CHAT | {"prompt": "?"} | wrong).status_code == 400


def test_an_overflow_names_flags_in_words_that_clients_know(scripted, client):
    scripted.chats = [refuses(400, "the input length exceeds the context length")]
    assert "drop" not in client.post("/api/chat", json=CHAT).json()["error"]  # it has one turn
    message = client.post("/api/chat", json=CHAT | {"messages": [user()] * 3}).json()["error"]
    assert ("--drop-oldest" in message, "on_overflow" in message) == (True, False)
    assert "this model's maximum context length is" in message.lower()


def test_show_lists_the_tools_that_we_supply(scripted, client):
    for given, added in (["completion"], ["tools"]), (["embedding"], []):
        scripted.show["capabilities"] = given
        assert client.post("/api/show", json={"model": "m"}).json()["capabilities"] == given + added


def test_health_follows_the_upstream_and_needs_no_key(scripted):
    with proxy_to(scripted.url, key="sesame") as url:
        assert httpx.get(f"{url}/healthz", headers={"host": "pool"}).status_code == 200
        assert httpx.get(f"{url}/metrics").status_code == 401
        scripted.routes["/api/version"] = refuses(502, "no upstream")
        assert httpx.get(f"{url}/healthz").status_code == 503


def test_metrics_count_requests_fixes_loads_and_errors(scripted, client):
    loaded = reply(line("<think>Hm.</think>Hi.", done=True, load_duration=10**9))
    scripted.running = []
    scripted.chats = [loaded, refuses(404, "model 'm' not found")]
    for _ in range(2):
        client.post("/api/chat", json=CHAT)
    assert set(client.get("/metrics").text.splitlines()) >= {
        'ollama_fix_requests_total{route="/api/chat",status="200"} 1.0',
        'ollama_fix_fixes_total{kind="thinking_lifted"} 1.0',
        "ollama_fix_loads_total 1.0",
        'ollama_fix_errors_total{code="model_not_found"} 1.0',
    }


def test_every_turn_of_a_chat_carries_one_label_for_the_balancer(scripted, client):
    later = [user(), {"role": "assistant", "content": "Hm."}, user("And?")]
    for messages in [user()], later, [user("Another chat.")]:
        client.post("/api/chat", json=CHAT | {"messages": messages})
    first, second, other = (
        h["x-ollama-fix-conversation"] for p, h, _ in scripted.requests if "chat" in p
    )
    assert first == second != other


def test_a_foreign_host_header_is_refused(scripted, client):
    for host, status in ("evil.example", 403), ("localhost.evil.example", 403), ("[::1]:1", 200):
        assert client.get("/api/ps", headers={"host": host}).status_code == status
    assert len(scripted.requests) == 1


@pytest.mark.parametrize("target", ["http://127.0.0.1:1/api/ps", "/../admin", "/%2e%2e/admin"])
def test_a_request_cannot_leave_the_upstream(scripted, client, target):
    answer = raw_request(client, f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert (answer.startswith("HTTP/1.1 400"), scripted.requests) == (True, [])


def test_the_key_is_required_and_stays_here(scripted):
    with proxy_to(scripted.url, key="sesame", check_host=False) as url:
        statuses = [
            httpx.post(url + path, json=CHAT, headers={"authorization": given}).status_code
            for given in ("Bearer wrong", "bearer sesame")
            for path in ("/api/chat", "/api/show")
        ]
    assert statuses == [401, 401, 200, 200]
    assert not any("sesame" in str(headers) for _, headers, _ in scripted.requests)


def test_one_log_line_names_the_fixes_and_not_the_prompt(scripted, caplog):
    scripted.chats = [says(bare())]
    with caplog.at_level(logging.INFO, "ollama_fix.serve"), proxy_to(scripted.url) as url:
        httpx.post(f"{url}/api/chat", json=CHAT | {"tools": TOOLS, "model": "m\nforged"})
    [entry] = [record.getMessage() for record in caplog.records if record.name.endswith("serve")]
    assert entry.endswith("model='m\\nforged' fixes=call_recovered")
    assert "Oban" not in entry


async def test_200_concurrent_streams_are_not_mixed_up(scripted, client):
    everyone = threading.Barrier(200, timeout=60)

    def echo(peer):
        text = peer.body["messages"][0]["content"]
        reply(line(text), lambda _: everyone.wait(), *map(line, text), line(done=True))(peer)

    async def ask(http, text):
        answer = await http.post("/api/chat", json={"model": "m", "messages": [user(text)]})
        return "".join(json.loads(row)["message"]["content"] for row in answer.text.splitlines())

    scripted.chats, texts = [echo], [f"stream{n}." for n in range(200)]
    limits = httpx.Limits(max_connections=None)
    async with httpx.AsyncClient(base_url=client.base_url, limits=limits, timeout=60) as http:
        assert await asyncio.gather(*(ask(http, t) for t in texts)) == [t * 2 for t in texts]
