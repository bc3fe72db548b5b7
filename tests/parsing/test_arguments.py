"""Coercion is lossless and led by the schema, and no schema can hang us."""

import json
import socket

import pytest

from ollama_fix.core import Kind, LimitError, parse_reply
from ollama_fix.core.tools import display
from ollama_fix.core.tools.toolbox import Toolbox
from ollama_fix.core.types import limits
from tests.support.scanning import scan
from tests.support.tools import hermes, tool

REJECTED, ABSENT = object(), object()
BOX = {"type": "object", "properties": {"kg": {"type": "number"}}, "required": ["kg"]}
OPTIONAL = {"anyOf": [{"type": "string"}, {"type": "null"}]}


def offer(schema, **definitions):
    result = tool("f", x=schema)
    result["function"]["parameters"]["$defs"] = {"Box": BOX, **definitions}
    return [result]


def value_from(text, schema):
    calls = parse_reply(text, offer(schema)).tool_calls
    return calls[0].arguments.get("x", ABSENT) if calls else REJECTED


@pytest.mark.parametrize(
    ("schema", "given", "expected"),
    [
        ("integer", "3", 3),
        ("integer", 3.0, 3),
        ("integer", str(10**30), 10**30),
        ("integer", "3.5", REJECTED),
        ("integer", "007", REJECTED),
        ("integer", True, REJECTED),
        ("integer", None, ABSENT),
        ("number", "1e400", REJECTED),
        ({"type": "integer, boolean"}, "3", 3),
        ("boolean", "False", False),
        ("boolean", "yes", REJECTED),
        ("string", "[1]", "[1]"),
        ("string", 1067, "1067"),
        ("string", 1.1, REJECTED),
        ("array", "one", ["one"]),
        ("array", "[1, 2", REJECTED),
        ("array", "", REJECTED),
        ({"type": "array", "items": {"type": "integer"}}, "3", [3]),
        ({"type": ["string", "array"]}, "one", "one"),
        ({"type": "number"}, 3.0, 3.0),
        ("Int", "3", 3),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "integer", "maximum": 2}, 3, REJECTED),
        ({"type": ["integer", "null"]}, None, None),
        ({"type": "integer", "nullable": True}, None, None),
        ({"anyOf": [{"type": "integer"}, {"type": "string"}]}, "3", "3"),
        ({"$ref": "#/$defs/Box"}, '{"kg": "3.5"}', {"kg": 3.5}),
        ({"allOf": [{"$ref": "#/$defs/Box"}]}, {}, REJECTED),
        ({"oneOf": [{"$ref": "#/$defs/Box"}, {"type": "null"}]}, {"kg": "2"}, {"kg": 2}),
        ({"type": "array", "items": {"$ref": "#/$defs/Box"}}, [{"kg": "2"}], [{"kg": 2}]),
        ({"type": "array", "items": [{"type": "integer"}]}, ["1", "2"], [1, "2"]),
        ({"additionalProperties": {"type": "integer"}}, {"a": "1"}, {"a": 1}),
        ({"patternProperties": {"^a": {}}, "additionalProperties": False}, {"b": 1}, REJECTED),
        ({"type": "string", "pattern": r"^\p{Lu}"}, "oban", REJECTED),
        ({"type": "string", "pattern": "("}, "x", "x"),
    ],
)
def test_json_values(schema, given, expected):
    got = value_from(hermes("f", x=given), schema)
    assert (got, type(got)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("schema", "text", "expected"),
    [
        ("string", "007", "007"),
        ("integer", "07", 7),
        ("number", "+.5", 0.5),
        ({"type": ["string", "integer"]}, "07", "07"),
        ({}, "07", "07"),
        ("string", "null", "null"),
        (OPTIONAL, "null", None),
        (OPTIONAL, "12", "12"),
        ("integer", "None", ABSENT),
        ({}, "[1]", [1]),
        ({}, "hello", "hello"),
        ({}, "1.10", "1.10"),
        ({"type": ["string", "boolean"]}, "false", False),
        ({"anyOf": [{"type": "string"}, {"type": "array"}]}, '["a"]', ["a"]),
        ({"anyOf": [{"type": "string"}, {"type": "array"}]}, "a", "a"),
        ("object", "{'a': True,}", {"a": True}),
    ],
)
def test_values_without_quotes(schema, text, expected):
    got = value_from(f"<function=f><parameter=x>{text}</parameter></function>", schema)
    assert (got, type(got)) == (expected, type(expected))


