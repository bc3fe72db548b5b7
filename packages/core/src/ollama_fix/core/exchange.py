"""The attempt loop, free of I/O, with one budget for every reason to ask again.

Another attempt is made only while nothing has reached the caller, so two samples are never spliced.
"""

from dataclasses import replace

from ollama_fix.core import errors, limits
from ollama_fix.core.events import Done, Reply
from ollama_fix.core.followups import FollowUps
from ollama_fix.core.prompt.body import Plan, Prompt
from ollama_fix.core.reply.attempt import Attempt
from ollama_fix.core.reply.receiving import receive
from ollama_fix.core.report import Finding, Kind, Report
from ollama_fix.core.request import ChatRequest, Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.failures import Cause, RefusalError
from ollama_fix.core.server.probes import Loaded, Server
from ollama_fix.core.server.wire import Sleep, Talk
from ollama_fix.core.settings import Settings
from ollama_fix.core.window import cuts
from ollama_fix.core.window.sizing import Window
from ollama_fix.core.window.trimming import drop_oldest

_REFUSED = {
    Cause.NO_TOOLS: {"tools": False},
    Cause.NO_THINKING: {"thinking": False},
    Cause.NO_LEVELS: {"refuses_levels": True},
    Cause.NO_TAP: {"refuses_tap": True},
}
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 4
_MOST_REGROWTHS = 2


