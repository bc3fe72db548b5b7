"""Replies in several parts, and what they cost a real server."""

import json

import pytest

from ollama_fix.core import Client, GenerateRequest
from tests.support.interfaces import CORE
from tests.support.stage import on_both
from tests.support.tools import user

NUMBERS = json.dumps({"all": [f"n{n}" for n in range(400)]})


@on_both
@pytest.mark.parametrize("length", [1500, 3700], ids=["fits", "outgrows"])
def test_streamed_structured_output_keeps_its_grammar(stage, version, length):
    asked = [user("1 " * (length // 2))]
    seen = CORE.ask(stage.url, stage.puppet(NUMBERS), asked, format="json", stream=True)
    assert (seen.content, seen.finish, len(stage.sent)) == (NUMBERS, "stop", 1)
    assert ("window_full" in seen.kinds) == (length > 3000 and seen.report["window"] == 4096)


def test_a_generation_that_goes_on_keeps_its_context(stage):
    says = " ".join(f"w{n}" for n in range(500))
    reply = Client(stage.url).generate(GenerateRequest(stage.puppet(says), "x" * 3800))
    assert (reply.content, reply.report.attempts > 1) == (says, True)
    assert bytes(reply.stats["context"]).decode().endswith(f"x\n<|assistant|>\n{says}")
