"""Healthy replies through every parser: we deliver what Ollama does, from one generation."""

import json

import pytest

from lab import puppet
from ollama_fix.core.text import forms
from tests.support.interfaces import CORE
from tests.support.stage import OLD
from tests.support.tools import tool, user

TEXT = {"type": "string"}
TOOLS = [
    tool("write", ["path", "text"], path="string", text="string"),
    tool("grep", paths={"anyOf": [TEXT, {"type": "array", "items": TEXT}]}, limit="integer"),
]
FILE = ("write", {"path": "a.md", "text": 'Say "hi", `x` & <param name="a">1</param>\n> 三'})
REPLIES = {
    "prose": ("A 5\" nail isn't `code`.\n\n> Nor <b>this</b>, [1] or 渡轮.\n\n    x = {1: 2}", []),
    "stray-marks": ('It\'s 27 " wide.\nTitle\n~~~~~\nA stray ` and ("', [FILE]),
    "two-calls": ("Steps:\n- One\n    - two", [("grep", {"paths": ["a", "b"], "limit": 3}), FILE]),
}
THINKS = "Let me see.</think>"
# deepseek3 and lfm2 see a marker only if it is one token, which a puppet's are not.
PARSERS = {
    "generic": (forms.JsonForm(), ""),
    "qwen3": (forms.JsonForm(), ""),
    "qwen3-thinking": (forms.JsonForm(), THINKS),
    "qwen3-vl-instruct": (forms.JsonForm(), ""),
    "qwen3-coder": (forms.qwen_xml, ""),
    "qwen3.5": (forms.qwen_xml, THINKS),
    "nemotron-3-nano": (forms.qwen_xml, THINKS),
    "glm-4.7": (forms.glm, THINKS),
    "laguna": (forms.glm, "</think>"),
    "ministral": (forms.mistral, ""),
    "gemma4": (forms.gemma, "<|channel>thought\nLet me see.<channel|>"),
    "functiongemma": (forms.function_gemma, ""),
    "olmo3": (forms.olmo, ""),
    "harmony": (
        lambda *call: "<|end|><|start|>assistant" + forms.harmony(*call),
        "<|channel|>analysis<|message|>Let me see.<|end|>"
        "<|start|>assistant<|channel|>final<|message|>",
    ),
    "cohere": (forms.cohere, "Let me see.<|END_THINKING|>"),
    "glimmer": (
        lambda *call: "<|eom|><|start|>assistant" + forms.glimmer(*call),
        " to=self<|message|>Let me see.<|eom|><|start|>assistant to=user<|message|>",
    ),
    "native": (forms.JsonForm(), ""),
}
ONLY_NEW = ("cohere", "glimmer", "native")
RUNS = [
    *((name, parser) for name in REPLIES for parser in PARSERS),
    *(
        pytest.param("two-calls", parser, marks=OLD, id=f"two-calls-{parser}-0.24")
        for parser in PARSERS
        if parser not in ONLY_NEW
    ),
]
ONE_LINE_VALUES = ("functiongemma",)
ONE_CALL_A_TURN = ("harmony", "cohere", "olmo3")


@pytest.mark.parametrize(("name", "parser"), RUNS)
def test_a_healthy_reply_is_left_as_it_is(stage, name, parser):
    (write, opening), (prose, calls) = PARSERS[parser], REPLIES[name]
    if parser in ONE_LINE_VALUES:
        calls = [
            (called, given | {"text": "hi"} if "text" in given else given)
            for called, given in calls
        ]
    calls = calls[:1] if parser in ONE_CALL_A_TURN else calls
    options = {"generic": {}, "native": {"own_template": puppet.jinja()}}.get(
        parser, {"parser": parser}
    )
    if parser == "cohere":
        prose = f"<|START_TEXT|>{prose}<|END_TEXT|>"
    model = stage.puppet(opening + prose + "".join(write(*call) for call in calls), **options)
    answer = stage.post("/api/chat", model=model, messages=[user()], tools=TOOLS, stream=False)
    stock = answer.json()["message"]
    functions = [call["function"] for call in stock.get("tool_calls", ())]
    assert [function["name"] for function in functions] == [called for called, _ in calls]
    for stream in False, True:
        stage.requests.clear()
        seen = CORE.ask(stage.url, model, tools=TOOLS, stream=stream)
        ours, theirs = seen.calls, [(f["name"], f["arguments"]) for f in functions]
        assert json.dumps(ours, sort_keys=True) == json.dumps(theirs, sort_keys=True)
        assert seen.content.strip() == stock["content"].strip()
        assert seen.thinking == stock.get("thinking", "").strip()
        # llama-server ends a reply at a call, so only a second look shows that no quote closes.
        looks = (name, parser) == ("stray-marks", "native")
        assert (seen.kinds, len(stage.sent)) == (({"asked_again"}, 2) if looks else (set(), 1))
