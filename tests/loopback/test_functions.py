"""A Python function given to `FixedClient` as a tool. All replies are scripted."""

import enum
from typing import Annotated, Literal

import ollama
import pytest
from pydantic import BaseModel, Field

from ollama_fix.ollama import FixedClient
from tests.support.scripted import calls_line, line, reply
from tests.support.tools import user


class Box(BaseModel):
    kg: float


class Speed(enum.Enum):
    SLOW = 1
    FAST = 2


def ship(
    to: str,
    box: Box | None = None,
    more: list[Box] = (),
    speed: Speed = Speed.SLOW,
    unit: Literal["kg", "lb"] = "kg",
    door: int | str = 1,
    note: "str | None" = None,  # noqa: UP037 (as users write it)
    count: Annotated[int, Field(description="How many.")] = 1,
    *marks,
    **rest,
) -> "OnlyForTypeCheckers":  # noqa: F821, UP037
    """Ship a parcel.

    Args:
        to: The harbour.
        unit: Of the weights.
    """


def plain(to: str, count: int, kg: float, fast: bool, note):
    """Ship a parcel.

    Args:
        to: The harbour.
    """


def offered(scripted, function, client=FixedClient):
    scripted.use_parser("qwen3")
    client(scripted.url).chat("m", [user()], tools=[function])
    return scripted.sent[-1]["tools"][0]["function"]


@pytest.mark.parametrize(
    "given",
    [{}, {"box": {"kg": 2.5}}, {"more": [{"kg": 1}]}, {"speed": 2}, {"door": 7}, {"note": None}],
    ids=str,
)
def test_a_call_that_the_function_takes_is_delivered_as_it_is(scripted, given):
    scripted.use_parser("qwen3")
    arguments = {"to": "Oban"} | given
    scripted.chats = [reply(calls_line(("ship", arguments)), line(done=True))]
    answer = FixedClient(scripted.url).chat("m", [user()], tools=[ship])
    assert [call.function.arguments for call in answer.message.tool_calls] == [arguments]
    assert (len(scripted.sent), answer.ollama_fix["findings"]) == (1, [])


def test_the_model_is_told_the_true_types(scripted):
    parameters = offered(scripted, ship)["parameters"]
    shown = parameters["properties"]
    assert parameters["required"] == ["to"]
    assert shown["unit"] == {
        "type": "string",
        "enum": ["kg", "lb"],
        "description": "Of the weights.",
    }
    assert shown["more"]["items"]["properties"] == {"kg": {"type": "number"}}
    assert (shown["speed"]["enum"], shown["count"]["description"]) == ([1, 2], "How many.")


def test_a_plain_function_is_described_as_the_package_does(scripted):
    scripted.chats = [reply(line("Hello.", done=True))]
    theirs, ours = offered(scripted, plain, ollama.Client), offered(scripted, plain)
    for shown in theirs["parameters"]["properties"].values():
        if not shown["description"]:  # Ollama omits an empty one
            del shown["description"]
    assert ours == theirs
