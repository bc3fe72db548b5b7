"""What Codex and Claude Code send beyond plain chat, in made-up requests of their shape."""

import json

import pytest

from ollama_fix.core import UnusableReplyError
from tests.support.routes import asker
from tests.support.scripted import refuses, says
from tests.support.tools import TIDES, bare, user

FLAT_TIDES = {"type": "function", **TIDES["function"]}
CALL = {"type": "function_call", "call_id": "c", "name": "tides", "arguments": "{}"}
RESULT = {"type": "function_call_output", "call_id": "c", "output": "HIGH"}
TRIGGER = {"type": "compaction_trigger"}


@pytest.fixture
def ask(scripted):
    scripted.use_parser("qwen3.5", "0.40.4")
    with asker(scripted) as ask:
        yield ask


def contents(sent):
    return [(message["role"], message["content"]) for message in sent["messages"]]


def names(sent):
    return [tool["function"]["name"] for tool in sent["tools"]]


class TestCompaction:
    @pytest.mark.parametrize("said", ["GIST", bare("create_summary", summary="GIST")])
    def test_the_item_holds_the_summary_and_the_open_result(self, scripted, ask, said):
        scripted.chats = [says(said)]
        stream = ask("/v1/responses", input=[user(), CALL, RESULT, TRIGGER], stream=True)
        [item] = [e["item"] for e in stream if e["type"] == "response.output_item.done"]
        assert (item["type"], stream[-1]["response"]["output"]) == ("compaction", [item])
        ask("/v1/responses", input=[user("Go on."), item])
        assert [pair for pair in contents(scripted.sent[-1]) if pair[1]] == [
            ("user", "Go on."),
            ("tool", "GIST"),
            ("tool", "HIGH"),
        ]

    def test_its_own_route_drops_what_was_dealt_with(self, scripted, ask):
        scripted.chats = [says("GIST")]
        task = {"type": "function_call_output", "name": "spawn", "output": "TASK"}
        history = [task, CALL, RESULT, {"role": "assistant", "content": "Noon."}]
        answer = ask("/v1/responses/compact", input=history)
        saved = json.loads(answer["output"][0]["encrypted_content"])
        assert (answer["object"], saved["summary"]) == ("response.compaction", "GIST")
        assert [message["content"] for message in saved["retained"]] == ["TASK"]

    def test_a_chat_that_has_overflowed_can_still_be_compacted(self, scripted, ask):
        scripted.show["model_info"]["x.context_length"] = 4096
        scripted.chats = [refuses(400, "the input length exceeds the context length"), says("GIST")]
        step = [CALL, RESULT | {"output": "tide " * 900}]
        answer = ask("/v1/responses/compact", input=[user(), *step * 5])
        summary = json.loads(answer["output"][0]["encrypted_content"])["summary"]
        assert ("did not fit" in summary, summary.endswith("GIST")) == (True, True)

    def test_no_summary_is_an_error_and_not_an_empty_history(self, scripted, ask):
        scripted.chats = [says()]
        with pytest.raises(UnusableReplyError):
            ask("/v1/responses/compact", input=[user()])


def test_a_message_between_agents_names_both(scripted, ask):
    parts = [{"type": "encrypted_content", "encrypted_content": "Look."}]
    item = {"type": "agent_message", "author": "a", "recipient": "b", "content": parts}
    ask("/v1/responses", input=[item])
    assert contents(scripted.sent[0]) == [("user", 'Agent message from "a" to "b":\nLook.')]


def test_codex_searches_for_a_tool_and_calls_it(scripted, ask):
    member = FLAT_TIDES | {"name": "_tides", "defer_loading": True}
    sea = {"type": "namespace", "name": "sea", "tools": [member]}
    tools = [{"type": "tool_search", "execution": "client", "parameters": {}}, sea]
    scripted.chats = [says(bare("tool_search", query="tides")), says(bare("sea_tides"))]
    [search] = ask("/v1/responses", input="?", tools=tools, stream=True)[-1]["response"]["output"]
    assert (search["type"], search["arguments"]) == ("tool_search_call", {"query": "tides"})
    assert names(scripted.sent[0]) == ["tool_search"]
    found = {"type": "tool_search_output", "call_id": search["call_id"], "tools": [sea]}
    [call] = ask("/v1/responses", input=[user(), search, found], tools=tools)["output"]
    assert (call["namespace"], call["name"]) == ("sea", "_tides")
    assert "harbour" in scripted.sent[-1]["messages"][-1]["content"]


class TestDeferredTools:
    TOOLS = (
        {"name": "tides", "input_schema": TIDES["function"]["parameters"], "defer_loading": True},
        {"name": "ToolSearch", "input_schema": {}},
    )

    def test_one_is_left_out_until_it_is_found_and_then_shown_in_place(self, scripted, ask):
        scripted.chats = [says("Hm."), says(bare())]
        ask("/v1/messages", messages=[user()], tools=self.TOOLS)
        use = {"type": "tool_use", "id": "c", "name": "ToolSearch", "input": {}}
        reference = {"type": "tool_reference", "tool_name": "tides"}
        result = {"type": "tool_result", "tool_use_id": "c", "content": [reference]}
        history = [user(), {"role": "assistant", "content": [use]}, user([result])]
        answer = ask("/v1/messages", messages=history, tools=self.TOOLS)
        first, second = scripted.sent
        assert names(first) == names(second) == ["ToolSearch"]
        assert "harbour" in second["messages"][-1]["content"]
        assert answer["content"][0]["name"] == "tides"

    def test_all_are_offered_where_only_anthropic_could_search(self, scripted, ask):
        hosted = {"type": "tool_search_tool_regex_20251119", "name": "tool_search_tool_regex"}
        ask("/v1/messages", messages=[user()], tools=[*self.TOOLS, hosted])
        assert names(scripted.sent[0]) == ["tides", "ToolSearch"]
