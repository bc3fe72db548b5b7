"""Each reply case through a real Ollama, whole and streamed."""

import json
import re

import pytest

from lab import cases
from tests.support.interfaces import CORE, EVERY_DOOR, StockOfficial, StockOpenAI, StockResponses
from tests.support.stage import OLD
from tests.support.tools import user

CASES = {case["id"]: case for case in cases.load()}
# llama-server's grammar forbids the next token of the script, so the puppet writes something else.
PUSHED_OFF_SCRIPT = {"hermes-trailing-comma", "hermes-stray-closing-bracket"}
# The adapters only translate, so they get one case of each shape that a reply can have.
SAMPLES = [
    "json-array-parallel",
    "hermes-fenced-example-then-real-call",
    "qwen-xml-typed-by-schema",
    "harmony-analysis-then-call",
    "think-plain",
    "think-cut-off",
    "example-hermes-inline-code",
    "truncated-json-mid-string",
]
NATIVE = [
    name for name, c in CASES.items() if not c.get("parser") and name not in PUSHED_OFF_SCRIPT
]
# With these parsers, a reply starts inside thinking or names its channel.
THOUGHT = re.compile(r"(?:<\|channel\|>analysis<\|message\|>)?(.*?)\s*(?:</think>|<\|end\|>)", re.S)


def expected_thinking(case):
    thinks = case.get("parser") in ("harmony", "glm-4.7", "qwen3.5")
    return case["expect"].get("thinking", THOUGHT.match(case["content"])[1] if thinks else "")


def check(stage, case, interfaces, *, native=False):
    says, options, limit = cases.script(case, native=native)
    model, expect = stage.puppet(says, **options), case["expect"]
    keywords = {"tools": case["tools"]} | ({"max_tokens": limit} if limit else {})
    for interface in stage.takes(interfaces, unload=False):
        for stream in (False,) if case.get("whole_only") else (False, True):
            seen = interface.ask(stage.url, model, [user(case["user"])], stream=stream, **keywords)
            calls = [{"name": name, "arguments": arguments} for name, arguments in seen.calls]
            assert json.dumps(calls, sort_keys=True) == json.dumps(expect["calls"], sort_keys=True)
            if "content" in expect:
                assert seen.content.strip() == expect["content"].strip(), interface
            assert seen.thinking == expected_thinking(case), interface
            assert seen.finish == ("length" if limit else "tool_calls" if calls else "stop"), (
                interface
            )
            assert len(set(seen.ids)) == len(calls)
            assert not (calls and seen.content.isspace())


@pytest.mark.parametrize("name", CASES)
def test_case(stage, name):
    check(stage, CASES[name], EVERY_DOOR if name in SAMPLES else [CORE])


@OLD
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.get("parser")])
def test_an_older_parser(stage, name):
    check(stage, CASES[name], [CORE])


@pytest.mark.live
@pytest.mark.parametrize("name", SAMPLES)
def test_stock_clients_through_the_proxy(stage, name):
    """The `ollama` client strips schemas, so it sends other requests than are recorded."""
    check(stage, CASES[name], [StockOpenAI(), StockResponses(), StockOfficial()])


@pytest.mark.parametrize("name", NATIVE)
def test_native(stage, name):
    check(stage, CASES[name], [CORE], native=True)
