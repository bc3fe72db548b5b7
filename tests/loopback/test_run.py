"""`ollama-fix run`, before a scripted upstream."""

import os
import signal
import subprocess
import sys

from tests.support.scripted import says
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


def start(scripted, program, *flags, **variables):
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
