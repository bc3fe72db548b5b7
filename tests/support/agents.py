"""Run one task on each agent library's own loop. Each runner returns the final output."""

import asyncio
import json

import agents
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.utils.function_calling import convert_to_openai_tool
from llama_index.core.agent.workflow import FunctionAgent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.ollama import OllamaProvider

from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.openai_compat import AsyncFixedOpenAI, FixedOpenAI

MOST_STEPS = 6


def langchain(model, question, functions, stream, output=None, kind=FixedChatOllama):
    agent = create_agent(kind(model=model, temperature=0), functions, response_format=output)
    modes = ["values", "messages"] if stream else ["values"]
    steps = agent.stream({"messages": [question]}, {"recursion_limit": 12}, stream_mode=modes)
    state = [value for mode, value in steps if mode == "values"][-1]
    return state["structured_response"] if output else state["messages"][-1].text


def llamaindex(model, question, functions, stream, kind=FixedOllama):
    async def run():
        return str(await agent.run(question, max_iterations=MOST_STEPS))

    agent = FunctionAgent(tools=functions, llm=kind(model=model, temperature=0), streaming=stream)
    return asyncio.run(run())


def openai_sdk(model, question, functions, stream, kind=FixedOpenAI):
    messages, by_name = [{"role": "user", "content": question}], {f.__name__: f for f in functions}
    request = {"model": model, "tools": list(map(convert_to_openai_tool, functions))}
    chat = kind().chat.completions
    for _ in range(MOST_STEPS):
        if stream:
            with chat.stream(**request, messages=messages, temperature=0) as events:
                reply = events.get_final_completion()
        else:
            reply = chat.create(**request, messages=messages, temperature=0)
        messages.append(message := reply.choices[0].message)
        if not message.tool_calls:
            break
        for call in message.tool_calls:
            result = by_name[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return message.content


def agents_sdk(model, question, functions, stream, output=None, api=agents.OpenAIResponsesModel):
    async def run():
        if not stream:
            return await agents.Runner.run(agent, question, max_turns=MOST_STEPS)
        result = agents.Runner.run_streamed(agent, question, max_turns=MOST_STEPS)
        async for _ in result.stream_events():
            pass
        return result

    agents.set_tracing_disabled(True)
    agent = agents.Agent(
        "Helper",
        model=api(model, AsyncFixedOpenAI()),
        model_settings=agents.ModelSettings(temperature=0),
        tools=list(map(agents.function_tool, functions)),
        output_type=output,
    )
    return asyncio.run(run()).final_output


def agents_sdk_chat(*args, **kwargs):
    return agents_sdk(*args, **kwargs, api=agents.OpenAIChatCompletionsModel)


def pydantic(model, question, functions, stream, output=None):
    async def run():
        if not stream:
            return (await agent.run(question, usage_limits=limits)).output
        async with agent.run_stream(question, usage_limits=limits) as result:
            return await result.get_output()

    limits = pydantic_ai.UsageLimits(request_limit=MOST_STEPS)
    agent = pydantic_ai.Agent(
        OpenAIChatModel(model, provider=OllamaProvider(openai_client=AsyncFixedOpenAI())),
        tools=functions,
        output_type=output or str,
        model_settings={"temperature": 0},
    )
    return asyncio.run(run())


RUNNERS = [langchain, llamaindex, openai_sdk, agents_sdk, agents_sdk_chat, pydantic]
