"""A message in the one form that the core works with, which is Ollama's own."""

from typing import NotRequired, TypedDict

from ollama_fix.core.types.jsonio import Json


class Function(TypedDict):
    name: str
    arguments: Json


class PastCall(TypedDict):
    id: NotRequired[str]
    function: Function


class Message(TypedDict):
    """An optional key is never empty. Keys that only Ollama knows may stand beside these."""

    role: str
    content: str
    thinking: NotRequired[str]
    images: NotRequired[list[str]]
    tool_calls: NotRequired[list[PastCall]]
    tool_name: NotRequired[str]
    tool_call_id: NotRequired[str]


def said_and_told(said: str, told: str) -> tuple[Message, ...]:
    """What the model wrote, if anything, and our answer to that."""
    answer: Message = {"role": "user", "content": told}
    return ({"role": "assistant", "content": said}, answer) if said else (answer,)
