"""`ollama-fix run`, before a scripted upstream."""

import json
import os
import signal
import subprocess
import sys

import pytest

from ollama_fix.cli import agent_limits
from ollama_fix.core import Settings
from tests.support.scripted import line, reply, says
from tests.support.tools import bare

AGENT = """
from langchain.agents import create_agent
from langchain.chat_models import init_chat_model

def get_weather(city: str) -> str:
    "Get the weather."
    print("ran for", city)
    return "rain"

agent = create_agent(init_chat_model("ollama:m"), [get_weather])
print(agent.invoke({"messages": ["Weather?"]})["messages"][-1].text)
"""


def start(scripted, program, *flags, words=(), **variables):
    command = [
        sys.executable,
        "-m",
        "ollama_fix.cli",
        "run",
        *flags,
        "--",
        sys.executable,
        "-uc",
        program,
        *words,
    ]
    env = os.environ | {"OLLAMA_HOST": scripted.url} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=env, text=True, **pipes)


def test_a_stock_agent_runs_a_leaked_call(scripted):
    scripted.chats = [says(bare("get_weather", city="Oban")), says("It rains.")]
    output, summary = start(scripted, AGENT).communicate()
    assert output == "ran for Oban\nIt rains.\n"
    assert "2 model requests. Findings: 1 call_recovered." in summary


def test_the_users_own_keys_are_withheld_and_the_status_passed_on(scripted):
    secrets = dict.fromkeys(
        ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "sesame"
    )
    program = "import os; print(*os.environ.values(), os.environ['OPENAI_BASE_URL']); exit(7)"
    process = start(scripted, program, "--as", "openai", "--as", "anthropic", **secrets)
    output, _ = process.communicate()
    assert ("sesame" in output, output.endswith("/v1\n"), process.returncode) == (False, True, 7)


def test_a_signal_reaches_the_command(scripted):
    with start(scripted, "import time; time.sleep(1); print(); time.sleep(30)") as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(10) == 128 + signal.SIGTERM


LAUNCHER = """
import json, os, pathlib, urllib.request
url = os.environ["OLLAMA_CHAT_API_BASE"]
settings = pathlib.Path.home() / ".agent/data/settings/providers.json"
settings.parent.mkdir(parents=True)
settings.write_text(json.dumps([url + "/v1", url + "0"]))
body = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
urllib.request.urlopen(url + "/api/chat", json.dumps(body).encode()).read()
"""


def test_settings_that_a_launcher_wrote_are_pointed_back_at_ollama(scripted, tmp_path):
    scripted.chats = [reply(line("Hi", done=True, prompt_eval_cached_count=7))]
    _, summary = start(scripted, LAUNCHER, words=["launch"], HOME=str(tmp_path)).communicate()
    ours, other_port = json.loads((tmp_path / ".agent/data/settings/providers.json").read_text())
    assert (ours, other_port.startswith(scripted.url)) == (f"{scripted.url}/v1", False)
    assert "70% of 10 prompt tokens came from the cache." in summary


@pytest.mark.parametrize(
    ("most", "told"), [(None, ["131072", "16384"]), (40960, ["40960", "5120"]), (16384, [])]
)
def test_claude_code_is_told_a_limit_that_it_can_work_in(scripted, monkeypatch, most, told):
    for name in "CONTEXT", "OUTPUT":
        monkeypatch.delenv(f"CLAUDE_CODE_MAX_{name}_TOKENS", raising=False)
    command = ["ollama", "launch", "claude", "--model=m"]
    _, limit = agent_limits.limit_for(command, scripted.url, Settings(max_ctx=most), None)
    assert agent_limits.agents_in(command) == {"claude"}
    assert list(agent_limits.for_claude_code(limit).values()) == told


def test_opencode_is_told_the_limit_in_a_file(scripted):
    program = "import os; print(open(os.environ['OPENCODE_CONFIG']).read())"
    words = ["opencode", "--model", "m"]
    output, _ = start(scripted, program, "--max-ctx", "65536", words=words).communicate()
    models = json.loads(output)["provider"]["ollama"]["models"]
    assert models["m:latest"] == {"limit": {"context": 65536, "output": 8192}}


def test_the_flag_bounds_thinking(scripted, tmp_path):
    scripted.show["capabilities"] += ["thinking"]
    thoughts = [line(message={"thinking": f"Step {n}. "}) for n in range(40)]
    scripted.chats = [reply(*thoughts, line("Late.", done=True)), says("Hi.")]
    process = start(scripted, LAUNCHER, "--thinking-budget", "5", HOME=str(tmp_path))
    assert "1 thinking_closed" in process.communicate()[1]