def test_a_coercion_is_reported_with_its_path():
    reply = parse_reply(hermes("f", x={"kg": "2"}), offer(BOX))
    [finding] = [f for f in reply.report.findings if f.kind is Kind.ARGUMENT_COERCED]
    assert finding.details == {"tool": "f", "arguments": ["x.kg"]}


def test_a_reference_opens_no_file_and_no_connection(tmp_path):
    (tmp_path / "s.json").write_text('{"type": "integer"}')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        remote = f"http://127.0.0.1:{listener.getsockname()[1]}/s.json"
        for target in remote, (tmp_path / "s.json").as_uri():
            for keyword in "$ref", "$dynamicRef", "$schema":
                assert value_from(hermes("f", x="text"), {keyword: target}) == "text"
        with pytest.raises(BlockingIOError):
            listener.accept()


def doubling(keyword):
    def level(n):
        refs = [{"$ref": f"#/$defs/L{n + 1}"}] * 2
        return {keyword: dict(zip("ab", refs, strict=True)) if keyword == "properties" else refs}

    return offer({"$ref": "#/$defs/L0"}, **{f"L{n}": level(n) for n in range(30)}, L30=BOX)


@pytest.mark.parametrize(
    "tools",
    [
        offer({"type": "string", "pattern": "^(a|aa)+$"}),
        offer({"$ref": "#/$defs/Loop"}, Loop={"anyOf": [{"$ref": "#/$defs/Loop"}]}),
        doubling("anyOf"),
    ],
)
def test_a_schema_that_would_hang_is_not_checked(tools):
    [call] = parse_reply(hermes("f", x="a" * 80 + "!"), tools).tool_calls
    assert call.arguments == {"x": "a" * 80 + "!"}


def test_an_envelope_is_unwrapped_only_if_the_schema_does_not_declare_it():
    text = hermes("f", arguments={"x": 1})
    assert parse_reply(text, offer("integer")).tool_calls[0].arguments == {"x": 1}
    declared = [tool("f", arguments="object", x="integer")]
    assert parse_reply(text, declared).tool_calls[0].arguments == {"arguments": {"x": 1}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"arguments": {"n": 1, "other": 2}}, {"n": 1, "other": 2}),
        ({"arguments": '{"n": "1"}'}, {"n": 1}),
        ({"arguments": {}}, {}),
        ({"name": "f", "arguments": {"name": "Bo"}}, {"name": "Bo"}),
        ({"name": "f", "arguments": {"n": 1}}, {"n": 1}),
        ({"name": "Bo", "arguments": {"n": 1}}, {"name": "Bo", "n": 1}),
        ({"arguments": {"n": "many"}}, None),
        ({"name": "Al", "arguments": {"name": "Bo"}}, {"name": "Al", "arguments": {"name": "Bo"}}),
        ({"params": {"page": 2}}, {"params": {"page": 2}}),
    ],
    ids=str,
)
def test_an_envelope_around_optional_parameters(given, expected):
    calls = parse_reply(hermes("f", **given), [tool("f", name="string", n="integer")]).tool_calls
    assert (calls[0].arguments if calls else None) == expected


def test_a_schema_that_explodes_or_nests_too_deep_is_refused():
    with pytest.raises(LimitError, match="written out"):
        display.inlined(Toolbox.of(doubling("properties")).tools[0])
    with pytest.raises(LimitError, match="nested"):
        Toolbox.of(offer(json.loads('{"items":' * 100 + "{}" + "}" * 100)))


def test_arguments_nested_too_deep_are_text():
    text = '<tool_call>{"name": "f", "arguments": {"x": ' + "[" * 5000
    reply = parse_reply(text, offer({}))
    assert reply.content == text
    assert "nested over 64" in reply.report.findings[0].details["reason"]


def test_held_text_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "HELD_CHARACTERS", 1000)
    with pytest.raises(LimitError, match="num_predict"):
        scan(hermes("f", x="a" * 2000), offer({}), range(0, 2000, 10))
    assert scan("a" * 2000, offer({}), range(0, 2000, 10))[0] == "a" * 2000
