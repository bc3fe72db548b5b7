"""The fuzzer's check, on seeded bytes and on every input that it has saved as a failure."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.fuzzing import check_bytes

SAVED = sorted((Path(__file__).parents[1] / "data").glob("fuzz-*"))


@settings(max_examples=settings().max_examples * 8)
@given(st.binary(max_size=48))
def test_seeded_inputs_keep_the_promises(data):
    check_bytes(data)


@pytest.mark.parametrize("saved", SAVED, ids=[path.name for path in SAVED])
def test_a_saved_failure_keeps_the_promises(saved):
    check_bytes(saved.read_bytes())
