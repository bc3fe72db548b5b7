"""Real nginx with the example's configuration, before two servers and two proxies."""

import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import ollama
import pytest

from lab import install, ollama_server, puppet
from ollama_fix.core import ChatRequest, Client
from tests.support.tools import user

pytestmark = pytest.mark.live
EXAMPLE = (Path(__file__).parents[2] / "examples" / "nginx.conf").read_text()
MODEL = "puppet-many-hosts"


@pytest.fixture
def hosts():
    """Two servers with the same model, each with a way to stop it."""
    with contextlib.ExitStack() as first, contextlib.ExitStack() as second:
        found = {
            stack.enter_context(ollama_server.running()): stack.close for stack in (first, second)
        }
        for url in found:
            puppet.create(url, MODEL, "Noted.", chat_template=puppet.template(thinking=True))
        yield found


@contextlib.contextmanager
def nginx(folder, upstreams, text=EXAMPLE):
    program = shutil.which("nginx") or install.from_conda("nginx", "nginx", "sbin/nginx")
    address = f"127.0.0.1:{ollama_server.free_port()}"
    for port, url in zip((11501, 11502), upstreams, strict=True):
        text = text.replace(f"127.0.0.1:{port}", url.removeprefix("http://"))
    # Started as root, nginx would look for a group `nobody`, which Debian does not have.
    owner = f"user {folder.owner()} {folder.group()};\nmaster_process off;\n"
    (folder / "nginx.conf").write_text(owner + text.replace("127.0.0.1:8080", address))
    command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with ollama_server.listening(command, f"http://{address}") as url:
        yield url


def test_long_chats_stay_whole_while_a_server_dies(hosts, tmp_path):
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        proxies = [stack.enter_context(ollama_server.proxy(url)) for url in hosts]
        balancer = stack.enter_context(nginx(tmp_path, proxies))
        chats = [[] for _ in range(4)]

        def turn(number):
            chat = chats[number]
            chat.append(user(f"Chat {number}. " + "tide " * 300))
            client = ollama.Client(balancer, headers={"x-ollama-fix-conversation": str(number)})
            *_, last = client.chat(MODEL, chat, stream=True)
            assert last.prompt_eval_count > sum(len(message["content"]) for message in chat)
            chat.append({"role": "assistant", "content": "Noted."})

        for step in range(6):
            if step == 3:
                next(stop for url, stop in hosts.items() if ollama_server.loaded(url))()
            list(pool.map(turn, range(4)))
        assert sorted(httpx.get(f"{url}/healthz").status_code for url in proxies) == [200, 503]


@pytest.mark.parametrize(("words", "most"), [(0, 2), (1500, 4)], ids=["short", "some-long"])
def test_round_robin_does_not_reload(hosts, tmp_path, words, most):
    with nginx(tmp_path, hosts, EXAMPLE.replace("hash $conversation consistent;", "")) as url:
        client, loads = Client(url), 0
        for turn in range(12):
            before = {
                host: [m["context_length"] for m in ollama_server.loaded(host)] for host in hosts
            }
            question = "tide " * (words if turn % 3 == 2 else 1)
            reply = client.chat(ChatRequest(MODEL, [user(question or "Hi")]))
            assert reply.input_tokens > len(question)
            loads += sum(
                [m["context_length"] for m in ollama_server.loaded(host)] != before[host]
                for host in hosts
            )
        assert loads <= most
