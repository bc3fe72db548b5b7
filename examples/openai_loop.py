"""A tool loop on the OpenAI SDK. Usage: python openai_loop.py MODEL"""

import json
import sys

from ollama_fix.openai_compat import FixedOpenAI


def get_weather(city: str) -> str:
    print(f"get_weather({city!r})")
    return "11 degrees and rain"


function = {
    "name": "get_weather",
    "description": "Get the current weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
}
tools = [{"type": "function", "function": function}]
messages = [{"role": "user", "content": "What is the weather in Oban?"}]

client = FixedOpenAI()
for _ in range(5):
    reply = client.chat.completions.create(
        model=sys.argv[1], messages=messages, tools=tools, temperature=0
    )
    message = reply.choices[0].message
    if not message.tool_calls:
        print(message.content)
        break
    messages.append(message)
    for call in message.tool_calls:
        result = get_weather(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
