"""Where a template or the grammar fails an ordinary request. The templates here are made up."""

import pytest

from lab import puppet
from ollama_fix.core import ChatRequest, Client, InvalidRequestError
from tests.parsing.test_grammar import REWRITTEN, holding
from tests.support.interfaces import CORE
from tests.support.tools import OBAN, TIDES, bare, hermes, tool, user

SYSTEM = {"role": "system", "content": "Be brief."}
CALL = {"function": {"name": "tides", "arguments": {"harbour": "Wick"}}}
STEP = [user(), {"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "content": "06:42"}]
# The shape of Llama 3.1's and, with the system message beside the tools, of Mistral's.
TOOLS_LAST = """{{ .System }}{{ range $i, $_ := .Messages }}
{{- $last := eq (len (slice $.Messages $i)) 1 }}{{ if ne .Role "system" }}<|{{ .Role }}|>
{{ if eq .Role "user" }}{{ if and $.Tools $last }}{{ json $.Tools }}{{ end }}{{ end }}
{{- .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}
{"name": "{{ .Function.Name }}", "parameters": {{ json .Function.Arguments }}}{{ end }}{{ end }}
{{ end }}{{ if eq .Role "tool" }}{{ end }}{{ end }}<|assistant|>
"""
BOTH_LAST = TOOLS_LAST.removeprefix("{{ .System }}").replace(
    "{{ if and $.Tools", "{{ if and $.System $last }}{{ $.System }}{{ end }}{{ if and $.Tools"
)


def refusing(condition, reason):
    check = f"{{% if {condition} %}}{{{{ raise_exception('{reason}') }}}}{{% endif %}}"
    return check + puppet.jinja(thinking=True)


class TestToolsOnlyInTheLastQuestion:
    @pytest.mark.parametrize(
        ("template", "strict"),
        [(TOOLS_LAST, False), (TOOLS_LAST, True), (BOTH_LAST, False)],
        ids=["llama", "strict", "mistral"],
    )
    def test_a_second_step_is_possible(self, stage, template, strict):
        model = stage.puppet(bare(), chat_template=template)
        seen = CORE.ask(stage.url, model, [SYSTEM, *STEP], tools=[TIDES], fix={"strict": strict})
        prompt = stage.render()
        assert seen.calls == [OBAN]
        assert [prompt.count(part) for part in ("The tides tool.", "Be brief.")] == [1, 1]
        assert '"parameters": {"harbour":"Wick"}' in prompt

    def test_a_first_question_keeps_stocks_prompt(self, stage):
        model = stage.puppet(bare(), chat_template=TOOLS_LAST)
        CORE.ask(stage.url, model, [SYSTEM, user()], tools=[TIDES])
        ours = stage.render()
        assert ours == stage.render(
            {"model": model, "messages": [SYSTEM, user()], "tools": [TIDES]}
        )


class TestATemplateThatRefuses:
    NO_USER = "messages | selectattr('role', 'equalto', 'user') | list | length == 0"
    LEVEL = "reasoning_effort is defined and reasoning_effort != 'low'"

    @pytest.mark.parametrize("way", ["jinja", "renderer"])
    def test_a_history_without_a_user(self, stage, way):
        options = {
            "jinja": {"own_template": refusing(self.NO_USER, "No user query found in messages.")},
            "renderer": {"modelfile": {"renderer": "qwen3.8"}},
        }
        seen = CORE.ask(stage.url, stage.puppet(**options[way]), [SYSTEM])
        assert (seen.finish, "asked_again" in seen.kinds) == ("stop", True)
        assert stage.sent[-1]["messages"] == [SYSTEM, user("")]

    def test_a_level_and_only_that_one(self, stage):
        template = refusing(self.LEVEL, "Unexpected reasoning effort.")
        model = stage.puppet("<think>Hm.</think>Hi.", own_template=template)
        with Client(stage.url) as client:
            for level, sent in ("high", True), ("low", "low"):
                assert client.chat(ChatRequest(model, [user()], think=level)).content == "Hi."
                assert stage.sent[-1]["think"] == sent

    def test_a_parameter_without_a_plain_type(self, stage):
        each = "{{ range .Function.Parameters.Properties }}{{ index .Type 0 }}{{ end }}{{ json . }}"
        model = stage.puppet(
            hermes(), chat_template=puppet.template().replace("{{ json . }}", each)
        )
        days = {"anyOf": [{"type": "integer", "minimum": 7351}, {"type": "null"}]}
        seen = CORE.ask(stage.url, model, tools=[tool("tides", harbour={}, days=days)])
        assert (seen.calls, "7351" in stage.render()) == ([OBAN], True)

    def test_several_calls_in_a_turn(self, stage):
        check = "{% for m in messages if m.tool_calls and m.tool_calls | length > 1 %}"
        check += "{{ raise_exception('Only single tool-calls!') }}{% endfor %}"
        history = [user(), {"role": "assistant", "tool_calls": [CALL] * 2}, *STEP[2:] * 2]
        CORE.ask(
            stage.url, stage.puppet(own_template=check + puppet.jinja()), history, tools=[TIDES]
        )
        assert stage.render().count("Wick") == 2

    def test_any_other_reason_is_given_whole(self, stage):
        reason = "The question must not be about the tides of any harbour on the west coast"
        model = stage.puppet(own_template=refusing("'Oban' in messages[-1].content", reason))
        with pytest.raises(InvalidRequestError, match=reason):
            CORE.ask(stage.url, model)


def test_the_grammar_takes_every_mended_schema(stage):
    """The puppet greets unless a grammar makes it open an object."""
    parts = [{"type": "string", "pattern": pattern} for pattern in REWRITTEN]
    parts += [{"type": "string", "maxLength": size} for size in (1999, 2000)]
    parts += [{"type": "array", "items": True, "maxItems": size} for size in (1990, 1999)]
    parts += [{"type": "array", "items": {"$ref": "#"}}, {"type": "int", "maximum": 2**64}]
    schema = holding({"type": "object", "properties": {f"p{n}": p for n, p in enumerate(parts)}})
    options = {"format": schema, "options": {"num_predict": 1}, "raise_on_cut": False}
    with Client(stage.url) as client:
        reply = client.chat(ChatRequest(stage.puppet(), [user()], **options))
    assert reply.content.startswith("{")


def test_qwen3_coder_prints_a_schema_in_one_way(stage):
    place = {"type": "object", "properties": {"x": {"type": "string"}}, "required": ["x"]}
    tools = [tool(f"tool_{n}", place=place) for n in range(12)]
    model = stage.puppet(modelfile={"renderer": "qwen3-coder", "parser": "qwen3-coder"})
    with Client(stage.url) as client:
        prompts = {client.render(ChatRequest(model, [user()], tools=tools)) for _ in range(4)}
    assert len(prompts) == 1
    assert prompts.pop().count('required: ["x"]') == len(tools)


def test_a_clock_costs_the_server_only_the_new_tokens(stage):
    model, history, rules = (
        stage.puppet(),
        [],
        "Answer briefly, and say when you are unsure.\n" * 60,
    )
    with Client(stage.url) as client:
        for minute in range(3):
            system = {"role": "system", "content": f"It is 14:0{minute}.\n{rules}"}
            history.append(user(f"Question {minute}?"))
            reply = client.chat(ChatRequest(model, [system, *history]))
            history.append({"role": "assistant", "content": reply.content})
    assert reply.input_tokens - reply.cached_tokens < 100
    assert stage.render().endswith(
        "<|system|>\nIt is 14:02.\n<|user|>\nQuestion 2?\n<|assistant|>\n"
    )