class Exchange:
    """One request, to its `Done` event.

    A `whole` reply gives no other events. A `patient` transport may stay silent until the reply
    is complete, which spares the client the cost of reading it token by token.
    """

    _backend: Backend
    _window: Window
    _follow_ups: FollowUps

    def __init__(
        self,
        server: Server,
        settings: Settings,
        request: ChatRequest,
        *,
        whole: bool,
        patient: bool,
    ) -> None:
        self._server, self._settings, self._task = server, settings, Task(request)
        self._whole, self._patient = whole, patient
        self._plan = Plan(self._task.messages)
        self._findings: list[Finding] = []
        self._surveyed = self._released = False
        self._attempts = self._retries = self._regrowths = 0

    def run(self) -> Talk[None]:
        try:
            reply = None
            while reply is None:
                self._attempts += 1
                try:
                    reply = yield from self._try()
                except RefusalError as refusal:
                    yield from self._cure(refusal)
                except errors.StreamEndedError as error:
                    yield from self._retry(error)
        except errors.OllamaFixError as error:
            error.retryable &= not self._retries  # or a framework's retries would multiply ours
            self._server.doubt(self._task.model)
            raise
        finally:
            if hasattr(self, "_window"):
                self._window.release()
        reply.report.log()
        yield Done(reply)

    @property
    def _may_ask_again(self) -> bool:
        return not self._released and self._attempts < limits.ATTEMPTS

    def _adopt(self, backend: Backend, loaded: Loaded | None = None) -> None:
        self._backend, self._surveyed = backend, True
        self._follow_ups = FollowUps(self._task, backend, self._settings)
        if loaded is not None:
            if hasattr(self, "_window"):
                self._window.release()
            self._window = Window(self._server, self._task, self._settings, backend, loaded)

    def _try(self) -> Talk[Reply | None]:
        if not self._surveyed:
            self._adopt(*(yield from self._server.survey(self._task.model)))
        prompt = self._compose()
        task, backend, window = self._task, self._backend, self._window
        yield from window.choose()
        may_cut = not (backend.refuses_to_cut or backend.cloud)
        if may_cut and (yield from cuts.would_cut(task, backend, prompt, window)):
            raise RefusalError(400, "the input length exceeds the context length")
        attempt = Attempt(task, backend, self._settings, prompt, whole=self._whole)
        reply = yield from self._generate(prompt, attempt)
        window.count(reply.input_tokens)
        if may_cut and reply.input_tokens:
            cuts.remember_whole(task, prompt, window, reply.input_tokens)
        full = self._ran_into_window(reply)
        if full and self._make_room(reply):
            return None
        follow_up = self._follow_ups.next_plan(self._plan, prompt, attempt, reply)
        if follow_up and self._may_ask_again:
            self._plan, reason = follow_up
            self._note_asking_again(reason)
            return None
        reply = self._conclude(prompt, attempt, reply, full=full)
        for event in attempt.events:  # noqa: UP028 (a list cannot take what the driver sends)
            yield event
        return reply

    def _compose(self) -> Prompt:
        window = self._window
        while True:
            prompt = Prompt(self._task, self._backend, self._settings, self._plan)
            window.measure(prompt)
            hopeless = window.is_hopeless(prompt)
            if not ((hopeless or window.is_crowded) and self._drop_oldest()):
                break
        if hopeless:
            raise window.overflow_error()
        return prompt

    def _generate(self, prompt: Prompt, attempt: Attempt) -> Talk[Reply]:
        backend, refusal = self._backend, None

        def may_release() -> bool:
            self._released = self._released or not self._follow_ups.must_wait(prompt, attempt)
            return self._released

        stream = not (self._whole and self._patient and prompt.is_readable_in_one_piece)
        try:
            yield from receive(prompt.body(self._window.size, stream=stream), attempt, may_release)
        except RefusalError as error:
            in_parser = error.cause is Cause.OTHER and backend.parser and attempt.inside_call
            if error.cause is not Cause.PARSER and not in_parser:
                raise
            refusal = error
        yield from self._window.observe()
        if refusal and backend.hangs_after_parser_error:
            yield from self._server.unload(self._task.model, backend)
        return attempt.finish(refusal)

    def _ran_into_window(self, reply: Reply) -> bool:
        """As opposed to stopping, or to reaching the user's own limit."""
        window, used = self._window.tokens, reply.total_tokens
        if not self._backend.has_window:
            return False
        if window and reply.input_tokens <= window < used - 1:
            return True  # the server shifted old tokens out to go on
        at_limit = 0 < self._window.reply_limit <= reply.output_tokens
        return reply.finish_reason == "length" and not at_limit and used >= (window or 0) - 8

    def _make_room(self, reply: Reply) -> bool:
        can_grow = self._window.make_room(reply.input_tokens, reply.output_tokens)
        if not self._may_ask_again or self._regrowths == _MOST_REGROWTHS:
            return False
        self._regrowths += 1
        if not (can_grow or self._drop_oldest()):
            return False
        self._note_asking_again("the reply ran into the window")
        return True

    def _drop_oldest(self) -> bool:
        if self._settings.on_overflow != "drop_oldest":
            return False
        kept = drop_oldest(self._plan.messages, self._window.excess)
        if len(kept) == len(self._plan.messages):
            return False
        self._plan = replace(self._plan, messages=kept)
        self._window.start_over()
        return True

    def _cure(self, refusal: RefusalError) -> Talk[None]:
        """Prepare another attempt, or raise the named error."""
        model, window, cause = self._task.model, self._window, refusal.cause
        error = refusal.named(model, self._server.host)
        if cause is Cause.OVERFLOW:
            yield from window.observe()
            grows = window.outgrow(refusal.number("n_prompt_tokens"), refusal.number("n_ctx"))
            if self._may_ask_again and (grows or self._drop_oldest()):
                return
            error = window.overflow_error()
        elif cause is Cause.MEMORY:
            window.step_down(refusal.summary)
            if self._may_ask_again:
                return
            raise window.out_of_memory_error()
        elif cause is Cause.BUSY:
            yield from self._retry(error)
            return
        may_be_replaced = self._may_ask_again and error.status == 400
        if may_be_replaced and (yield from self._server.describe(model)) != self._backend:
            self._surveyed = False
            return
        facts = _REFUSED.get(cause, {})
        if self._may_ask_again and any(getattr(self._backend, k) != v for k, v in facts.items()):
            self._adopt(self._server.learn(model, self._backend, **facts))
            return
        raise error from None

    def _retry(self, error: errors.OllamaFixError) -> Talk[None]:
        if not self._may_ask_again or self._retries >= self._settings.retries:
            raise error
        yield Sleep(min(_FIRST_PAUSE * 2**self._retries, _LONGEST_PAUSE))
        self._retries += 1
        self._note_asking_again("the server was busy or broke off")
        if isinstance(error, errors.StreamEndedError):  # it may have been restarted
            self._server.doubt(self._task.model)
            self._surveyed = False

    def _note_asking_again(self, reason: str) -> None:
        self._findings.append(Finding(Kind.ASKED_AGAIN, f"Asked again, because {reason}."))

    def _conclude(self, prompt: Prompt, attempt: Attempt, reply: Reply, *, full: bool) -> Reply:
        window, calls = self._window, reply.tool_calls
        findings = [*window.findings(), *self._findings, *reply.report.findings]
        if full:
            reply = replace(reply, finish_reason="length")
            message = "The reply ran into the context window, not into num_predict."
            findings.append(Finding(Kind.WINDOW_FULL, message, {"window": window.tokens}))
        findings += self._follow_ups.accept(prompt, attempt, reply)
        if len(self._plan.messages) < len(self._task.messages):
            kept = set(map(id, self._plan.messages))
            gone = [i for i, message in enumerate(self._task.messages) if id(message) not in kept]
            message = f"Dropped the {len(gone)} oldest messages to fit the window."
            findings.append(Finding(Kind.MESSAGES_DROPPED, message, {"positions": gone}))
        if calls[1:] and not self._task.request.parallel_tool_calls:
            message = f"Kept the first of {len(calls)} calls, as parallel calls are off."
            details = {"tools": [call.name for call in calls[1:]]}
            findings.append(Finding(Kind.CALLS_DROPPED, message, details))
            calls = calls[:1]
        report = Report(tuple(findings), window.tokens, self._attempts)
        return replace(reply, tool_calls=calls, report=report)
