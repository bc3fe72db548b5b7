import asyncio
import logging

import ollama
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelRetryMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core import exceptions
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, HumanMessage, messages_from_dict, messages_to_dict
from langchain_tests.unit_tests import ChatModelUnitTests
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from ollama_fix.core import InvalidRequestError, OutputCutError
from ollama_fix.langchain import FixedChatOllama
from tests.support.stage import RECORDED_URL
from tests.support.tools import TOOLS, bare, hermes, weather_tool

TWO_CALLS = f"<think>Hm.</think>Both.{hermes()}{hermes(harbour='Wick')}"


class Forecast(BaseModel):
    """The weather."""

    degrees: int


class TestStandard(ChatModelUnitTests):
    chat_model_class = FixedChatOllama
    chat_model_params = {"model": "m", "base_url": RECORDED_URL}  # noqa: RUF012


def test_a_recovered_call_stops_at_human_approval(stage):
    ran, config = [], {"configurable": {"thread_id": "1"}}
    agent = create_agent(
        FixedChatOllama(model=stage.puppet(bare("get_weather", city="Oban"))),
        [weather_tool(ran)],
        middleware=[HumanInTheLoopMiddleware({"get_weather": True})],
        checkpointer=InMemorySaver(),
    )
    assert "__interrupt__" in agent.invoke({"messages": ["Weather?"]}, config)
    assert ran == []
    state = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)
    assert (ran, state["messages"][-1].text) == (["Oban"], "Done.")


def test_the_tool_strategy_requires_its_call(stage):
    llm = FixedChatOllama(model=stage.puppet(bare("Forecast", degrees=11)))
    state = create_agent(llm, response_format=ToolStrategy(Forecast)).invoke({"messages": ["?"]})
    assert state["structured_response"] == Forecast(degrees=11)


@pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])
def test_structured_output_is_whole_or_raises(stage, method):
    says = bare("Forecast", degrees=11) if method == "function_calling" else '{"degrees": 11}'
    llm = FixedChatOllama(model=stage.puppet(says))
    structured = llm.with_structured_output(Forecast, method=method)
    assert structured.invoke("?") == list(structured.stream("?"))[-1] == Forecast(degrees=11)
    short = FixedChatOllama(model=llm.model, max_tokens=3)
    with pytest.raises(OutputCutError):
        short.with_structured_output(Forecast.model_json_schema(), method=method).invoke("?")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_stream_events_keep_parallel_calls_apart(stage, version):
    if version == "v3" and not hasattr(FixedChatOllama, "stream_events"):
        pytest.skip("an older LangChain")
    llm = FixedChatOllama(model=stage.puppet(TWO_CALLS)).bind_tools(TOOLS)

    async def final_message():
        events = [event async for event in llm.astream_events("?", version=version)]
        return events[-1]["data"]["output"]

    v3 = version == "v3"
    message = llm.stream_events("?", version="v3").output if v3 else asyncio.run(final_message())
    assert [call["args"]["harbour"] for call in message.tool_calls] == ["Oban", "Wick"]
    kinds = [block["type"] for block in message.content_blocks]
    assert (kinds, message.text) == (["reasoning", "text", "tool_call", "tool_call"], "Both.")


@pytest.mark.parametrize("output_version", ["v0", "v1"])
def test_thinking_and_calls_survive_being_saved_and_sent_back(stage, output_version):
    model = stage.puppet(TWO_CALLS)
    llm = FixedChatOllama(model=model, output_version=output_version, require_finish_signal=True)
    first, *rest = llm.bind_tools(TOOLS).stream("?")
    for message in llm.bind_tools(TOOLS).invoke("?"), first + rest:
        llm.invoke(messages_from_dict(messages_to_dict([HumanMessage("?"), message])))
        sent = stage.sent[-1]["messages"][1]
        assert (sent["thinking"], sent["content"], len(sent["tool_calls"])) == ("Hm.", "Both.", 2)
        assert message.usage_metadata["output_tokens"] > 0


def test_options_merge(stage):
    llm = FixedChatOllama(model=stage.puppet(), temperature=0.5, max_tokens=9, stop=["x"])
    llm.invoke("?", options={"top_k": 3}, temperature=0.1, stop=["y"])
    expected = {"temperature": 0.1, "num_predict": 9, "top_k": 3, "stop": ["y"]}
    assert stage.sent[-1]["options"] == expected
    for keywords in {"n": 2}, {"temprature": 1}:
        with pytest.raises(InvalidRequestError, match=next(iter(keywords))):
            llm.invoke("?", **keywords)


def test_invalid_calls_and_image_files_in_history(scripted, tmp_path):
    scripted.show["capabilities"].append("vision")
    (tmp_path / "a.png").write_bytes(b"hi")
    image = HumanMessage([{"type": "image_url", "image_url": str(tmp_path / "a.png")}])
    broken = AIMessage("", invalid_tool_calls=[{"name": "tides", "args": "{oops", "id": "c1"}])
    FixedChatOllama(model="m", base_url=scripted.url).invoke([image, broken])
    first, second = scripted.sent[-1]["messages"]
    assert first["images"] == ["aGk="]
    assert second["tool_calls"][0]["function"]["arguments"] == {"malformed_arguments": "{oops"}


def test_the_cache_tells_models_and_settings_apart(stage):
    cache, first, second = InMemoryCache(), stage.puppet("One."), stage.puppet("Two.")
    variants = [{}, {}, {"model": second}, {"temperature": 1}, {"fix": {"strict": True}}]
    texts = [
        FixedChatOllama(**{"model": first} | v, cache=cache).invoke("?").text for v in variants
    ]
    assert (texts, len(stage.sent)) == (["One.", "One.", "Two.", "One.", "One."], 4)


def test_invoke_streams_to_token_callbacks(stage):
    class Tokens(BaseCallbackHandler):
        def on_llm_new_token(self, token, **_):
            tokens.append(token)

    tokens = []
    FixedChatOllama(model=stage.puppet("Hello there.")).invoke("?", {"callbacks": [Tokens()]})
    assert ("".join(tokens), len(tokens) > 3) == ("Hello there.", True)


@pytest.mark.skipif(not hasattr(exceptions, "ModelNotFoundError"), reason="an older LangChain")
def test_errors_are_typed_and_not_retried_by_middleware(stage):
    llm = FixedChatOllama(model=stage.puppet(), num_ctx=2048)
    agent = create_agent(llm, middleware=[ModelRetryMiddleware(initial_delay=0)])
    with pytest.raises(exceptions.ContextOverflowError) as raised:
        agent.invoke({"messages": ["x" * 3000]})
    assert (isinstance(raised.value, ollama.ResponseError), len(stage.sent)) == (True, 1)
    with pytest.raises(exceptions.ModelNotFoundError, match="ollama pull absent") as raised:
        FixedChatOllama(model="absent").invoke("?")
    assert raised.value.status_code == 404


def test_the_profile_gives_the_true_limit(stage):
    model = stage.puppet(context_length=131072)
    limits = [
        FixedChatOllama(model=model, **options).profile["max_input_tokens"]
        for options in ({}, {"num_ctx": 4096}, {"fix": {"max_ctx": 131072}})
    ]
    assert limits == [131072, 4096, 131072]


def test_fixes_are_logged_without_the_text(stage, caplog):
    with caplog.at_level(logging.INFO, "ollama_fix"):
        FixedChatOllama(model=stage.puppet(bare())).bind_tools(TOOLS).invoke("SECRET")
    ours = [record.getMessage() for record in caplog.records if record.name == "ollama_fix"]
    assert ours == ["call_recovered: Recovered a call to 'tides' written as json."]
