"""A LlamaIndex agent. Usage: python llamaindex_agent.py MODEL"""

import asyncio
import sys

from llama_index.core.agent.workflow import FunctionAgent

from ollama_fix.llamaindex import FixedOllama


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    print(f"get_weather({city!r})")
    return "11 degrees and rain"


async def main():
    print(await agent.run("What is the weather in Oban?"))


agent = FunctionAgent(tools=[get_weather], llm=FixedOllama(model=sys.argv[1], temperature=0))
asyncio.run(main())
