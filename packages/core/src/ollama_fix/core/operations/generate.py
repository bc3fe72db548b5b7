"""One generation from a prompt, to its `Done` event."""

from dataclasses import replace

from ollama_fix.core.operations import budgeting
from ollama_fix.core.operations.attempt import attempt
from ollama_fix.core.operations.conclusion import conclude
from ollama_fix.core.operations.course import Attempt, Course, Delivery
from ollama_fix.core.operations.exchange import CURABLE, Exchange
from ollama_fix.core.operations.going_on import look_closer, more_room
from ollama_fix.core.prompt.body import generate_prompt
from ollama_fix.core.prompt.history import without_images
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import GenerateRequest


def generate(
    exchange: Exchange, task: TextTask, request: GenerateRequest, delivery: Delivery
) -> Conversation[None]:
    if exchange.info.text_only:
        without_images(task.messages, task.model)  # raises, as the image is in the question
    outbox, whole = Outbox(), delivery.whole
    made: list[Attempt] = []
    findings: list[Finding] = []

    def let_it_be_cut() -> bool:
        if not request.truncate or findings:
            return False
        findings.append(Finding(Kind.MESSAGES_DROPPED, "Let the server cut the prompt, as asked."))
        return True

    while not (made and exchange.budget.is_spent):
        released = outbox.size
        try:
            course: Course | None = Course()
            if made:
                course = (yield from look_closer(exchange, task, made[-1])) or (
                    yield from more_room(exchange, task, made, lambda: False, whole=whole)
                )
            if course is None:
                break
            exchange.budget.attempts += 1
            prompt = generate_prompt(task, exchange.info, request)
            if findings:
                prompt = replace(prompt, fields=prompt.fields | {"truncate": True, "shift": None})
            budgeting.measure(exchange, task, prompt, course, delivery)
            made.append((yield from attempt(exchange, task, prompt, course, delivery, outbox)))
            outbox = made[-1].outbox
        except CURABLE as failure:
            untouched = outbox.size == released
            fallback = bool(made) and untouched
            if not (
                yield from exchange.cure(
                    failure, let_it_be_cut, may_retry=untouched, has_fallback=fallback
                )
            ):
                break
    yield from conclude(exchange, task, made, findings, whole=whole)
