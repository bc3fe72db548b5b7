"""Each agent library's own loop, with models that leak, swallow and think."""

import runpy
import sys
from functools import partial
from pathlib import Path

import pytest
from langchain_ollama import ChatOllama
from llama_index.llms.ollama import Ollama
from openai import OpenAI
from pydantic import BaseModel

from lab import puppet
from tests.support import agents
from tests.support.tools import bare, hermes, weather_tool

EXAMPLES = Path(__file__).parents[2] / "examples"
QUESTION, ANSWER = "What is the weather in Oban?", "It is 11 degrees."
FENCED = f"```json\n{bare('get_weather', city='Oban')}\n```"
CALL = hermes("get_weather", city="Oban")
PUPPETS = {
    "swallows": (
        CALL + hermes("get_weather", city="Wick").replace("}}", ",}}"),
        {},
        ["Oban", "Wick"],
    ),
    "thinks-inline": (f"<think>Look it up.</think>\n\n{FENCED}", {}, ["Oban"]),
    "calls-in-thinking": (
        f"<think>Look it up.\n{CALL}</think>",
        {"chat_template": puppet.template(thinking=True)},
        ["Oban"],
    ),
}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])


class Forecast(BaseModel):
    degrees: int


@both_ways
@pytest.mark.parametrize("run", agents.RUNNERS)
@pytest.mark.parametrize("kind", PUPPETS)
def test_the_tool_runs_exactly_once(stage, kind, run, stream):
    says, options, cities = PUPPETS[kind]
    model, ran = stage.puppet(says, after_tool=f"<think>So.</think>{ANSWER}", **options), []
    assert run(model, QUESTION, [weather_tool(ran)], stream) == ANSWER
    assert sorted(ran) == cities
    asked, *results = stage.sent[-1]["messages"][1:]
    assert [r["tool_call_id"] for r in results] == [call["id"] for call in asked["tool_calls"]]
    assert asked.get("thinking") == ("Look it up." if "think" in kind else None) or (
        run is agents.agents_sdk_chat  # it replays reasoning only for models that it knows
    )


@pytest.mark.live
@both_ways
@pytest.mark.parametrize("run", agents.RUNNERS[:3])
def test_the_stock_class_runs_nothing(stage, run, stream):
    stock = {
        agents.langchain: ChatOllama,
        agents.llamaindex: partial(Ollama, base_url=stage.url),
        agents.openai_sdk: partial(OpenAI, base_url=f"{stage.url}/v1", api_key="ollama"),
    }
    ran = []
    output = run(stage.puppet(FENCED), QUESTION, [weather_tool(ran)], stream, kind=stock[run])
    assert (ran, output) == ([], FENCED)


@both_ways
@pytest.mark.parametrize(
    "run", [agents.langchain, agents.agents_sdk, agents.agents_sdk_chat, agents.pydantic]
)
def test_tools_and_an_output_type_together(stage, run, stream):
    as_tool = {agents.pydantic: "final_result", agents.langchain: "Forecast"}.get(run)
    final = hermes(as_tool, degrees="11") if as_tool else '{"degrees": 11}'
    model, ran = stage.puppet(FENCED, after_tool=final), []
    assert run(model, QUESTION, [weather_tool(ran)], stream, Forecast) == Forecast(degrees=11)
    assert ran == ["Oban"]


def run_example(name, model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, model])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    return capsys.readouterr().out.splitlines()


every_example = pytest.mark.parametrize(
    "name",
    ["langchain_agent", "llamaindex_agent", "openai_loop", "agents_sdk", "pydantic_ai_agent"],
)


@every_example
def test_example(stage, name, monkeypatch, capsys):
    model = stage.puppet(FENCED, after_tool=ANSWER)
    assert run_example(name, model, monkeypatch, capsys) == ["get_weather('Oban')", ANSWER]


def test_summarization_fires_before_overflow(stage, monkeypatch, capsys):
    days = run_example("langchain_summarization", stage.puppet("Noted."), monkeypatch, capsys)
    assert len(days) == 12
    assert any("summarized" in day for day in days)


@pytest.mark.real_model
@every_example
def test_example_on_a_real_model(smollm, name, monkeypatch, capsys):
    call, *answer = run_example(name, smollm, monkeypatch, capsys)
    assert (call, "11" in "".join(answer)) == ("get_weather('Oban')", True)
