"""`ollama_fix.testing`, and its page in the manual. All replies are scripted."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_ollama import ChatOllama, OllamaLLM
from llama_index.llms.ollama import Ollama

from ollama_fix.core import SHARED_STORE, InvalidRequestError, Reply, ServerError, ToolCall
from ollama_fix.langchain import FixedChatOllama, FixedOllamaLLM
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.testing import ScriptedOllama, clean_state
from tests.support.cassettes import RECORDED_URL
from tests.support.interfaces import CORE, EVERY_DOOR
from tests.support.tools import OBAN, TOOLS, bare, hermes, user

PAGE = (Path(__file__).parents[2] / "docs" / "testing.md").read_text()
EXAMPLES = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.S))
CALL = ToolCall(*OBAN)
REPLIES = {
    "text": ("It is  wet.\nVery.", ("It is  wet.\nVery.", "", [], "stop")),
    "call": (CALL, ("", "", [OBAN], "tool_calls")),
    "leak": (bare(), ("", "", [OBAN], "tool_calls")),
    "tags": (f"<think>Hm.</think>{hermes()}", ("", "Hm.", [OBAN], "tool_calls")),
    "all": (Reply("Both.", "Hm.", [CALL]), ("Both.", "Hm.", [OBAN], "tool_calls")),
    "cut": (Reply("It is", finish_reason="length"), ("It is", "", [], "length")),
}


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
@pytest.mark.parametrize(
    ("interface", "name"),
    [*((CORE, name) for name in REPLIES), *((door, "all") for door in EVERY_DOOR[1:])],
    ids=str,
)
def test_one_reply_answers_one_request(interface, name, stream):
    scripted, expected = REPLIES[name]
    with ScriptedOllama(scripted, "Unused.") as ollama:
        seen = interface.ask(ollama.url, "any", tools=TOOLS, stream=stream)
    assert (seen.content, seen.thinking, seen.calls, seen.finish) == expected
    assert [body["messages"] for body in ollama.requests] == [[user()]]
    assert list(ollama.replies) == ["Unused."]


def test_the_stock_classes_and_ours_find_it_by_themselves():
    with ScriptedOllama(*"abcdef") as ollama:
        texts = [kind(model="m").invoke("?").text for kind in (ChatOllama, FixedChatOllama)]
        texts += [kind(model="m").invoke("?") for kind in (OllamaLLM, FixedOllamaLLM)]
        texts += [llm.complete("?").text for llm in (Ollama("m", ollama.url), FixedOllama("m"))]
    assert (texts, "OLLAMA_HOST" in os.environ) == (list("abcdef"), False)


def test_a_long_history_is_one_request_too():
    with ScriptedOllama("Noted.") as ollama:
        assert CORE.ask(ollama.url, "m", [user("tide " * 20000)]).content == "Noted."


def test_a_retry_and_a_follow_up_take_the_next_reply():
    with ScriptedOllama(ServerError("busy", status=503), ToolCall("tides", {}), CALL) as ollama:
        assert CORE.ask(ollama.url, "m", tools=TOOLS).calls == [OBAN]
    assert len(ollama.requests) == 3


def test_a_wrong_script_says_what_is_wrong():
    with pytest.raises(InvalidRequestError, match="argument of its own"):
        ScriptedOllama(["One.", "Two."])
    with ScriptedOllama() as ollama, pytest.raises(Exception, match="no reply left for request 1"):
        CORE.ask(ollama.url, "m")


def test_in_a_clean_state_an_old_client_asks_as_a_new_one_does(scripted):
    llm, clock, takes = FixedChatOllama(model="m", base_url=scripted.url), SHARED_STORE.clock, []
    for _ in range(2):
        scripted.requests.clear()
        with clean_state():
            llm.bind_tools(TOOLS).invoke("?")
        takes.append(scripted.paths)
    assert (takes[1], SHARED_STORE.clock) == (takes[0], clock)


def run_example(folder, name, *tests):
    (folder / name).write_text(EXAMPLES[name])
    command = [sys.executable, "-m", "pytest", "-q", *(tests or [name])]
    alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(command, cwd=folder, env=alone, capture_output=True, text=True)
    assert "2 passed" in result.stdout, result.stdout


def test_the_pytest_example(tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", RECORDED_URL)
    run_example(tmp_path, "test_agent.py")


def test_the_vcrpy_example_replays_in_another_order_with_no_server(tmp_path, monkeypatch):
    name = "test_recorded.py"
    tests = [f"{name}::test_it_answers[{city}]" for city in ("Oban", "Wick")]
    with ScriptedOllama("In Argyll.", "In Caithness."):
        run_example(tmp_path, name, *tests)
    monkeypatch.setenv("OLLAMA_HOST", RECORDED_URL)
    run_example(tmp_path, name, *reversed(tests))
