"""A real generic parser, on a model that has only talked so far."""

import pytest

from lab import puppet
from tests.support.interfaces import CORE
from tests.support.tools import OBAN, TOOLS, hermes, user

PROSE = "High tide is at noon."
# The puppet says its second script when it is told to talk.
TEMPLATE = (
    puppet.template().replace("$last = .Role", "$last = .Content").replace('"tool"', '"Talk"')
)
EXAMPLE = f"Like this:\n```\n{hermes()}\n```\nThat is all."


@pytest.mark.parametrize(
    ("says", "content", "calls"),
    [
        (f"On it.{hermes()}", "On it.", [OBAN]),
        (EXAMPLE, EXAMPLE, []),
        ("Start with <tool_call>", "Start with <tool_call>", []),
    ],
    ids=["call", "example", "tag"],
)
def test_whatever_follows_a_run_of_prose_is_right(stage, says, content, calls):
    tokenizer = None if stage.mode == "replay" else puppet.large_tokenizer()
    model = stage.puppet(says, after_tool=PROSE, chat_template=TEMPLATE, tokenizer=tokenizer)
    for _ in range(4):
        assert CORE.ask(stage.url, model, [user("Talk")], tools=TOOLS, stream=True).content == PROSE
    seen = CORE.ask(stage.url, model, tools=TOOLS, stream=True)
    assert (seen.content, seen.calls) == (content, calls)
    if stage.mode != "live":  # a quick machine has no need of the shortcut
        assert ["raw" in body for body in stage.sent] == [True, True, True, False, False, True]
