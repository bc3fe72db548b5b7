"""Look at the prompt of a chat without answering it."""

from collections.abc import Callable

from ollama_fix.core.operations import stalls
from ollama_fix.core.operations.access import CURABLE, ModelAccess
from ollama_fix.core.operations.history import History
from ollama_fix.core.operations.raw import render
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import Conversation
from ollama_fix.core.types.errors import PromptTooLargeError
from ollama_fix.core.types.requests import Delivery

_CHEAP_TO_READ = 2048  # tokens


def rendered(access: ModelAccess, task: TextTask) -> Conversation[str]:
    return _with_prompt(access, task, lambda prompt: render(access, task, prompt))


def token_count(access: ModelAccess, task: TextTask) -> Conversation[int]:
    """The server counts only by reading, so a long prompt is estimated once that is calibrated."""
    sizer = access.sizer

    def count(prompt: Prompt) -> Conversation[int]:
        body = prompt.body(access.sizer.options | {"num_predict": 1}, stream=False, format=None)
        tokens = int(
            (yield from stalls.call(access, task, prompt.path, body)).get("prompt_eval_count", 0)
        )
        access.sizer.count(tokens)
        return tokens

    History(access, task, Delivery(whole=True)).measure(Step())
    if sizer.forecast.informed and sizer.estimate > _CHEAP_TO_READ:
        return sizer.forecast.likely
    try:
        return (yield from _with_prompt(access, task, count))
    except PromptTooLargeError:
        return access.sizer.estimate


def _with_prompt[T](
    access: ModelAccess, task: TextTask, use: Callable[[Prompt], Conversation[T]]
) -> Conversation[T]:
    history = History(access, task, Delivery(whole=True))
    while True:
        access.tries.attempts += 1
        try:
            prompt = yield from history.compose(Step())
            yield from access.sizer.choose()
            return (yield from use(prompt))
        except CURABLE as failure:
            yield from access.cure(failure, history.shorten)
