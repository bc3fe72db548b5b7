"""A LangChain agent. Needs `pip install langchain`. Usage: python langchain_agent.py MODEL"""

import sys

from langchain.agents import create_agent

from ollama_fix.langchain import FixedChatOllama


def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    print(f"get_weather({city!r})")
    return "11 degrees and rain"


agent = create_agent(FixedChatOllama(model=sys.argv[1], temperature=0), [get_weather])
result = agent.invoke({"messages": [("user", "What is the weather in Oban?")]})
print(result["messages"][-1].text)
