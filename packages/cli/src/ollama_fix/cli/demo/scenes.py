"""The situations that the demo plays. `says` scripted the model that was recorded."""

from dataclasses import dataclass, field

from ollama_fix.core import Json


@dataclass(frozen=True)
class Scene:
    model: str
    title: str
    messages: list[Json]
    says: str
    tools: list[Json] = field(default_factory=list)
    fix: Json = field(default_factory=dict)
    """The drop-in's settings."""
    says_when_stopped: str = ""
    """What the model says once its thinking is closed."""


def function(name: str, description: str, parameter: str) -> Json:
    """A tool with one required string."""
    schema = {"properties": {parameter: {"type": "string"}}, "required": [parameter]}
    definition = {"name": name, "description": description}
    return {
        "type": "function",
        "function": definition | {"parameters": {"type": "object"} | schema},
    }


def _user(text: str) -> Json:
    return {"role": "user", "content": text}


WEATHER = function("get_weather", "Get the current weather in a city.", "city")
_LOG = [
    message
    for day in range(1, 31)
    for message in (
        _user(f"Day {day}. " + "The ferry left before high tide and came back after dark. " * 5),
        {"role": "assistant", "content": "Noted."},
    )
]

SCENES = (
    Scene("demo-long-chat", "A chat of 61 messages", [*_LOG, _user("And day 1?")], "As on day 2."),
    Scene(
        "demo-leak",
        "A call printed as text",
        [_user("What is the weather in Oban?")],
        '```json\n{"name": "get_weather", "arguments": {"city": "Oban"}}\n```',
        [WEATHER],
    ),
    Scene(
        "demo-example",
        "A quoted example",
        [_user("Run nothing. What would a call to drop_table look like?")],
        'Like `<tool_call>{"name": "drop_table", "arguments": {"table": "invoices"}}</tool_call>`,'
        " but I have not run it.",
        [function("drop_table", "Delete a table for good.", "table")],
    ),
    Scene(
        "demo-thinking",
        "Thinking in the answer",
        [_user("How many eggs are in seven dozen?")],
        "<think>Seven times twelve is 84.</think>There are 84 eggs.",
    ),
    Scene(
        "demo-budget",
        "A budget of 24 tokens for thinking",
        [_user("How many hours are in a week?")],
        "<think>Seven days of 24 hours make 168. Wait, let me check: 7 times 20 is 140, plus 28. "
        "Hmm, but what of a week in which the clocks change? That has 167, or 169. Or did they "
        "mean a working week, which would be 40? Perhaps I should start again.</think>168 hours.",
        fix={"thinking_budget": 24},
        says_when_stopped="A week has 168.",
    ),
)
