"""SmolLM2-1.7B, a real model that calls functions."""

import json

import pytest
from langchain_tests.integration_tests import ChatModelIntegrationTests

from ollama_fix.langchain import FixedChatOllama
from tests.support import agents
from tests.support.interfaces import CORE
from tests.support.tools import TOOLS, user

pytestmark = pytest.mark.real_model


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
@pytest.mark.parametrize("run", agents.RUNNERS)
def test_an_agent_finishes_a_task_of_several_steps(smollm, run, stream):
    """The results say what to do next: a model this small does not plan by itself."""

    def find_city(name: str) -> str:
        """Find the city where a person lives."""
        ran.append(name)
        return "Ann lives in Oban. Next, use the get_weather tool for Oban."

    def get_weather(city: str) -> str:
        """Get the current weather in a city."""
        ran.append(city)
        return "It is 11 degrees in Oban. What is the temperature in Oban? Answer without a tool."

    ran = []
    answer = run(smollm, "Find the city where Ann lives.", [find_city, get_weather], stream)
    assert (ran, "11" in answer) == (["Ann", "Oban"], True)


def test_a_required_call_is_made_even_for_small_talk(smollm):
    seen = CORE.ask(None, smollm, [user("Hello!")], tools=TOOLS, tool_choice="tides", temperature=0)
    assert [name for name, _ in seen.calls] == ["tides"]


def test_format_with_tools(smollm):
    schema = {"type": "object", "properties": {"time": {"type": "string"}}, "required": ["time"]}
    history, options = [user("What are the tides in Oban harbour?")], {"temperature": 0}
    [(name, arguments)] = CORE.ask(
        None, smollm, history, tools=TOOLS, format=schema, **options
    ).calls
    history.append({"role": "assistant", "tool_calls": [{"name": name, "arguments": arguments}]})
    history.append({"role": "tool", "content": "High tide is at 06:42."})
    answer = CORE.ask(None, smollm, history, tools=TOOLS, format=schema, **options).content
    assert "6:42" in json.loads(answer)["time"]


class TestStandard(ChatModelIntegrationTests):
    chat_model_class = FixedChatOllama
    chat_model_params = {"model": "smollm2-1.7b-go", "temperature": 0, "num_predict": 256}  # noqa: RUF012
    supports_json_mode = True
    has_tool_choice = True

    @pytest.fixture(autouse=True)
    def server(self, smollm):
        pass
