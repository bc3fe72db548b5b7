"""Tell an answer that is stuck in a loop from one that is meant to repeat itself."""

from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.repeats import LONGEST_PASSAGE, refrain_of
from ollama_fix.core.types.rope import Rope

_LONGEST_REFRAIN = 4000  # characters; far more than for thinking, since an answer cut is not redone


def runs_away(task: TextTask, answer: Rope) -> bool:
    """Only free prose can: not JSON or code, nor a sentence that the conversation holds."""
    if task.format or answer.size < _LONGEST_REFRAIN:
        return False
    refrain = _words(refrain_of(answer.tail(4 * LONGEST_PASSAGE), _LONGEST_REFRAIN))
    if not refrain or str(answer).count("```") % 2:
        return False
    return not any(refrain in _words(message["content"]) for message in task.messages)


def _words(text: str) -> str:
    return " ".join(text.casefold().split())
