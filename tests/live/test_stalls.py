"""A slot that a hang-up has lost, on a real server.

By itself that takes bad luck, so a second client hangs up in the one way that always does it.
"""

import contextlib
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lab import puppet
from ollama_fix.core import ChatRequest, Client
from ollama_fix.core.operations import stalls
from tests.support.stage import on_both
from tests.support.tools import user

pytestmark = pytest.mark.live

ANSWER = "It is noon."
TIMEOUT = 60  # so that a stall fails its test


@pytest.fixture
def model(stage, monkeypatch):
    monkeypatch.setattr(stalls, "FOLLOW_UP_SECONDS", 1)
    monkeypatch.setattr(stalls, "QUEUE_SECONDS", 1)
    template = puppet.template(thinking=True).replace("<|assistant|>\n", "<|assistant|>")
    says = "<think>Wait, I should check that again. "
    return stage.puppet(says, after_tool=ANSWER, cue="\n", loop=14, chat_template=template)


@contextlib.contextmanager
def holding_the_slot(stage):
    """Repeat the last request without reading the reply, until Ollama has a token in hand."""
    last = stage.sent[0]
    body = {name: last[name] for name in ("model", "options", "shift") if name in last}
    body["options"] = body["options"] | {"num_predict": 3000}
    data = json.dumps(body | {"prompt": "When?", "logprobs": True, "top_logprobs": 20}).encode()
    url = httpx.URL(stage.url)
    with socket.socket() as peer:
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        peer.connect((url.host, url.port))
        head = b"POST /api/generate HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n"
        peer.sendall(head % len(data) + data)
        with contextlib.suppress(TimeoutError):  # our own hang-up may have lost it already
            peer.settimeout(5)
            peer.recv(1)
        time.sleep(2)
        yield peer


def lose_the_slot(stage):
    with holding_the_slot(stage) as peer:
        peer.shutdown(socket.SHUT_WR)
        time.sleep(0.5)


def before_the_follow_up(stage, act):
    acts = [act]

    def hook(request):
        if json.loads(request.content or "{}").get("raw") and acts:
            acts.pop()()

    return Client(stage.url, event_hooks={"request": [hook]}, timeout=TIMEOUT)


def unloads(requests):
    return sum(body.get("keep_alive") == 0 for _, body in requests)


@on_both
def test_closed_thinking_gets_its_answer(stage, model, version):
    client = before_the_follow_up(stage, lambda: lose_the_slot(stage))
    reply = client.chat(ChatRequest(model, [user()], thinking_budget=20))
    assert (reply.content, unloads(stage.requests) > 0) == (ANSWER, True)
    assert any("lost the model's slot" in finding.message for finding in reply.report.findings)


def test_all_who_wait_behind_a_cancelled_stream_get_their_answers(stage, model):
    client = Client(stage.url, timeout=TIMEOUT)
    request = ChatRequest(model, [user()], thinking_budget=20)
    with contextlib.closing(client.stream(request)) as events:
        next(events)
    lose_the_slot(stage)
    with ThreadPoolExecutor(4) as pool:
        assert [reply.content for reply in pool.map(client.chat, [request] * 4)] == [ANSWER] * 4
    assert unloads(stage.requests)


def test_a_model_that_another_client_is_using_stays_loaded(stage, model):
    is_held = threading.Event()

    def other_client():
        with holding_the_slot(stage) as peer:
            before = len(stage.requests)
            is_held.set()
            time.sleep(4 * stalls.CHECK_SECONDS)
            meanwhile = stage.requests[before:]
            with contextlib.suppress(TimeoutError):
                while peer.recv(1 << 16):
                    pass
        return meanwhile

    with ThreadPoolExecutor(1) as pool:
        other = []
        client = before_the_follow_up(
            stage, lambda: (other.append(pool.submit(other_client)), is_held.wait(TIMEOUT))
        )
        assert client.chat(ChatRequest(model, [user()], thinking_budget=20)).content == ANSWER
    meanwhile = other[0].result()
    assert (("/api/ps", {}) in meanwhile, unloads(meanwhile)) == (True, 0)
