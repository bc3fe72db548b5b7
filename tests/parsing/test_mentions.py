"""A repeat of the call that was just answered: is it recalled, or meant? Model-labelled."""

import pytest

from ollama_fix.core.tools.mentions import LastStep
from tests.support.tools import OBAN, user

MADE = {"role": "assistant", "tool_calls": [{"function": {"name": OBAN[0], "arguments": OBAN[1]}}]}


def is_recalled(result, preamble, *others):
    history = [user(), MADE, {"role": "tool", "content": result}, *others]
    return LastStep(history).is_recalled(*OBAN, preamble)


@pytest.mark.parametrize(
    ("result", "preamble"),
    [
        ("12 passed, 0 failed", "All passed, 0 failed. This is what I ran:"),
        ('{"failed": 0, "error": null, "status": "done"}', "C'est fait. Voici l'appel :"),
        ("Running 12 tests\nNo error. Next high tide: 06:42", "Erledigt:"),
        ("Errors: 0", "Done. Let me show the call:"),
        ("Done.", "Ask again at any time. I used:"),
        ("Done.", "You can run it again with:"),
    ],
)
def test_a_recollection_is_text_whatever_words_the_result_holds(result, preamble):
    assert is_recalled(result, preamble)


@pytest.mark.parametrize(
    ("result", "preamble"),
    [
        ("Done.", " \n"),
        ("Done.", "That was the first. Now once more."),
        ("Error: occupé", "Je réessaie :"),
        ("TimeoutError: 30 s", "Noch einmal:"),
        ('{"error": "occupé"}', "Je réessaie :"),
        ('{"status": "in_progress"}', "もう一度確認します。"),
    ],
)
def test_a_retry_or_a_poll_is_meant(result, preamble):
    assert not is_recalled(result, preamble)


def test_the_failure_of_another_tool_is_no_reason_to_repeat():
    assert is_recalled("Done.", "I ran:", {"role": "tool", "tool_name": "x", "content": "Error."})
