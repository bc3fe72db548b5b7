"""What the proxy does so that an agent lasts a whole session. The upstream is scripted."""

import json
import logging
import socket
import subprocess
import sys
import threading

import anthropic
import httpx
import ollama
import openai
import pytest

from ollama_fix.cli.serve import pings
from ollama_fix.core import Settings
from tests.support.interfaces import proxy_to
from tests.support.routes import asker, events
from tests.support.scripted import PATIENCE, line, refuses, reply, says, stall
from tests.support.tools import user

CHAT = {"model": "m", "messages": [user()], "input": "?", "prompt": "?", "stream": True}
OVERFLOW = refuses(400, "the input length exceeds the context length")


def through_ollama(url):
    parts = ollama.Client(url).chat("m", [user()], stream=True)
    return "".join(part.message.content for part in parts)


def through_chat(url):
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key="-") as client,
        client.chat.completions.stream(model="m", messages=[user()]) as stream,
    ):
        return stream.get_final_completion().choices[0].message.content


def through_responses(url):
    with (
        openai.OpenAI(base_url=f"{url}/v1", api_key="-") as client,
        client.responses.stream(model="m", input="?") as stream,
    ):
        return stream.get_final_response().output_text


def through_messages(url):
    with (
        anthropic.Anthropic(base_url=url, api_key="-") as client,
        client.messages.stream(model="m", messages=[user()], max_tokens=9) as stream,
    ):
        return stream.get_final_text()


@pytest.fixture
def after_pings(monkeypatch):
    """Makes an answer wait until the proxy has sent two pings."""
    pinged, with_pings = threading.Semaphore(0), pings.with_pings

    def counting(frames, ping, tasks):
        return with_pings(frames, lambda: pinged.release() or ping(), tasks)

    def delay(answer):
        def play(peer):
            assert all(pinged.acquire(timeout=PATIENCE) for _ in range(2))
            answer(peer)

        return play

    monkeypatch.setattr(pings, "PING_SECONDS", 0.01)
    monkeypatch.setattr("ollama_fix.cli.serve.proxy.with_pings", counting)
    return delay


@pytest.mark.parametrize("ask", [through_ollama, through_chat, through_responses, through_messages])
def test_each_official_client_takes_the_pings(scripted, after_pings, ask):
    scripted.chats = [after_pings(says("Hel", "lo."))]
    with proxy_to(scripted.url) as url:
        assert ask(url) == "Hello."


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/api/chat", '"error": "The prompt is too long'),
        ("/api/generate", '"error": "The prompt is too long'),
        ("/v1/chat/completions", '"code": "context_length_exceeded"'),
        ("/v1/completions", '"code": "context_length_exceeded"'),
        ("/v1/responses", '"code": "context_length_exceeded"'),
        ("/v1/messages", '"type": "invalid_request_error", "message": "prompt is too long'),
    ],
)
def test_an_overflow_after_a_ping_is_still_an_overflow(scripted, after_pings, path, words):
    scripted.chats = [after_pings(OVERFLOW), OVERFLOW]
    body = CHAT | {"prompt": "?" * ("chat" not in path and "responses" not in path)}
    with proxy_to(scripted.url) as url:
        first, *_, last = events(httpx.post(url + path, json=body).text)
    assert (words in json.dumps(first), words in json.dumps(last)) == (False, True)


def test_opencode_gets_that_overflow_in_the_form_that_it_reads(scripted, after_pings):
    scripted.chats, headers = [after_pings(OVERFLOW), OVERFLOW], {"user-agent": "opencode/1.19.5"}
    with proxy_to(scripted.url) as url:
        *_, last = events(httpx.post(f"{url}/v1/chat/completions", json=CHAT, headers=headers).text)
    inner = json.loads(last["error"]["message"])
    assert (inner["type"], inner["error"]["code"]) == ("error", "context_length_exceeded")


def test_sigterm_ends_an_open_reply_with_the_routes_error(scripted):
    scripted.chats = [reply(line("Hi "), stall)]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    program = "from ollama_fix.cli import serve, commands; serve._GRACE_SECONDS = 0; commands.app()"
    command = [sys.executable, "-c", program, "serve", "--upstream", scripted.url, "--port", port]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE) as process,
        httpx.Client(transport=httpx.HTTPTransport(retries=6)) as http,
    ):
        try:
            process.stderr.readline()
            with http.stream("POST", f"http://127.0.0.1:{port}/v1/messages", json=CHAT) as answer:
                process.terminate()
                last = events(answer.read().decode())[-1]
        finally:
            process.kill()
    assert (last["type"], last["error"]["type"]) == ("error", "overloaded_error")


