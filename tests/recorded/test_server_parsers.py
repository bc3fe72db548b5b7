"""What Ollama's parsers swallow, invent or alter, with raw generation and without it."""

import pytest

from lab import puppet
from ollama_fix.core import ChatRequest, Client, Kind, UnusableReplyError
from tests.forms import MARKED
from tests.support.interfaces import CORE
from tests.support.stage import OLD
from tests.support.tools import OBAN, TOOLS, bare, hermes, user

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
XML = MARKED["qwen-xml"]([OBAN])
DROP_XML = MARKED["qwen-xml"]([("drop_table", {"table": "x"})])
EXAMPLE = (
    f"Like this:\n\n```\n{hermes('drop_table', table='x')}\n```\n\nI have not run it, of course."
)
UNTAGGED = {"chat_template": puppet.template(tag="")}
ACTION = {"chat_template": puppet.template(tag="action")}
THINKER = {"chat_template": puppet.template(thinking=True)}
ACT = f"<action>{bare()}</action>"
BIG = 12345678901234567891
HARMONY = "<|channel|>commentary to=functions.tides <|constrain|>json<|message|>"
PARAGRAPH = "That looks up the tides, and I will tell you as soon as the answer is here."
GEMMA = MARKED["gemma"]
SAME = object()

CASES = {
    "second-call-malformed": (hermes() + hermes().replace("}}", ",}}"), {}, "", [OBAN, OBAN]),
    "text-after-call": (f"{hermes()}\nOn its way.", {}, "On its way.", [OBAN]),
    "trailing-partial-tag": ("It starts with <tool", {}, SAME, []),
    "substring-name": (hermes("tides_v2"), {}, SAME, []),
    "substring-name-untagged": (bare("tides_v2"), UNTAGGED, SAME, []),
    "big-integer": (
        hermes(harbour="Oban", days=BIG),
        {},
        "",
        [("tides", {"harbour": "Oban", "days": BIG})],
    ),
    "untagged-then-bracket": (f"{bare()}}}", UNTAGGED, "", [OBAN]),
    "untagged-then-paragraph": (f"{bare()}\n{PARAGRAPH}", UNTAGGED, PARAGRAPH, [OBAN]),
    "untagged-nested-in-data": (f'{{"sample": {bare()}}}', UNTAGGED, SAME, []),
    "untagged-list-as-data": ('[{"a": 1}]', UNTAGGED, SAME, []),
    "unknown-tag": (f"<action>\n{bare()}\n</action>", ACTION, "", [OBAN]),
    "unknown-tag-twice": (ACT + ACT + "\nOn its way.", ACTION, "On its way.", [OBAN, OBAN]),
    "unknown-tag-then-example": (f"{ACT}\nNot `{ACT}`.", ACTION, f"Not `{ACT}`.", [OBAN]),
    "unknown-tag-quoted": (f"Write `<action>{bare()}</action>` for it.", ACTION, SAME, []),
    "unknown-tag-mentioned": ("The <action> tag starts a call.", ACTION, SAME, []),
    "unknown-tag-substring": (f"<action>{bare('tides_v2')}</action>", ACTION, SAME, []),
    "after-thinking": (f"<think>Hm.</think>{hermes().replace('}}', ',}}')}", THINKER, "", [OBAN]),
    "example-after-thinking": (f"<think>Hm.</think>{EXAMPLE}", THINKER, EXAMPLE, []),
    "qwen-example-then-call": (
        f"No:\n```\n{DROP_XML}\n```\n{XML}",
        {"parser": "qwen3-coder"},
        f"No:\n```\n{DROP_XML}\n```",
        [OBAN],
    ),
    "qwen-unclosed": (XML.removesuffix("</tool_call>"), {"parser": "qwen3-coder"}, "", [OBAN]),
    "qwen-unknown-name": (
        XML.replace("tides", "nope"),
        {"parser": "qwen3-coder"},
        "",
        [("nope", OBAN[1])],
    ),
    "qwen-mention": ("A tag (<tool_call>) opens it.", {"parser": "qwen3-coder"}, SAME, []),
    "qwen-given-json": (hermes(), {"parser": "qwen3-coder"}, "", [OBAN]),
    "draft-in-built-in-thinking": (
        f"Maybe {hermes('drop_table', table='x')} but no.</think>Hello.",
        {"parser": "qwen3-thinking"},
        "Hello.",
        [],
    ),
    "call-after-built-in-thinking": (
        f"Hm.</think>\n{hermes()}",
        {"parser": "qwen3-thinking"},
        "",
        [OBAN],
    ),
    "harmony-bad-json": (HARMONY + '{"harbour": "Oban",}', {"parser": "harmony"}, "", [OBAN]),
    "harmony-final": (f"<|channel|>final<|message|>{bare()}", {"parser": "harmony"}, bare(), []),
    "gemma-closer-in-value": (
        GEMMA([("tides", {"harbour": "a <tool_call|> b"})]),
        {"parser": "gemma4"},
        "",
        [("tides", {"harbour": "a <tool_call|> b"})],
    ),
    "gemma-thought-prefix": (f"thought\n{GEMMA([OBAN])}", {"parser": "gemma4"}, "", [OBAN]),
    "gemma-text-after-call": (f"{GEMMA([OBAN])}Soon.", {"parser": "gemma4"}, "Soon.", [OBAN]),
    "ministral-quoted": (
        'Write `[TOOL_CALLS]drop_table[ARGS]{"table": "x"}` for it.',
        {"parser": "ministral"},
        SAME,
        [],
    ),
}


