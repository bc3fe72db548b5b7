"""Fuzz the scanner and the literal readers: nox -s fuzz

A failing input is written to tests/data/fuzz-*, where the tests pick it up.
"""

import sys

import atheris

with atheris.instrument_imports(include=["ollama_fix"]):
    from tests.support.fuzzing import check_bytes

atheris.Setup(sys.argv, check_bytes)
atheris.Fuzz()
