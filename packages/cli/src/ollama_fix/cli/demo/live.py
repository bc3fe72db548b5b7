"""A small tool-using agent on a real server."""

from ollama_fix.cli import terminal
from ollama_fix.cli.demo.scenes import WEATHER
from ollama_fix.core import (
    ChatRequest,
    Client,
    Done,
    Json,
    TextDelta,
    ThinkingDelta,
    ThinkingEnd,
    dumps,
)

_QUESTION = "What is the weather in Oban right now?"
_WEATHER = "11 degrees Celsius and light rain"  # made up: the tool looks nothing up
_MOST_STEPS = 4


def run_agent(model: str, host: str | None) -> bool:
    """Whether the model ran the tool and then answered."""
    out = terminal.console()
    messages: list[Json] = [{"role": "user", "content": _QUESTION}]
    out.print(f"User: {_QUESTION}")
    with Client(host) as client:
        for step in range(_MOST_STEPS):
            request = ChatRequest(model, messages, tools=[WEATHER], options={"temperature": 0})
            for event in client.stream(request):
                if isinstance(event, TextDelta | ThinkingDelta):
                    style = "dim" if isinstance(event, ThinkingDelta) else None
                    out.print(terminal.printable(event.text), end="", style=style, soft_wrap=True)
                elif isinstance(event, ThinkingEnd):
                    out.print()
            assert isinstance(event, Done)
            reply = event.reply
            out.print(end="\n" if reply.content else "")
            for finding in reply.report.findings:
                out.print(f"  ollama-fix: {finding.message}", style="green")
            if not reply.tool_calls:
                if not step:
                    out.print("The model called no tool. See why with: ollama-fix doctor MODEL")
                return step > 0
            messages.append(reply.to_message())
            for call in reply.tool_calls:
                shown = f"Tool: {call.name}({dumps(call.arguments)}) -> {_WEATHER}"
                out.print(terminal.printable(shown))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": _WEATHER})
    out.print(f"The model was still calling tools after {_MOST_STEPS} steps.")
    return False
