"""One request's access to a model. Its attempts share the details, the window and the tries."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from ollama_fix.core.operations.sizing import Sizer, variant_of
from ollama_fix.core.prompt.concessions import LEVEL, Concession, next_concession
from ollama_fix.core.prompt.task import Task, TextTask
from ollama_fix.core.server.catalog import Catalog, Variant
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import Conversation, Sleep
from ollama_fix.core.server.template import Template
from ollama_fix.core.types import errors, limits
from ollama_fix.core.types.report import Finding, Kind, Report
from ollama_fix.core.types.settings import Settings
from ollama_fix.core.window.store import Store

CURABLE = (RefusalError, errors.StreamEndedError)

_OUTAGES = (errors.StreamEndedError, errors.ServerUnavailableError, errors.ServerTimeoutError)
_LEARNED = {
    Cause.NO_TOOLS: {"tools": False},
    Cause.NO_THINKING: {"thinking": False},
    Cause.NO_LEVELS: {"refuses_levels": True},
    Cause.NO_RENDER: {"refuses_render": True},
    Cause.NO_RAW: {"refuses_raw": True},
}
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 4


@dataclass
class Tries:
    most_retries: int
    attempts: int = 0
    retries: int = 0
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_spent(self) -> bool:
        return self.attempts >= limits.ATTEMPTS

    def retry(self, error: errors.OllamaFixError) -> Conversation[None]:
        """Pause before another try, or raise `error`."""
        if self.is_spent or self.retries >= self.most_retries:
            error.retryable &= not self.retries  # or a framework's retries would multiply ours
            raise error
        yield Sleep(min(_FIRST_PAUSE * 2**self.retries, _LONGEST_PAUSE))
        self.retries += 1
        self.note("the server was busy or broke off")

    def note(self, reason: str) -> None:
        self.findings.append(Finding(Kind.ASKED_AGAIN, f"Asked again, because {reason}."))


def _describe(catalog: Catalog, variant: Variant, tries: Tries) -> Conversation[ModelInfo]:
    while True:
        try:
            return (yield from catalog.describe(variant))
        except errors.StreamEndedError as error:
            yield from tries.retry(error)


class ModelAccess:
    def __init__(
        self,
        catalog: Catalog,
        store: Store,
        settings: Settings,
        task: Task,
        tries: Tries,
        info: ModelInfo,
    ) -> None:
        self.catalog, self.store, self.settings, self.tries = catalog, store, settings, tries
        self._task, self.variant = task, variant_of(task)
        self._concessions: list[Concession] = []
        self.info, self.probed = info, store.probed(catalog.host, info)
        self.sizer = Sizer(catalog, store, info, task, settings)

    @classmethod
    def open(
        cls, catalog: Catalog, store: Store, settings: Settings, task: Task
    ) -> Conversation[Self]:
        tries, variant = Tries(settings.retries), variant_of(task)
        before = catalog.cached(variant)
        info = yield from _describe(catalog, variant, tries)
        access = cls(catalog, store, settings, task, tries, info)
        if info != before:
            access.sizer.memory.doubt()
        return access

    @property
    def template(self) -> Template:
        """What the probes found, and what has been given up for this request."""
        template = self.probed.template
        for concession in self._concessions:
            template = replace(template, **concession.template)
        return template

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, errors.OllamaFixError):
            error.retryable &= not self.tries.retries
            if not isinstance(error, errors.FlawedReplyError):
                self.catalog.forget(self.variant)
                self.sizer.fail(server_gone=isinstance(error, _OUTAGES))
        self.sizer.release()

    def cure(
        self,
        failure: Exception,
        shorten: Callable[[], bool] = lambda: False,
        *,
        may_retry: bool = True,
    ) -> Conversation[None]:
        """Prepare another attempt after a failure, or raise the named error.

        `shorten` makes the prompt smaller if it may.
        """
        may_retry &= not self.tries.is_spent
        try:
            yield from self._cure(failure, may_retry=may_retry)
        except errors.PromptTooLargeError:
            if not (may_retry and shorten()):
                raise

    def _cure(self, failure: Exception, *, may_retry: bool) -> Conversation[None]:
        if not isinstance(failure, RefusalError):
            if not (may_retry and isinstance(failure, errors.StreamEndedError)):
                raise failure
            yield from self.tries.retry(failure)
            self.sizer.memory.doubt(default_too=True)  # the server may have been restarted
            yield from self._is_replaced()
            return
        model, cause = self._task.model, failure.cause
        error = failure.named(model, self.catalog.host)
        if cause is Cause.MEMORY:
            return self.sizer.step_down(failure, may_retry=may_retry)
        if cause is Cause.OVERFLOW:
            yield from self.sizer.observe()
            if self.sizer.outgrow(failure) and may_retry:
                return
            error = self.sizer.overflow_error()
        if may_retry and cause is Cause.BUSY:
            return (yield from self.tries.retry(error))
        if may_retry and cause is Cause.TEMPLATE and self._concede(failure.summary):
            return
        if (
            may_retry
            and error.status == 400
            and cause is not Cause.TEMPLATE
            and (yield from self._is_replaced())
        ):
            return
        facts = _LEARNED.get(cause, {})
        if may_retry and any(getattr(self.info, name) != fact for name, fact in facts.items()):
            self.info = self.catalog.learn(self.variant, self.info, **facts)
            return
        raise error from None

    def report(self, findings: list[Finding]) -> Report:
        sizer, tries = self.sizer, self.tries
        everything = (*sizer.findings(), *tries.findings, *findings)
        report = Report(everything, sizer.tokens, tries.attempts, sizer.loads)
        report.log()
        return report

    def _concede(self, reason: str) -> bool:
        task = self._task
        concession = isinstance(task, TextTask) and next_concession(reason, task, self._concessions)
        if concession:
            self._concessions.append(concession)
            self.tries.note(f"the template refused {concession.refused}")
        if concession is LEVEL:
            self.info = replace(self.info, refuses_levels=True)
        return bool(concession)

    def _is_replaced(self) -> Conversation[bool]:
        """Read the model's details again, and start afresh if they have changed."""
        self.catalog.forget(self.variant)
        info = yield from _describe(self.catalog, self.variant, self.tries)
        if info == self.info:
            return False
        self.sizer.release()
        self.info, self.probed = info, self.store.probed(self.catalog.host, info)
        self.sizer = Sizer(self.catalog, self.store, info, self._task, self.settings)
        return True
