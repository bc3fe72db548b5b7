"""Pydantic AI. Needs `pip install pydantic-ai-slim`. Usage: python pydantic_ai_agent.py MODEL"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.ollama import OllamaProvider

from ollama_fix.openai_compat import AsyncFixedOpenAI


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    print(f"get_weather({city!r})")
    return "11 degrees and rain"


model = OpenAIChatModel(sys.argv[1], provider=OllamaProvider(openai_client=AsyncFixedOpenAI()))
agent = Agent(model, tools=[get_weather], model_settings={"temperature": 0})
print(asyncio.run(agent.run("What is the weather in Oban?")).output)
