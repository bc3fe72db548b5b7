"""One chat, from its request to its `Done` event."""

from ollama_fix.core.operations.attempt import attempt
from ollama_fix.core.operations.conclusion import conclude
from ollama_fix.core.operations.course import Attempt, Course, Delivery
from ollama_fix.core.operations.exchange import CURABLE, Exchange
from ollama_fix.core.operations.follow_ups import follow_up
from ollama_fix.core.operations.going_on import look_closer, more_room
from ollama_fix.core.operations.history import History
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.server.steps import Conversation
from ollama_fix.core.types.errors import PromptTooLargeError


def chat(exchange: Exchange, task: TextTask, delivery: Delivery) -> Conversation[None]:
    history, outbox, whole = History(exchange, task, delivery), Outbox(), delivery.whole
    made: list[Attempt] = []
    while not (made and exchange.budget.is_spent):
        released = outbox.size
        try:
            course: Course | None = Course()
            if made:
                course = (
                    (yield from look_closer(exchange, task, made[-1]))
                    or (yield from more_room(exchange, task, made, history.shorten, whole=whole))
                    or (yield from follow_up(exchange, task, made[-1]))
                )
            if course is None:
                break
            exchange.budget.attempts += 1
            prompt = yield from history.compose(course)
            made.append((yield from attempt(exchange, task, prompt, course, delivery, outbox)))
            outbox = made[-1].outbox
        except (*CURABLE, PromptTooLargeError) as failure:
            untouched = outbox.size == released
            fallback = bool(made) and untouched
            if not (
                yield from exchange.cure(
                    failure, history.shorten, may_retry=untouched, has_fallback=fallback
                )
            ):
                break
    yield from conclude(exchange, task, made, history.findings(), whole=whole)
