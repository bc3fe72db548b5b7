"""One reply, from its request to its `Done` event: carry out the policy's steps."""

from dataclasses import replace
from typing import Protocol

from ollama_fix.core.operations import closing_fields
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.attempt import attempt
from ollama_fix.core.operations.raw import can_go_raw
from ollama_fix.core.operations.tracing import Trace
from ollama_fix.core.policy.conclusion import Conclusion
from ollama_fix.core.policy.decision import decide
from ollama_fix.core.policy.outcomes import End, Outcome
from ollama_fix.core.policy.steps import Abilities, Need, Step
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import TextTask
from ollama_fix.core.reply.outbox import Outbox
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.orders import Conversation, Streaming
from ollama_fix.core.types.errors import FlawedReplyError, OllamaFixError
from ollama_fix.core.types.events import Done, Event, Reply, TextDelta
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.requests import Delivery


class Composer(Protocol):
    """All that differs between a chat and a generation."""

    def compose(self, step: Step) -> Conversation[Prompt]:
        """The prompt for a step, measured."""

    def shorten(self) -> bool:
        """Make later prompts smaller, if the caller allows that."""

    def findings(self) -> list[Finding]: ...


def reply(
    access: ModelAccess, task: TextTask, composer: Composer, delivery: Delivery, trace: Trace
) -> Streaming[Event, None]:
    outcomes: list[Outcome] = []
    settings, outbox, lacks = access.settings, Outbox(), frozenset[Need]()
    while True:
        may_ask = settings.ask_again and not access.tries.is_spent
        can = Abilities(access.info, access.catalog.host, settings.strict, may_ask, lacks)
        step = decide(task, outcomes, can)
        if isinstance(step, Conclusion):
            break
        released = outbox.size
        try:
            if lacking := (yield from _lacking(access, task, composer, step, outcomes)):
                lacks |= {lacking}
                continue
            access.tries.attempts += 1
            trace.begin_attempt(step)
            made = yield from attempt(access, task, step, composer.compose, delivery, outbox)
            trace.end_attempt(made)
            outcomes.append(made)
        except (RefusalError, OllamaFixError) as failure:
            trace.end_attempt(failure)
            untouched = outbox.size == released
            try:
                yield from access.cure(failure, composer.shorten, may_retry=untouched)
            except OllamaFixError:
                # A later attempt that fails must not cost the caller the reply before it.
                if not (outcomes and untouched):
                    raise
                outbox.take_logprobs()
                last = outcomes[-1]
                outcomes.append(Outcome(step, last.prompt, End.FAILURE, released=last.released))
    final = yield from _reported(access, task, step, composer.findings())
    trace.conclude(final)
    if settings.on_report:
        settings.on_report(final.report)
    if error := step.error:
        if isinstance(error, FlawedReplyError):
            error.reply = final
        raise error
    trace.end()
    yield from [Done(final)] if delivery.whole else _last_events(step, final, outbox)


def _lacking(
    access: ModelAccess, task: TextTask, composer: Composer, step: Step, outcomes: list[Outcome]
) -> Conversation[Need | None]:
    """A need of the step that cannot be met. Room is made on the spot, so it is last."""
    for need in Need.RAW_REPLY, Need.RAW_ANSWER:
        past_thinking = need is Need.RAW_ANSWER
        if need in step.needs and not (
            yield from can_go_raw(access, task, outcomes[-1].prompt, past_thinking=past_thinking)
        ):
            return need
    if Need.ROOM in step.needs:
        window = max(outcome.window for outcome in outcomes)
        return None if access.sizer.make_room(window) or composer.shorten() else Need.ROOM
    return None


def _reported(
    access: ModelAccess, task: TextTask, conclusion: Conclusion, findings: list[Finding]
) -> Conversation[Reply]:
    """The reply, with all that was found out on the way to it."""
    if conclusion.overflows:
        raise access.sizer.overflow_error()
    own, settings = conclusion.reply.report, access.settings
    if not settings.ask_again and task.thinking_budget(access.info, settings):
        message = "Thinking was not bounded, since that needs `ask_again`."
        findings = [*findings, Finding(Kind.THINKING_UNSUPPORTED, message)]
    stats = yield from closing_fields.completed(access, task, conclusion)
    report = replace(
        access.report([*findings, *own.findings]),
        discarded_input_tokens=own.discarded_input_tokens,
        discarded_output_tokens=own.discarded_output_tokens,
    )
    return replace(conclusion.reply, report=report, stats=stats)


def _last_events(conclusion: Conclusion, final: Reply, outbox: Outbox) -> list[Event]:
    # Thinking that an earlier attempt held back no longer fits after that of a later one.
    is_current = outbox.thinking.size == conclusion.result.released_thinking
    rest = [delta for delta in conclusion.unreleased if is_current or type(delta) is TextDelta]
    events = [*outbox.release(rest), *outbox.close()]
    final = replace(final, content=str(outbox.content), thinking=str(outbox.thinking))
    return [*events, Done(final, conclusion.result.unreleased_logprobs)]