def check_case(stage, name):
    says, options, content, calls = CASES[name]
    model = stage.puppet(says, **options)
    for stream in False, True:
        seen = CORE.ask(stage.url, model, tools=TOOLS, stream=stream)
        assert (seen.content, seen.calls) == (says if content is SAME else content, calls)


@pytest.mark.parametrize("name", CASES)
def test_what_the_model_wrote_comes_through(stage, name):
    check_case(stage, name)


@OLD
@pytest.mark.parametrize("name", ["big-integer", "qwen-example-then-call", "harmony-bad-json"])
def test_it_does_from_ollamas_own_runner_too(stage, name):
    check_case(stage, name)


@both_ways
def test_a_healthy_call_costs_one_generation_and_reports_nothing(stage, stream):
    seen = CORE.ask(stage.url, stage.puppet(hermes()), tools=TOOLS, stream=stream)
    assert (seen.calls, seen.kinds, len(stage.sent)) == ([OBAN], set(), 1)


@both_ways
def test_a_bad_call_earns_one_re_ask_that_says_what_was_wrong(stage, stream):
    seen = CORE.ask(stage.url, stage.puppet(hermes("nope")), tools=TOOLS, stream=stream)
    _, written, advice = stage.sent[1]["messages"]
    assert written == {"role": "assistant", "content": hermes("nope")}
    assert "no tool named 'nope'. The tools are: tides, drop_table" in advice["content"]
    assert (len(stage.sent), seen.content) == (2, hermes("nope"))
    assert seen.kinds >= {"asked_again", "call_rejected"}


def test_a_stream_is_followed_up_without_repeating_its_text(stage):
    says = f"On it.\n{hermes('nope')}"
    seen = CORE.ask(stage.url, stage.puppet(says), tools=TOOLS, stream=True)
    assert (len(stage.sent), seen.content) == (2, says)
    assert "call_rejected" in seen.kinds


@both_ways
def test_the_servers_invalid_call_is_delivered_and_flagged(stage, stream):
    seen = CORE.ask(stage.url, stage.puppet(hermes(days="3")), tools=TOOLS, stream=stream)
    assert seen.calls == [("tides", {"days": 3})]
    assert seen.kinds == {"call_invalid", "argument_coerced", "asked_again"}


@both_ways
def test_a_call_cut_before_its_closing_tag_is_withdrawn(stage, stream):
    says = hermes().removesuffix("</tool_call>")
    limit = puppet.count_tokens(says)
    seen = CORE.ask(stage.url, stage.puppet(says), tools=TOOLS, stream=stream, max_tokens=limit)
    assert (seen.calls, seen.finish) == ([], "length")
    assert "call_cut" in seen.kinds


