"""What to give up when a template refuses a request that other templates take.

Nothing is conceded beforehand, and nothing is remembered: a refusal costs the server no reading.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise

from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.requests import ChatRequest


@dataclass(frozen=True, eq=False)
class Concession:
    refused: str
    """In words, for the report."""
    clue: str
    """A pattern for the reasons that point to it."""
    applies: Callable[[TextTask], bool]
    template: Json
    """The fields of `Template` that make it."""


def _roles(task: TextTask) -> list[str]:
    return [message["role"] for message in task.messages if message["role"] != "system"]


def _is_out_of_turn(task: TextTask) -> bool:
    roles = _roles(task)
    return roles[:1] != ["user"] or ("user", "user") in pairwise(roles)


LEVEL = Concession(
    "this thinking level, so its default was used",
    r"effort|level|think",
    lambda task: task.think not in (None, "on", "off"),
    {},
)
# Those that change the least come first.
_CONCESSIONS = (
    Concession(
        "a history that does not start with the user and go by turns",
        r"user|alternat",
        _is_out_of_turn,
        {"needs_turns": True},
    ),
    Concession(
        "a parameter without one plain type",
        r"\btype\b|index|upper|trim|undefined",
        lambda task: bool(task.toolbox),
        {"needs_plain_types": True},
    ),
    Concession(
        "a system message",
        r"system",
        lambda task: task.messages[0]["role"] == "system",
        {"shows_system": False, "shows_late_system": False},
    ),
    Concession(
        "the past calls, so they were written as text",
        r"tool.?call",
        lambda task: any("tool_calls" in m or m["role"] == "tool" for m in task.messages),
        {"shows_calls": False, "shows_results": False},
    ),
    LEVEL,
)


def next_concession(reason: str, task: TextTask, made: Collection[Concession]) -> Concession | None:
    """The one that the reason points to, or else the mildest that is left."""
    left = [each for each in _CONCESSIONS if each not in made and each.applies(task)]
    if not isinstance(task.request, ChatRequest):  # a generation has no history to rewrite
        left = [each for each in left if each is LEVEL]
    return min(left, key=lambda each: not re.search(each.clue, reason, re.I), default=None)
