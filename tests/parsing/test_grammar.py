"""Schemas for the server's grammar. tests/recorded/test_request.py shows that it takes them."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ollama_fix.core.tools.grammar import grammar_for
from ollama_fix.core.tools.patterns import pattern_for_grammar

REWRITTEN = [
    r"^\d{3}-\d{4}$",
    r"^[\w.+\-]+@[\w\-]+\.[a-z]{2,}$",
    r"^\+?[\d\s()\-]+$",
    r"^https?:\/\/\S+$",
    r"[0-9]{5}",
    r"^ID-",
    r"\.pdf$",
    r"^yes$|^no$",
    r"^(?P<year>\d{4})/.+?$",
    r"^é+$",
    r"^{\d}$",
    r'^"\w+"\\[^,\n]*$',
    r"^[\s\S]{1,5000}$",
]


def holding(part):
    return {"type": "object", "properties": {"pattern": part}, "required": ["pattern"]}


@pytest.mark.parametrize("pattern", REWRITTEN)
@given(data=st.data())
def test_a_rewritten_pattern_takes_the_json_of_the_same_values(pattern, data):
    rewritten, alphabet = pattern_for_grammar(pattern), 'aZ09_ -./:@+(){}é"\\\n,IDpdfhtsyeno'
    assert rewritten != pattern
    matching = st.from_regex(pattern.replace("5000", "50"), alphabet=alphabet)
    value = data.draw((matching | st.text(alphabet)).filter(lambda text: text[-1:] != "\n"))
    written = json.dumps(value, ensure_ascii=False)[1:-1]
    assert bool(re.fullmatch(rewritten, written)) == bool(re.search(pattern, value))
    assert not re.fullmatch(rewritten, written + '", "more": "')


@pytest.mark.parametrize(
    "part",
    [
        {"type": "string", "pattern": r"^(?:[A-Z]{2}|x\.y)-[0-9]+$", "maxLength": 1999},
        {"type": ["integer", "null"], "minimum": 0, "default": None, "examples": [{"type": "x"}]},
        {"type": "array", "items": {"$ref": "#/$defs/a"}, "maxItems": 1000},
        {"const": None},
        {"enum": [{"pattern": "x"}], "additionalProperties": False},
    ],
)
def test_a_schema_that_the_server_takes_is_left_alone(part):
    schema = holding(part)
    assert grammar_for(schema) is schema


@pytest.mark.parametrize(
    ("part", "mended"),
    [
        ({"type": "string", "minLength": 1, "maxLength": 2000}, {"type": "string", "minLength": 1}),
        ({"type": "string", "pattern": r"^(a)\1\b$"}, {"type": "string"}),
        ({"type": "string", "pattern": r"^(?=.*\d)\p{L}+$"}, {"type": "string"}),
        (
            {"anyOf": [True, {"type": "int", "maximum": 2**64}]},
            {"anyOf": [{}, {"type": "integer"}]},
        ),
        ({"prefixItems": [{}], "items": False, "format": None}, {"prefixItems": [{}]}),
        ({"$ref": "other.json"}, {}),
    ],
)
def test_what_it_cannot_take_is_left_out(part, mended):
    assert grammar_for(holding(part)) == holding(mended)