@both_ways
@pytest.mark.parametrize(("form", "parser"), [("qwen-xml", "qwen3-coder"), ("gemma", "gemma4")])
def test_a_stop_sequence_inside_a_value_yields_no_call(stage, form, parser, stream):
    model = stage.puppet(MARKED[form]([("tides", {"harbour": "Oban END Wick"})]), parser=parser)
    with Client(stage.url) as client:
        request = ChatRequest(model, [user()], tools=TOOLS, options={"stop": ["END"]})
        reply = list(client.stream(request))[-1].reply if stream else client.chat(request)
    assert (reply.tool_calls, Kind.CALL_CUT in reply.report.kinds) == ([], True)


@OLD
@both_ways
def test_a_parser_error_does_not_hang_the_next_turn(stage, stream):
    says = XML.replace("</function>", "</parameter></function>") + " And a lot more text follows."
    model = stage.puppet(says, parser="qwen3-coder")
    for _ in range(3):
        seen = CORE.ask(stage.url, model, tools=TOOLS, stream=stream, timeout=20)
        assert (seen.calls, seen.content) == ([OBAN], "And a lot more text follows.")


@both_ways
def test_calls_that_a_parser_takes_without_tools_come_back_as_text(stage, stream):
    seen = CORE.ask(stage.url, stage.puppet(XML, parser="qwen3-coder"), stream=stream)
    assert (seen.content, seen.calls) == (XML, [])


@both_ways
@pytest.mark.parametrize(
    ("says", "calls"),
    [(hermes(), [OBAN]), (bare(), []), (XML.replace("tool_call", "tools"), []), (EXAMPLE, [])],
    ids=["server", "bare", "leaked", "example"],
)
def test_strict(stage, says, calls, stream):
    seen = CORE.ask(stage.url, stage.puppet(says), tools=TOOLS, stream=stream, fix={"strict": True})
    assert (seen.calls, seen.content) == (calls, "" if calls else says)


@both_ways
@pytest.mark.parametrize("tools", [TOOLS, []], ids=["tools", "no-tools"])
def test_thinking_that_a_parser_discards_is_not_a_loss(stage, tools, stream):
    thought = " ".join(f"step{n}" for n in range(40))
    model = stage.puppet(f"<|channel>thought\n{thought}<channel|>Hello.", parser="gemma4")
    seen = CORE.ask(stage.url, model, tools=tools, think=False, stream=stream)
    assert (seen.content, seen.kinds) == ("Hello.", set())


@pytest.mark.ollama("0.9.6")
class TestWithoutRawGeneration:
    @pytest.mark.parametrize(
        "name", ["second-call-malformed", "big-integer", "untagged-then-paragraph"]
    )
    def test_a_loss_is_noticed_and_asked_around(self, stage, name):
        check_case(stage, name)
        assert "tools" not in stage.sent[-1]

    @both_ways
    def test_a_quoted_example_is_text(self, stage, stream):
        seen = CORE.ask(stage.url, stage.puppet(EXAMPLE), tools=TOOLS, stream=stream)
        assert (seen.content, seen.calls) == (EXAMPLE, [])

    @both_ways
    def test_a_draft_in_thinking_is_not_run(self, stage, stream):
        says = f"<think>Maybe {hermes('drop_table', table='x')} but no.</think>Hello."
        seen = CORE.ask(stage.url, stage.puppet(says), tools=TOOLS, stream=stream)
        assert (seen.content, seen.calls) == ("Hello.", [])

    def test_a_healthy_call_is_not_asked_again(self, stage):
        seen = CORE.ask(stage.url, stage.puppet(f"On it.\n{hermes()}"), tools=TOOLS)
        assert (seen.calls, seen.report["attempts"]) == ([OBAN], 1)


@pytest.mark.ollama("0.12.11")
def test_a_parser_error_is_looked_behind_on_an_old_server(stage):
    model = stage.puppet(HARMONY + '{"harbour": "Oban",}', parser="harmony")
    assert CORE.ask(stage.url, model, tools=TOOLS).calls == [OBAN]


