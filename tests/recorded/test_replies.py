"""Each of the 98 reply cases through a real Ollama and every interface, whole and streamed."""

import json
from pathlib import Path

import pytest

from lab import puppet
from tests.support.interfaces import INTERFACES
from tests.support.tools import user

LINES = (Path(__file__).parents[1] / "data" / "replies.jsonl").read_bytes().splitlines()
RUNS = [
    pytest.param(case, stream, id=f"{case['id']}-{'stream' if stream else 'whole'}")
    for case in map(json.loads, LINES)
    for stream in ((False,) if case.get("whole_only") else (False, True))
]


@pytest.mark.parametrize(("case", "stream"), RUNS)
def test_case(stage, case, stream):
    thought = f"<think>{case['thinking']}</think>" if case.get("thinking") else ""
    template = puppet.template(tag=case.get("tag", "tool_call"), thinking=bool(thought))
    says, expect = thought + case["content"], case["expect"]
    model = stage.puppet(says, chat_template=template, parser=case.get("parser"))
    limit = {"max_tokens": puppet.count_tokens(says)} if case.get("cut_off") else {}
    for interface in stage.takes(INTERFACES, unload=False):
        seen = interface.ask(
            stage.url, model, [user(case["user"])], tools=case["tools"], stream=stream, **limit
        )
        calls = [{"name": name, "arguments": arguments} for name, arguments in seen.calls]
        assert json.dumps(calls, sort_keys=True) == json.dumps(expect["calls"], sort_keys=True)
        assert seen.content.strip() == expect.get("content", seen.content).strip(), interface
        assert seen.thinking == expect.get("thinking", seen.thinking), interface
        assert seen.finish == ("length" if limit else "tool_calls" if calls else "stop")
        assert len(set(seen.ids)) == len(calls)
        assert not (calls and seen.content.isspace())
