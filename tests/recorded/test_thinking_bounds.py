"""Thinking that is closed, on each kind of model.

A puppet's next token depends only on the last one. Here the end of the closer starts its answer.
"""

import json

import pytest

from lab import puppet
from ollama_fix.core import Client, GenerateRequest, ThinkingEnd, ThinkingStart
from ollama_fix.core.policy.thinking import WRAP_UP
from tests.support.interfaces import CORE
from tests.support.stage import OLD
from tests.support.tools import OBAN, TOOLS, hermes, user

THOUGHTS = " ".join(f"step{n}" for n in range(60))
ANSWER = "It is noon."
THINKER = puppet.template(thinking=True).replace("<|assistant|>\n", "<|assistant|>")
JINJA = puppet.jinja(thinking=True).replace('"<|assistant|>\\n"', '"<|assistant|>"')
THINK = f"<think>{THOUGHTS}</think>Late."
HARMONY = f"<|channel|>analysis<|message|>{THOUGHTS}<|end|><|start|>assistant"

# What it writes, the last token of its closer, and how it is made.
MODELS = {
    "go-template": (THINK, "\n", {"chat_template": THINKER}),
    "jinja": (THINK, "\n", {"own_template": JINJA}),
    "inline": (THINK, ">", {}),
    "qwen3.5": (THINK[7:], "\n", {"parser": "qwen3.5", "chat_template": THINKER + "<think>"}),
    "gpt-oss": (HARMONY, ">", {"parser": "harmony", "control": ("<|channel|>", "<|end|>")}),
    "gemma4": (f"<|channel>thought\n{THOUGHTS}<channel|>Late.", ">", {"parser": "gemma4"}),
}


@pytest.fixture
def thinker(stage):
    def make(name="go-template", answer=ANSWER, says=None, **more):
        own, cue, options = MODELS[name]
        return stage.puppet(says or own, after_tool=answer, cue=cue, **options | more)

    return make


def stock(stage, model, **body):
    return stage.post("/api/chat", model=model, messages=[user()], stream=False, **body).json()


@pytest.mark.parametrize("name", MODELS)
def test_a_budget_closes_the_thinking(stage, thinker, name):
    model = thinker(name)
    for stream in False, True:
        seen = CORE.ask(stage.url, model, thinking_budget=20, stream=stream)
        assert (seen.content, seen.finish) == (ANSWER, "stop")
        assert THOUGHTS.startswith(seen.thinking)
        assert 5 < seen.thinking.count("step") < 22
        assert "thinking_closed" in seen.kinds


@pytest.mark.parametrize("name", ["go-template", "jinja", "gpt-oss"])
def test_thinking_that_uses_up_the_limit_ends_in_an_answer(stage, thinker, name):
    model = thinker(name)
    assert stock(stage, model, options={"num_predict": 40})["message"]["content"] == ""
    assert CORE.ask(stage.url, model, max_tokens=40).content == ANSWER


@OLD
def test_an_older_server_does_the_same(stage, thinker):
    seen = CORE.ask(stage.url, thinker(), thinking_budget=20, stream=True)
    assert (seen.content, seen.report["attempts"]) == (ANSWER, 2)


@pytest.mark.parametrize("name", ["inline", "jinja"])
def test_it_may_end_in_a_call(stage, thinker, name):
    seen = CORE.ask(stage.url, thinker(name, hermes()), tools=TOOLS, thinking_budget=20)
    assert (seen.calls, seen.content) == ([OBAN], "")


def test_format_binds_the_answer(stage, thinker):
    model = thinker(answer='{"hour": 12}')
    seen = CORE.ask(stage.url, model, format="json", thinking_budget=20, stream=True)
    assert json.loads(seen.content) == {"hour": 12}
    assert [body["format"] for body in stage.sent if body.get("raw")] == ["json"]


def test_within_its_budget_it_is_stocks_reply_from_one_request(stage, thinker):
    model = thinker()
    theirs = stock(stage, model)["message"]
    stage.requests.clear()
    seen = CORE.ask(stage.url, model, think="low")
    assert (seen.thinking, seen.content, seen.kinds) == (theirs["thinking"], "Late.", set())
    assert len(stage.sent) == 1


def test_the_events_are_in_order_and_the_counts_are_true(stage, thinker):
    model, client = thinker(), Client(stage.url)
    theirs = stage.post("/api/generate", model=model, prompt="When?", stream=False).json()
    *events, done = client.stream(GenerateRequest(model, "When?", thinking_budget=20))
    kinds = [type(event).__name__ for event in events]
    assert list(dict.fromkeys(kinds)) == [
        "ThinkingStart",
        "ThinkingDelta",
        "ThinkingEnd",
        "TextDelta",
    ]
    assert (events.count(ThinkingStart()), events.count(ThinkingEnd())) == (1, 1)
    assert done.reply.input_tokens == theirs["prompt_eval_count"]
    assert 20 < done.reply.output_tokens - puppet.count_tokens(ANSWER) < 25
    # Each token of this model's prompt is a byte.
    written = bytes(done.reply.stats["context"]).decode()
    assert written.endswith(f"{done.reply.thinking}{WRAP_UP}\n</think>\n\n{ANSWER}")


@pytest.mark.parametrize(
    ("says", "loop"),
    [
        ("<think>Wait, I should check that again. ", 14),
        ("<think>Hm, so, so", 1),
        ("<think>a b c ", 3),
    ],
    ids=["sentence", "token", "letters"],
)
@pytest.mark.live  # a recording of it would be large
@pytest.mark.parametrize("answers", [True, False], ids=["answers", "loops-again"])
def test_a_loop_ends_within_2000_tokens(stage, thinker, says, loop, answers):
    if answers:
        model = thinker(says=says, loop=loop)
    else:
        model = stage.puppet(says, chat_template=THINKER, loop=loop)
    reply = Client(stage.url).generate(GenerateRequest(model, "When?"))
    assert (reply.content, reply.finish_reason) == ((ANSWER, "stop") if answers else ("", "length"))
    assert reply.output_tokens + reply.report.discarded_output_tokens < 2000
    [closed] = [f for f in reply.report.findings if f.kind == "thinking_closed"]
    assert closed.details["cause"] == "loop"


def test_thinking_that_fills_the_largest_window_ends_in_an_answer(stage, thinker):
    says = "<think>" + " ".join(f"s{n}" for n in range(1500))
    model = thinker(says=says, context_length=1024)
    seen = CORE.ask(stage.url, model, stream=True)
    assert (seen.content, "thinking_closed" in seen.kinds) == (ANSWER, True)