@pytest.mark.ollama("0.12.11")
def test_a_swallowed_reply_is_never_a_quiet_success(stage):
    model = stage.puppet(XML.removesuffix("</tool_call>"), parser="qwen3-coder")
    assert CORE.ask(stage.url, model, tools=TOOLS).calls == [OBAN]
    with pytest.raises(UnusableReplyError, match="swallowed"):
        CORE.ask(stage.url, model, tools=TOOLS, fix={"tap": False})


class TestAModelsOwnTemplate:
    """llama-server parses these replies, and holds calls to a grammar."""

    @both_ways
    @pytest.mark.parametrize("says", [hermes(), bare(), XML], ids=["healthy", "bare", "xml"])
    def test_a_call_is_delivered(self, stage, says, stream):
        model = stage.puppet(
            says.removeprefix("<tool_call>" * (says is XML)), own_template=puppet.jinja()
        )
        assert CORE.ask(stage.url, model, tools=TOOLS, stream=stream).calls == [OBAN]

    @both_ways
    def test_an_example_is_not(self, stage, stream):
        model = stage.puppet(EXAMPLE, own_template=puppet.jinja())
        seen = CORE.ask(stage.url, model, tools=TOOLS, stream=stream)
        assert (seen.content, seen.calls) == (EXAMPLE, [])

    @both_ways
    def test_a_cut_call_is_not(self, stage, stream):
        model = stage.puppet(hermes(harbour="Oban", days=30), own_template=puppet.jinja())
        limit = puppet.count_tokens(hermes(harbour="Oban", days=30).partition("0")[0])
        seen = CORE.ask(stage.url, model, tools=TOOLS, stream=stream, max_tokens=limit)
        assert (seen.calls, seen.finish) == ([], "length")

    def test_past_calls_reach_a_model_whose_template_drops_them(self, stage):
        forgetful = puppet.jinja().replace("m.tool_calls or []", "[]")
        made = {
            "role": "assistant",
            "tool_calls": [{"function": {"name": "tides", "arguments": {"harbour": "Wick"}}}],
        }
        history = [user(), made, {"role": "tool", "content": "06:42"}]
        CORE.ask(stage.url, stage.puppet(own_template=forgetful), history, tools=TOOLS)
        assert stage.render().count("Wick") == 1

    @pytest.mark.parametrize(
        ("when", "think", "system", "said"),
        [
            ("not enable_thinking", True, "Be brief.", ""),
            ("not enable_thinking", False, "Be brief.", ""),
            ("not enable_thinking", True, "Be brief.", "<think>Hm.</think>"),
            ("not enable_thinking or '/no_think' in messages[0].content", True, "/no_think", ""),
            ("true", True, "Be brief.", ""),
        ],
        ids=["on", "off", "its-own", "off-by-prompt", "always"],
    )
    def test_such_a_call_follows_one_thinking_block(self, stage, when, think, system, said):
        block = f"{{% if m.role == 'assistant' and ({when}) %}}<think></think>{{% endif %}}"
        template = puppet.jinja().replace("m.tool_calls or []", "[]")
        template = template.replace("{{ m.content or", block + "{{ m.content or")
        call = {"function": {"name": "tides", "arguments": {"harbour": "Wick"}}}
        made = {"role": "assistant", "content": said, "tool_calls": [call]}
        result = {"role": "tool", "content": "06:42"}
        history = [{"role": "system", "content": system}, user(), made, result]
        with Client(stage.url) as client:
            model = stage.puppet(own_template=template)
            client.chat(ChatRequest(model, history, tools=TOOLS, think=think))
        assert stage.render().partition("Wick")[0].count("</think>") == 1

    @both_ways
    def test_a_call_whose_marker_was_erased_is_told_from_an_example(self, stage, stream):
        forgetful = puppet.jinja().replace("m.tool_calls or []", "[]")
        forgetful = forgetful.replace("<|tools|>", "Start calls with <|tool_call|>. ")
        options = {"own_template": forgetful, "control": ("<|tool_call|>",)}
        for marker, calls in ("<|tool_call|>", [OBAN]), ("", []):
            says = f"Like so. {marker}[{bare()}]"
            model = stage.puppet(says, **options)
            assert CORE.ask(stage.url, model, tools=TOOLS, stream=stream).calls == calls
