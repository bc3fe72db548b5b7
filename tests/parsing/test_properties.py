"""The scanner's promises, for every form."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ollama_fix.core.text.cursor import Ending
from tests.forms import FORMS, MARKED, THINKING, UNMARKED
from tests.support.scanning import check_any_text, scan
from tests.support.tools import tool

TOOLS = [
    tool("save", ["text"], text="string", count="integer", flag="boolean", tags="array"),
    tool("wiki__find-page", [], text="string", count="integer", flag="boolean", tags="array"),
]
AWKWARD = ['"', "'", "\\", "\n", "{", "}", "]", ", ", "<b>", "a < b", "é", "三", "🎁", "`", "null"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text("abc 12", max_size=5), max_size=6).map("".join)
optional = {
    "count": st.integers(-(10**30), 10**30),
    "flag": st.booleans(),
    "tags": st.lists(texts | st.integers(), max_size=2),
}
arguments = st.fixed_dictionaries({"text": texts}, optional=optional)
calls = st.lists(
    st.tuples(st.sampled_from(["save", "wiki__find-page"]), arguments), min_size=1, max_size=3
)
cuts = st.lists(st.integers(0, 2000), max_size=30)
prose = st.lists(st.sampled_from(["Let", "me", "look.", "a<b", "[1]", "{x}", "é\n"]), min_size=1)
prose = prose.map(lambda words: " ".join(words).strip())
every_form = pytest.mark.parametrize("render", FORMS.values(), ids=FORMS)


@every_form
@given(calls, cuts)
def test_a_rendered_call_reads_back_equal_in_any_chunking(render, calls, cuts):
    text = render(calls)
    for chunking in (), cuts, range(len(text)):
        assert scan(text, TOOLS, chunking) == ("", "", calls)


@pytest.mark.parametrize("render", MARKED.values(), ids=MARKED)
@given(calls, prose, cuts)
def test_no_text_is_lost_around_marked_calls(render, calls, prose, cuts):
    text = f"<think>{prose}</think>\n{prose}\n\n{render(calls)}\n"
    assert scan(text, TOOLS, cuts) == (prose, prose, calls)


@pytest.mark.parametrize("render", UNMARKED.values(), ids=UNMARKED)
@given(calls, prose, cuts)
def test_an_unmarked_call_beside_prose_is_text(render, calls, prose, cuts):
    for text in f"{prose}\n\n{render(calls)}", f"{render(calls)}\n\n{prose}":
        assert scan(text, TOOLS, cuts) == (text, "", [])


def indent(prefix, text):
    return "\n".join(prefix + line for line in text.split("\n"))


QUOTES = [
    lambda text: f"Like so:\n\n`````\n{text}\n`````\n\nNot run.",
    lambda text: f"Like so:\r\n~~~xml\r\n{text}\r\n~~~\r\n",
    lambda text: f"1. Write:\n   ~~~\n{indent('   ', text)}\n   ~~~",
    lambda text: f"It said:\n\n{indent('> ', text)}\n\nOdd.",
    lambda text: f"Like so:\n\n{indent('    ', text)}\n\nNot run.",
    lambda text: f"Write ```````` {' '.join(text.splitlines())} ```````` to do it.",
    lambda text: f"An open fence:\n~~~\n{text}",
]


@every_form
@given(calls, st.sampled_from(QUOTES), cuts)
def test_a_quoted_call_is_never_a_call(render, calls, quote, cuts):
    text = quote(render(calls))
    assert scan(text, TOOLS, cuts) == (text, "", [])


@every_form
@settings(max_examples=2)
@given(calls)
def test_a_cut_reply_never_yields_the_cut_call(render, calls):
    text = render(calls)
    for end in range(len(text)):
        content, _, found = scan(text[:end], TOOLS, ending=Ending.CUT)
        assert found == calls[: len(found)]
        assert len(found) < len(calls)
        if not found:
            assert content == text[:end]
        assert not (found and render in UNMARKED.values())


@every_form
def test_a_stop_sequence_never_yields_part_of_a_value(render):
    given = {"count": 123, "text": "one two"}
    text = render([("save", given)])
    for end in range(len(text)):
        for _, arguments in scan(text[:end], TOOLS)[2]:
            assert arguments.items() <= given.items()


@pytest.mark.parametrize(("opener", "closer"), THINKING)
@given(prose, prose, cuts, st.booleans())
def test_thinking_reads_back_equal(opener, closer, thought, answer, cuts, with_tools):
    text = f"\n{opener}\n{thought}\n{closer}\n\n{answer}"
    assert scan(text, TOOLS * with_tools, cuts) == (answer, thought, [])


SAMPLES = [render([("save", {"text": "x", "count": 1})]) for render in FORMS.values()]
SAMPLES += [marker for pair in THINKING for marker in pair]
SAMPLES += [
    "\n",
    "\n\n",
    " ",
    "```",
    "`",
    "> ",
    "    ",
    '"',
    "'",
    "“",
    "”",
    "~~~",
    "<code>",
    "</code>",
    "word",
    "<",
    "[",
]
fragments = st.builds(
    lambda sample, start, end: sample[start:end],
    st.sampled_from(SAMPLES),
    st.none() | st.integers(0, 60),
    st.none() | st.integers(0, 120),
)


@settings(max_examples=settings().max_examples * 20)
@given(st.lists(fragments, max_size=6).map("".join), cuts, st.sampled_from(Ending), st.booleans())
def test_any_chunking_of_any_text_gives_one_result(text, cuts, ending, whole):
    check_any_text(text, TOOLS, cuts, ending, whole)
