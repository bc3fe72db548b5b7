"""The OpenAI Agents SDK. Needs `pip install openai-agents`. Usage: python agents_sdk.py MODEL"""

import asyncio
import sys

import agents

from ollama_fix.openai_compat import AsyncFixedOpenAI

agents.set_default_openai_client(AsyncFixedOpenAI(), use_for_tracing=False)
agents.set_tracing_disabled(True)  # or the SDK uploads its traces to OpenAI


@agents.function_tool
def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    print(f"get_weather({city!r})")
    return "11 degrees and rain"


settings = agents.ModelSettings(temperature=0)
agent = agents.Agent("Forecaster", model=sys.argv[1], model_settings=settings, tools=[get_weather])
print(asyncio.run(agents.Runner.run(agent, "What is the weather in Oban?")).final_output)
