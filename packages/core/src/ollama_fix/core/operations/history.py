"""The messages of one chat, as they are made to fit the model and the window."""

import functools

from ollama_fix.core.operations import room
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.raw import render
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.body import Prompt, chat_prompt
from ollama_fix.core.prompt.history import aspects_in, without_images
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.server.orders import Conversation
from ollama_fix.core.server.probes import Aspect
from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import Delivery
from ollama_fix.core.window.estimate import fewest_tokens
from ollama_fix.core.window.trimming import drop_oldest


class History:
    def __init__(self, access: ModelAccess, task: TextTask, delivery: Delivery) -> None:
        self._access, self._task, self._delivery = access, task, delivery
        self._kept = task.messages
        chat = access.catalog.host, access.variant, task.conversation
        self._steadied = access.store.steadier.steady(chat, task.messages, task.toolbox)

    def compose(self, step: Step) -> Conversation[Prompt]:
        """The prompt for an attempt, measured."""
        access, task = self._access, self._task
        prompt = self._fit(step)
        if needs := self._unprobed():
            yield from access.sizer.choose()  # a probe loads the model, so let it load ours
            show = functools.partial(render, access, task, prompt)
            yield from access.probed.probe(access.info, needs, show)
            prompt = self._fit(step)
        if prompt.described and access.settings.strict and not prompt.forced:
            raise InvalidRequestError(
                f"The model {task.model!r} has no tool support, and `strict` accepts only calls "
                "that the server parsed. Turn `strict` off, or use a model with tools."
            )
        return prompt

    def shorten(self) -> bool:
        """Drop the oldest turns, if that is allowed and any are left."""
        if self._access.settings.on_overflow != "drop_oldest":
            return False
        before, sizer = self._kept, self._access.sizer
        self._kept = drop_oldest(before, sizer.excess())
        sizer.start_over()
        return len(self._kept) < len(before)

    def findings(self) -> list[Finding]:
        given, found = self._task.messages, self._steadied.findings()
        if len(self._kept) < len(given):
            kept = set(map(id, self._kept))
            gone = [position for position, message in enumerate(given) if id(message) not in kept]
            message = f"Dropped the {len(gone)} oldest messages to fit the window."
            found.append(Finding(Kind.MESSAGES_DROPPED, message, {"positions": gone}))
        if self._unprobed():
            message = (
                "The server failed a probe, so its template may have dropped part of the chat."
            )
            found.append(Finding(Kind.TEMPLATE_UNCHECKED, message))
        if self._is_blind():
            unseen = [position for position, message in enumerate(given) if "images" in message]
            message = "The model cannot see images, so it was told where earlier ones stood."
            found.append(Finding(Kind.IMAGE_UNSEEN, message, {"positions": unseen}))
        return found

    def _unprobed(self) -> list[Aspect]:
        access, needs = self._access, aspects_in(self._kept, tools=bool(self._task.toolbox))
        if self._steadied.moved and "late system" not in needs:
            needs.append("late system")
        return access.probed.unknown(needs) if access.info.renders_on_request else []

    def _is_blind(self) -> bool:
        return self._access.info.text_only and any("images" in m for m in self._kept)

    def measure(self, step: Step) -> Prompt:
        access, task = self._access, self._task
        messages = without_images(self._kept, task.model) if self._is_blind() else self._kept
        template, steadied = access.template, self._steadied
        prompt = chat_prompt(
            task,
            steadied.apply(messages, template),
            access.info,
            template,
            step.amendment,
            toolbox=steadied.toolbox,
            strict=access.settings.strict,
        )
        room.measure(access, task, prompt, step, self._delivery)
        return prompt

    def _fit(self, step: Step) -> Prompt:
        """An estimate drops nothing: only the server's refusal does, or more words than tokens."""
        access, sizer = self._access, self._access.sizer
        while True:
            prompt = self.measure(step)
            cap = None if access.info.cloud else sizer.ceiling.tokens
            if not (cap and sizer.estimate > cap and fewest_tokens(prompt.messages) > cap):
                return prompt
            # Loading the largest window would only pin memory for a refusal.
            if not self.shorten():
                raise sizer.overflow_error()