def test_the_limit_is_stated_wherever_clients_look(scripted):
    tags = {"models": [{"name": "a", "details": {"context_length": 2048}}, {"name": "m"}]}
    listings = {"/api/tags": tags, "/v1/models": {"data": [{"id": "a"}, {"id": "m"}]}}
    listings["/v1/models/org/m:1b"] = {"id": "org/m:1b"}
    scripted.routes = {path: reply(json.dumps(body).encode()) for path, body in listings.items()}
    with proxy_to(scripted.url, Settings(max_ctx=40960)) as url, httpx.Client(base_url=url) as http:
        shown = http.post("/api/show", json={"model": "m"}).json()
        models = [*http.get("/v1/models").json()["data"], http.get("/v1/models/org/m:1b").json()]
        for_launcher, for_others = (
            http.get("/api/ps", headers={"user-agent": client}).json()["models"][0]
            for client in ("ollama/0.40.4 (amd64 linux)", "curl/8")
        )
    assert shown["model_info"]["x.context_length"] == 40960
    assert [model["max_model_len"] for model in models] == [2048, 40960, 40960]
    assert (for_launcher["context_length"], for_others["context_length"]) == (40960, 4096)


def test_a_prompt_that_needs_more_than_the_clients_num_ctx_gets_more(scripted):
    with asker(scripted) as ask:
        for text in "Hi", "lighthouse " * 20_000:
            ask("/api/chat", messages=[user(text)], options={"num_ctx": 32768})
    short, long = (sent["options"]["num_ctx"] for sent in scripted.sent)
    assert (short, long > 32768) == (32768, True)


@pytest.mark.parametrize("asked", [2048, 20000])
def test_a_prompt_that_fits_gets_exactly_the_clients_num_ctx(scripted, asked):
    scripted.running = []
    with asker(scripted) as ask:
        ask("/api/chat", messages=[user()], options={"num_ctx": asked})
    assert scripted.sent[0]["options"]["num_ctx"] == asked


def test_the_spare_model_answers_only_for_names_that_ollama_lacks(scripted):
    def by_name(peer):
        model = peer.body["model"]
        (refuses(404, f"model '{model}' not found") if "claude" in model else says(model))(peer)

    scripted.chats = [by_name]
    with asker(scripted, spare_model="spare") as ask:
        own, other = (ask("/v1/messages", model=m, messages=[user()]) for m in ("m", "claude-x"))
    assert (own["content"][0]["text"], other["content"][0]["text"]) == ("m", "spare")
    assert [finding["kind"] for finding in other["ollama_fix"]["findings"]] == ["model_replaced"]


def test_a_thinking_setting_without_effect_is_reported_once(scripted):
    with asker(scripted) as ask:
        reports = [ask("/api/chat", messages=[user()], think="high")["ollama_fix"] for _ in "12"]
    assert [len(report["findings"]) for report in reports] == [1, 0]


def test_a_session_keeps_its_label_when_its_chat_is_compacted(scripted):
    with proxy_to(scripted.url) as url:
        for session, text in ("a", "One"), ("a", "Summary"), ("b", "One"):
            body, headers = CHAT | {"messages": [user(text)]}, {"x-session-affinity": session}
            httpx.post(f"{url}/api/chat", json=body, headers=headers)
    first, second, other = (
        h.get_all("x-ollama-fix-conversation") for p, h, _ in scripted.requests if "chat" in p
    )
    assert first == second != other


def test_the_log_and_the_metrics_show_the_cached_share(scripted, caplog):
    scripted.chats = [reply(line("Hi", done=True, prompt_eval_cached_count=7))]
    with caplog.at_level(logging.INFO, "ollama_fix.serve"), proxy_to(scripted.url) as url:
        httpx.post(f"{url}/api/chat", json=CHAT)
        metrics = set(httpx.get(f"{url}/metrics").text.splitlines())
    assert "prompt=10 cached=70%" in caplog.text
    assert metrics >= {"ollama_fix_prompt_tokens_total 10.0", "ollama_fix_cached_tokens_total 7.0"}
