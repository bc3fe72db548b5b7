"""The prompt of a generation, which unlike a chat has no history to fit."""

from dataclasses import replace

from ollama_fix.core.operations import room
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt, generate_prompt
from ollama_fix.core.prompt.history import without_images
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import Conversation
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import Delivery, GenerateRequest


class SinglePrompt:
    def __init__(
        self, access: ModelAccess, task: TextTask, request: GenerateRequest, delivery: Delivery
    ) -> None:
        self._access, self._task = access, task
        self._request, self._delivery = request, delivery
        self._is_cut = False
        if access.info.text_only:
            without_images(task.messages, task.model)  # raises, as the image is in the question

    def compose(self, step: Step) -> Conversation[Prompt]:
        access, task = self._access, self._task
        prompt = generate_prompt(task, access.info, self._request, step.amendment)
        if self._is_cut:
            prompt = replace(prompt, fields=prompt.fields | {"truncate": True, "shift": None})
        room.measure(access, task, prompt, step, self._delivery)
        yield from ()  # there is nothing to probe
        return prompt

    def shorten(self) -> bool:
        was_cut, self._is_cut = self._is_cut, self._request.truncate
        return self._is_cut and not was_cut

    def findings(self) -> list[Finding]:
        cut = Finding(Kind.MESSAGES_DROPPED, "Let the server cut the prompt, as asked.")
        return [cut] if self._is_cut else []
