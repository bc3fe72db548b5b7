"""Tell an answer that is stuck in a loop from one that is meant to repeat itself."""

from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.repeats import LONGEST_PASSAGE, refrain_of
from ollama_fix.core.types.rope import Rope


def runs_away(task: TextTask, answer: Rope, characters: int) -> bool:
    """Only free text can: not JSON or code, nor words that the conversation holds."""
    if task.format or answer.size < characters:
        return False
    refrain = _words(refrain_of(answer.tail(4 * LONGEST_PASSAGE), characters))
    if not refrain or str(answer).count("```") % 2:
        return False
    return not any(refrain in _words(message["content"]) for message in task.messages)


def _words(text: str) -> str:
    return " ".join(text.casefold().split())
