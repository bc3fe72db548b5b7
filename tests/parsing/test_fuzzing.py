"""The fuzzer's check, on seeded bytes and on every input that it has saved as a failure."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ollama_fix.core.text.candidates import Verdict
from ollama_fix.core.text.literals import NOT_A_LITERAL
from ollama_fix.core.text.transcript import Lane
from ollama_fix.core.tools.judge import Judge
from tests.support import fuzzing
from tests.support.fuzzing import PIECES, check_bytes

SAVED = sorted((Path(__file__).parents[1] / "data").glob("fuzz-*"))


@settings(max_examples=settings().max_examples * 8)
@given(st.binary(max_size=48))
def test_seeded_inputs_keep_the_promises(data):
    check_bytes(data)


@pytest.mark.parametrize("saved", SAVED, ids=[path.name for path in SAVED])
def test_a_saved_failure_keeps_the_promises(saved):
    check_bytes(saved.read_bytes())


THINK = bytes([128 + PIECES.index("<think>")])


@pytest.mark.parametrize(
    ("owner", "name", "broken", "data"),
    [
        (Judge, "weigh", lambda *_: Verdict(), b"\0word"),
        (fuzzing, "parse_literal", lambda _: NOT_A_LITERAL, b"\0[1]"),
        (Lane, "text", lambda lane, text: lane._on_prose(text.replace("t", "")), b"\0%bt" % THINK),
    ],
    ids=["rejects-every-call", "reads-no-literal", "loses-a-character"],
)
def test_the_check_fails_a_broken_parser(monkeypatch, owner, name, broken, data):
    check_bytes(data)
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError):
        check_bytes(data)
