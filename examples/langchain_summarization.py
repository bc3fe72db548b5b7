"""Summarize a long chat before it overflows. Usage: python langchain_summarization.py MODEL"""

import sys

from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware

from ollama_fix.langchain import FixedChatOllama

llm = FixedChatOllama(model=sys.argv[1], temperature=0, fix={"max_ctx": 8192})
# The fraction is of llm.profile["max_input_tokens"], which is the largest window allowed.
summarizer = SummarizationMiddleware(llm, trigger=("fraction", 0.7), keep=("messages", 2))
agent = create_agent(llm, middleware=[summarizer])

messages = []
for day in range(1, 13):
    entry = f"Note this down. Day {day}: " + "the ferry left before high tide. " * 30
    before = [*messages, ("user", entry)]
    messages = agent.invoke({"messages": before})["messages"]
    action = "summarized" if len(messages) <= len(before) else "kept"
    print(f"day {day}: {action}, {messages[-1].usage_metadata['input_tokens']} tokens")
