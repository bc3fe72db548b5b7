import asyncio
import pickle

import ollama
import pytest
from llama_index.core import Document, MockEmbedding, PromptTemplate, Settings, VectorStoreIndex
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import FunctionTool
from pydantic import BaseModel

from lab import puppet
from ollama_fix.core import ModelNotFoundError, OutputCutError
from ollama_fix.llamaindex import FixedOllama
from tests.support.tools import bare, hermes, weather_tool


class Forecast(BaseModel):
    degrees: int


def run(agent, **options):
    async def main():
        return str(await agent.run("Weather?", **options))

    return asyncio.run(main())


@pytest.fixture
def default_llm(monkeypatch):
    monkeypatch.setattr(Settings, "_embed_model", MockEmbedding(embed_dim=4))
    monkeypatch.setattr(Settings, "_prompt_helper", None)
    monkeypatch.setattr(Settings, "_llm", None)
    return lambda llm: setattr(Settings, "llm", llm)


@pytest.mark.parametrize("streaming", [False, True])
def test_react_does_not_run_an_action_drafted_in_thinking(stage, streaming):
    draft = 'Thought: Look.\nAction: get_weather\nAction Input: {"city": "Oban"}'
    llm, ran = FixedOllama(stage.puppet(f"<think>{draft}</think>Thought: No.\nAnswer: Dry.")), []
    assert run(ReActAgent(tools=[weather_tool(ran)], llm=llm, streaming=streaming)) == "Dry."
    assert (ran, "tools" in stage.sent[0]) == ([], False)


def test_a_workflow_hands_off(stage):
    handoff = bare("handoff", to_agent="forecaster", reason="weather")
    desk = FunctionAgent(name="desk", description="Routes.", llm=FixedOllama(stage.puppet(handoff)))
    llm = FixedOllama(stage.puppet(after_tool="Rain."))
    forecaster = FunctionAgent(name="forecaster", description="Forecasts.", llm=llm)
    assert run(AgentWorkflow([desk, forecaster], root_agent="desk")) == "Rain."


def test_a_streaming_agent_honours_its_tool_settings(stage):
    calls = hermes("get_weather", city="Oban") + hermes("get_weather", city="Wick")
    ran, other = [], FunctionTool.from_defaults(lambda: "", name="other", description="Other.")
    agent = FunctionAgent(
        tools=[other, weather_tool(ran)],
        llm=FixedOllama(stage.puppet(calls)),
        allow_parallel_tool_calls=False,
        initial_tool_choice="get_weather",
    )
    assert (run(agent), ran) == ("Done.", ["Oban"])
    assert [len(body["tools"]) for body in stage.sent] == [1, 2]


def test_history_is_copied_and_thinking_survives_saving(stage):
    llm, history = FixedOllama(stage.puppet("<think>Hm.</think>Hi."), thinking=False), []
    history.append(ChatMessage("One"))
    reply = llm.chat_with_tools([], "Two", history)
    assert len(history) == 1
    llm.chat([*history, ChatMessage.model_validate_json(reply.message.model_dump_json())])
    assert stage.sent[-1]["messages"][1] == {
        "role": "assistant",
        "content": "Hi.",
        "thinking": "Hm.",
    }
    assert stage.sent[-1]["think"] is False


def test_complete_and_a_chat_engine(stage, default_llm):
    default_llm(llm := FixedOllama(stage.puppet("<think>Hm.</think>Hi.")))
    assert llm.complete("?").text == list(llm.stream_complete("?"))[-1].text == "Hi."
    assert asyncio.run(llm.acomplete("?")).text == "Hi."
    assert SimpleChatEngine.from_defaults().chat("?").response == "Hi."


def test_a_query_engine_does_not_swallow_our_errors(stage, default_llm):
    default_llm(FixedOllama("absent"))
    with pytest.raises(ModelNotFoundError) as raised:
        VectorStoreIndex([Document(text="Tides.")]).as_query_engine().query("?")
    assert isinstance(raised.value, ollama.ResponseError)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.live
@pytest.mark.parametrize(
    ("most", "in_parts", "window"), [(131072, False, 65536), (32768, True, 32768)]
)
def test_a_large_index_is_split_only_if_it_must_be(stage, default_llm, most, in_parts, window):
    model = stage.puppet("At dawn.", context_length=most, tokenizer=puppet.real_tokenizer())
    default_llm(FixedOllama(model))
    text = "The ferry leaves the harbour before high tide and returns after dark. " * 60
    index = VectorStoreIndex.from_documents([Document(text=f"{n}. {text}") for n in range(60)])
    assert str(index.as_query_engine(similarity_top_k=60).query("When?")) == "At dawn."
    assert (len(stage.sent) > 1, stage.window(model)) == (in_parts, window)


def test_structured_prediction_is_whole_or_raises(stage):
    llm, prompt = FixedOllama(stage.puppet('{"degrees": 11}')), PromptTemplate("?")
    assert llm.structured_predict(Forecast, prompt) == Forecast(degrees=11)
    assert list(llm.stream_structured_predict(Forecast, prompt))[-1].degrees == 11
    with pytest.raises(OutputCutError):
        list(llm.stream_structured_predict(Forecast, prompt, {"max_tokens": 3}))


def test_metadata_gives_a_usable_window_and_a_reserve(stage):
    model = stage.puppet()
    variants = (
        {},
        {"context_window": 4000},
        {"additional_kwargs": {"num_ctx": 4000, "num_predict": 99}},
    )
    metadata = [FixedOllama(model, **options).metadata for options in variants]
    assert [(m.context_window, m.num_output) for m in metadata] == [
        (27852, 256),
        (3400, 256),
        (3400, 99),
    ]


def test_it_can_be_stored_and_loaded(scripted):
    llm = FixedOllama("m", scripted.url, fix={"max_ctx": 9000}, max_tokens=40)
    for restored in FixedOllama.from_dict(llm.to_dict()), pickle.loads(pickle.dumps(llm)):
        assert (restored.fix, restored.complete("?").text) == (llm.fix, "Hello.")
        assert scripted.sent[-1]["options"]["num_predict"] == 40
