"""Of calls that only we recovered, one that acts on a guess at a result is held back."""

import pytest

from ollama_fix.core import Kind
from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Bypassed, Judge
from ollama_fix.core.tools.toolbox import Toolbox
from tests.support.tools import bare, calls_of, hermes, tool, user

TOOLS = [
    tool("find", name="string"),
    tool("act", ticket_id="integer", box={"type": "string", "default": "BOX-100"}),
    tool("note", text="string"),
]
FIND = ("find", {"name": "Mira"})
ASKED = (
    "Find Mira. See ticket #45,210, bob@example.org, example.org/a and +44 20 7946-0000 in /srv."
)
HISTORY = [user(ASKED)]


def read(text, history=HISTORY, bypassed=None, *, whole=False):
    judge = Judge(Toolbox.of(TOOLS), history=history, bypassed=bypassed)
    scanner = Scanner(judge, whole=whole)
    for char in text:
        scanner.feed(char)
    reply = scanner.finish(Ending.STOP)
    assert not scanner.transcript.faulty
    return reply


def batch(*calls):
    return "\n".join(hermes(name, **arguments) for name, arguments in calls)


@pytest.mark.parametrize(
    "guess",
    [
        {"to": "mira@example.org"},
        {"to": ["bob@example.org", "mira@example.org"]},
        {"to": "<Mira's address>"},
        {"to": "{{result.email}}"},
        {"to": "+44 20 7946 0001"},
        {"ticket_id": 4521},
        {"ticket_id": "the result"},
        {"owner": {"userId": 7}},
        {"issue_number": 1234},
        {"order": "ORD-1042"},
        {"commit": "a1b2c3d"},
        {"url": "https://example.org/mira"},
        {"path": "/srv/old.log"},
    ],
    ids=str,
)
def test_a_guess_is_held_with_all_that_follows_it(guess):
    reply = read(f"On it.\n{batch(FIND, ('act', guess), ('note', {'text': 'Hi'}))}")
    assert (reply.content, calls_of(reply)) == ("On it.", [FIND])
    held = [f.details["tool"] for f in reply.report.findings if f.kind is Kind.CALL_HELD]
    assert held == ["act", "note"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"to": "Bob@Example.org"},
        {"to": "+442079460000"},
        {"ticket_id": 45210},
        {"url": "https://www.example.org/a/"},
        {"path": "/srv/mira"},
        {"path": "notes.md"},
        {"box": "BOX-100"},
        {"date": "2027-03-12", "at": "2027-03-12T09:00:00Z", "zone": "Europe/London"},
        {"limit": 1000, "page_number": 1, "paid": 12, "size": "250ml", "symbol": "AAPL"},
        {"body": "Write to help@example.org.", "html": "<b>Hi</b>", "json": '{"a": 1}'},
    ],
    ids=str,
)
def test_independent_calls_all_arrive(arguments):
    assert calls_of(read(batch(FIND, ("act", arguments)))) == [FIND, ("act", arguments)]


@pytest.mark.parametrize(
    "calls",
    [
        [("act", {"ticket_id": 1}), FIND],
        [("act", {"ticket_id": 1}), ("act", {"ticket_id": 2})],
        [("note", {"path": "out/new.txt"}), ("act", {"path": "out/new.txt"})],
    ],
)
def test_a_value_is_no_guess_without_a_result_to_guess_at(calls):
    assert calls_of(read(batch(*calls))) == calls


def test_a_value_from_an_earlier_result_is_known():
    history = [user(), {"role": "tool", "content": '{"email": "m417@example.org"}'}]
    calls = [FIND, ("act", {"to": "m417@example.org"})]
    assert calls_of(read(batch(*calls), history)) == calls


def test_what_stock_delivers_is_never_held():
    calls = [FIND, ("act", {"ticket_id": 1})]
    assert calls_of(read(batch(*calls), bypassed=Bypassed("<tool_call>"))) == calls


def test_an_unmarked_list_is_held_too():
    reply = read(f"[{bare('find', name='Mira')}, {bare('act', ticket_id=1)}]")
    assert (reply.content, calls_of(reply)) == ("", [FIND])


def test_a_draft_in_thinking_has_no_result():
    reply = read(f"{batch(FIND)} No.</think>{hermes('act', ticket_id=1)}", whole=True)
    assert calls_of(reply) == [("act", {"ticket_id": 1})]
