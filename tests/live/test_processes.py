"""What needs other processes beside a real server."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lab import install, ollama_server
from ollama_fix.core import ChatRequest, Client
from tests.forms import MARKED
from tests.support.interfaces import CORE
from tests.support.stage import on_both
from tests.support.tools import OBAN, TOOLS, bare, user

pytestmark = pytest.mark.live

CHATTER = """
import sys
from ollama_fix.core import ChatRequest, Client
for size in sys.stdin:
    messages = [{"role": "user", "content": "tide " * int(size)}]
    print(Client().chat(ChatRequest(sys.argv[1], messages)).report.window, flush=True)
"""


def test_two_processes_taking_turns_settle_on_one_window(stage):
    model, pipes = stage.puppet(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", CHATTER, model]
    with subprocess.Popen(command, **pipes) as small, subprocess.Popen(command, **pipes) as large:

        def turn(process, words):
            process.stdin.write(b"%d\n" % words)
            process.stdin.flush()
            window = int(process.stdout.readline())
            assert window == stage.window(model)
            return window

        windows = [turn(*who) for _ in range(4) for who in ((small, 5), (large, 2000))]
    assert windows == [4096] + [16384] * 7


def test_threads_with_different_prompts_settle_on_one_window(stage):
    model = stage.puppet()
    requests = [ChatRequest(model, [user("tide " * n)]) for n in (5, 2000) * 4]
    with ThreadPoolExecutor(4) as pool:
        for _ in range(2):
            replies = list(pool.map(Client().chat, requests))
    assert len({reply.report.window for reply in replies}) == 1


@on_both
def test_requests_queued_behind_a_parser_error_finish(stage, version):
    says = MARKED["qwen-xml"]([OBAN]).replace("</function>", "</parameter></function>")
    model = stage.puppet(says + " And more text follows." * 20, parser="qwen3-coder")
    with ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(CORE.ask, stage.url, model, tools=TOOLS, timeout=30) for _ in range(8)]
    assert [future.result().calls for future in asked] == [[OBAN]] * 8


def test_the_ollama_command_works_through_the_proxy(stage):
    model = stage.puppet("Hello through the proxy.")
    with ollama_server.proxy(stage.url) as url:

        def ollama(*arguments):
            command = [install.ollama(), *arguments]
            env = os.environ | {"OLLAMA_HOST": url}
            return subprocess.check_output(command, env=env, stdin=subprocess.DEVNULL, text=True)

        assert "Hello through the proxy." in ollama("run", model, "Hi")
        assert all(model in ollama(command) for command in ("list", "ps"))
        assert "llama" in ollama("show", model)


@pytest.mark.parametrize("path", ["/api/chat", "/v1/chat/completions", "/api/show"])
def test_the_proxy_gives_web_pages_what_ollama_gives_them(stage, path):
    body = {"model": stage.puppet(bare()), "messages": [user()], "tools": TOOLS}

    def access(url, method, origin):
        headers = {"origin": origin, "access-control-request-method": "POST"}
        answer = httpx.request(method, url + path, json=body, headers=headers, timeout=60)
        return answer.status_code, answer.headers.get("access-control-allow-origin")

    with ollama_server.proxy(stage.url) as url:
        assert access(url, "POST", "https://evil.example") == (403, None)
        for method in "OPTIONS", "POST":
            for origin in "https://evil.example", "null", "http://localhost:3000":
                assert access(url, method, origin) == access(stage.url, method, origin)
