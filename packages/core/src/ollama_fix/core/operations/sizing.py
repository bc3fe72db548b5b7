"""The window of one request: gather what is known, let `choose` decide, and learn from it."""

from dataclasses import replace

from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.prompt.task import Task
from ollama_fix.core.server.catalog import Catalog, Loaded, Variant
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import Conversation, ask
from ollama_fix.core.types.errors import PromptTooLargeError
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.settings import Settings
from ollama_fix.core.window.choice import USUAL_DEFAULT, Situation, choose, is_called_for
from ollama_fix.core.window.counts import Counted, Forecast, Outline
from ollama_fix.core.window.estimate import Size
from ollama_fix.core.window.limits import Ceiling
from ollama_fix.core.window.memory import Ticket, Window
from ollama_fix.core.window.rereading import rereading
from ollama_fix.core.window.store import Store
from ollama_fix.core.window.trimming import excess_weight

_AGENTS_TOOLS = 8000  # bytes of definitions, which fill half of the usual default
_UNLIMITED = 1 << 24


def variant_of(task: Task) -> Variant:
    return Variant(task.model, task.runner or "")


class Sizer:
    def __init__(
        self, catalog: Catalog, store: Store, info: ModelInfo, task: Task, settings: Settings
    ) -> None:
        self._catalog, self._info, self._task, self._settings = catalog, info, task, settings
        self.memory, self.ticket = store.memory(catalog.host, task.model, info), Ticket()
        self.memory.wake()
        self._counts = store.counts(catalog.host, task.model, info)
        self.ceiling = Ceiling(task.model, info, settings, task.options.get("num_ctx"))
        self._fixed = bool(self.ceiling.num_ctx) or not info.has_window
        self._now = Situation(
            0, 0, least=settings.min_ctx or 0, asked=task.min_ctx, most=self.ceiling.tokens
        )
        self._outline, self._prompt = Outline(0, (), Size()), Prompt("", {}, [])
        self.forecast = Forecast()
        self._least_density = 0.0  # that a refusal of this very prompt has shown
        self._found = 0  # the window in use before this request
        self._looked = self._seen_running = self._reduced = False
        self._out_of_memory = ""
        self._reread: Finding | None = None
        self.num_ctx = self.ceiling.tokens if self.ceiling.num_ctx else None
        """What to send. None leaves the server's default."""
        self.loads = 0
        self.expects_load = False

    @property
    def estimate(self) -> int:
        return self._now.prompt

    @property
    def tokens(self) -> int | None:
        """The window in effect, where it is known."""
        default = self._default if self._info.has_window else None
        return self.num_ctx or (min(default, self._info.max_window or default) if default else None)

    @property
    def options(self) -> Json:
        return {"num_ctx": self.num_ctx} if self.num_ctx else {}

    @property
    def _default(self) -> int | None:
        return self._info.modelfile_window or self.memory.window.default

    @property
    def _need(self) -> int:
        return max(self.estimate + self._now.room, self._now.least, self._now.asked)

    def measure(self, prompt: Prompt, outline: Outline, room: int, *, at_least: int = 0) -> None:
        self._outline, self._prompt = outline, prompt
        self.forecast = self._counts.forecast(self._task.conversation, outline, prompt.messages)
        tokens = max(self.forecast.likely, outline.size.tokens(self._least_density), at_least)
        is_agents = len(prompt.tools) >= _AGENTS_TOOLS
        self._now = replace(self._now, prompt=tokens, room=room, is_agents=is_agents)

    def excess(self) -> float:
        """The weight that has to go for the prompt and a reply to fit the largest window."""
        cap = self.ceiling.tokens or self._now.too_small
        return excess_weight(self._outline.size.tokens(1), self.estimate, cap)

    def choose(self) -> Conversation[None]:
        if not self._fixed:
            known, usual = self.memory.window, self._now.asked or self._default or USUAL_DEFAULT
            # A window that is only remembered may have been unloaded, and must not come back.
            called_for = is_called_for(known.size, self._need, usual)
            if known.doubtful or not (called_for or self._looked):
                yield from self.look(keeps=self._need if called_for else 0)
            self._found = self._found or self.memory.window.size
            if self._wants_default():
                yield from self._learn_default()
        self.memory.claim(self.ticket, self._decide)

    def look(self, keeps: int = 0) -> Conversation[None]:
        """Ask what is loaded. A window too small for `keeps` tokens does not replace ours."""
        if not self._may_look:
            return
        self._looked, ours = True, self.memory.window.size
        loaded = yield from self.loaded()
        if loaded and loaded.window < ours and (loaded.window or not loaded.running):
            # Behind a balancer, that may have been another host than the one that has ours.
            loaded = max(loaded, (yield from self.loaded()) or loaded, key=lambda a: a.window)
        unsaid = loaded is None or (loaded.running and loaded.window < max(min(keeps, ours), 1))
        self.memory.see(self.ticket, ours if unsaid or not loaded else loaded.window)
        self._seen_running = bool(loaded and loaded.window == self.memory.window.size > 0)

    def _decide(self, known: Window) -> Window:
        if not self._fixed:
            info, default = self._info, self._default
            usual = default or USUAL_DEFAULT
            now = replace(self._now, in_use=known.size, in_use_is_tight=known.tight, default=usual)
            if (size := choose(now)) is None:
                raise self.ceiling.out_of_memory(now.prompt, now.too_big, self._out_of_memory)
            self._reduced |= known.tight and size == known.size
            # Without `num_ctx`, we share a loaded model with clients that send none.
            is_default = size == min(usual, info.max_window or usual) and default != 0
            may_be_larger = default is None and self._settings.max_ctx
            unnamed = is_default and info.refuses_to_cut and not (may_be_larger or now.asked)
            self.num_ctx = None if unnamed else size
        size = self.tokens or USUAL_DEFAULT
        self.expects_load |= size != known.size
        size *= not self._task.unloads
        return Window(size, self._reduced, 0, known.default, known.doubtful)

    @property
    def _may_look(self) -> bool:
        """`/api/ps` can crash a server that is loading or unloading, so not while we make it."""
        return self.memory.is_alone(self.ticket) and not self._task.unloads

    def loaded(self) -> Conversation[Loaded | None]:
        return self._catalog.loaded(variant_of(self._task), self._info, self._task.conversation)

    def _wants_default(self) -> bool:
        """A long prompt must not get less than the user's default, which only a load reveals.

        That load is not worth its time where the user has named a window, or where an agent gets
        a roomy one anyway.
        """
        now, info, is_long = self._now, self._info, self._need > USUAL_DEFAULT
        if now.asked or (is_long and (now.is_agents or now.least == self._need)):
            return False
        matters = is_long or bool(self._settings.max_ctx) or not info.refuses_to_cut
        unknown = self._default is None and self.memory.window.size <= USUAL_DEFAULT
        return matters and unknown and info.reports_window and not now.too_small

    def _learn_default(self) -> Conversation[None]:
        if self._may_look:
            task, was_running = self._task, self._seen_running
            body = variant_of(task).fields | {"options": task.options}
            loaded = yield from ask("/api/generate", body, task.conversation)
            if loaded is not None:
                yield from self._look_at_default()
                self.loads += not was_running

    def _look_at_default(self) -> Conversation[None]:
        if self._may_look and self.memory.window.size <= USUAL_DEFAULT:
            loaded = yield from self.loaded()
            if loaded is None:
                self.memory.see_default(USUAL_DEFAULT if self._info.refuses_to_cut else 0)
            elif loaded.window and self._may_look:
                self.memory.see_default(loaded.window)

    def observe(self) -> Conversation[None]:
        """After a request without a window, see once which one the server chose."""
        if self.num_ctx is None and self._default is None and not self._fixed:
            yield from self._look_at_default()

    def note_load(self, seconds: float) -> None:
        """Count a load once: the requests that only waited for it report its time as well."""
        expected, warm = self.expects_load, self._seen_running and not self.expects_load
        self.expects_load = self._seen_running = False
        is_load = self._info.has_window and self.memory.is_load(max(seconds, 0), seen_running=warm)
        if is_load and (expected or not self.ticket.overlapped):
            self.loads += 1
            if not (expected or self._task.unloads):
                # Someone else has unloaded or changed the model, or restarted the server.
                self.memory.doubt(default_too=self.num_ctx is None)
                self._catalog.forget(variant_of(self._task))

    def count(self, tokens: int, *, cached: int | None = None, seconds: float = 0) -> None:
        """Learn from the server's count of a whole prompt."""
        if tokens and not self._prompt.fields.get("truncate"):
            chat, messages = self._task.conversation, self._prompt.messages
            earlier, now = self._counts.latest(chat), Counted(self._outline, tokens)
            self._counts.learn(chat, now, messages)
            if earlier and cached is not None and not self._reread:
                self._reread = rereading(earlier, now, messages, cached, seconds, self.loads)

    def outgrow(self, refusal: RefusalError) -> bool:
        """The prompt did not fit. Is a larger window allowed?"""
        size = self._outline.size
        tried = refusal.number("n_ctx") or self.tokens or USUAL_DEFAULT
        if self.num_ctx is None and tried > max(size.most, USUAL_DEFAULT):
            # It would have fitted, so what we took for the default was another client's window.
            tried = USUAL_DEFAULT
            self.memory.doubt(default_too=True)
            self.memory.withdraw(self.ticket, 0)
        # A high guess would waste memory that is short, or drop turns that fit.
        is_first_at_ceiling = tried == self.ceiling.tokens and not self._least_density
        step = 1.05 if self._out_of_memory or is_first_at_ceiling else 1.25
        estimate = refusal.number("n_prompt_tokens") or max(self.estimate, round(tried * step))
        self._least_density = estimate / max(size.tokens(1), 1)
        self._now = replace(self._now, prompt=estimate, too_small=tried)
        # With no known maximum, a window that surely holds the prompt must have been clamped.
        clamped = not self.ceiling.tokens and tried > size.most + USUAL_DEFAULT
        return not clamped and self.make_room(tried)

    def make_room(self, window: int) -> bool:
        """`window` is too small. Is a larger one allowed?"""
        self._now = replace(self._now, too_small=max(window, self._now.too_small))
        return not self._fixed and window < (self.ceiling.tokens or _UNLIMITED)

    def start_over(self) -> None:
        """The prompt has been shortened."""
        self._now = replace(self._now, too_small=0)

    def step_down(self, refusal: RefusalError, *, may_retry: bool) -> None:
        """A load ran out of memory."""
        self._out_of_memory, self._reduced = refusal.summary, True
        if self._fixed or not may_retry:
            raise self.ceiling.out_of_memory(self.estimate, self.num_ctx, refusal.summary)
        self.memory.withdraw(self.ticket, self._found if self._found != self.tokens else 0)
        if self.num_ctx is None:
            self.memory.avoid_default()
        else:
            self._now = replace(self._now, too_big=self.num_ctx)

    def fail(self, *, server_gone: bool) -> None:
        """The window that was chosen may never have been loaded."""
        if self.expects_load:
            self.memory.withdraw(self.ticket, self._found)
        self.memory.doubt(default_too=server_gone)

    def release(self) -> None:
        self.memory.release(self.ticket)

    def overflow_error(self) -> PromptTooLargeError:
        turns = sum(message["role"] != "system" for message in self._prompt.messages)
        return self.ceiling.overflow(self.estimate, self._now.too_small, has_old_turns=turns > 1)

    def findings(self) -> list[Finding]:
        return self._window_findings() + ([self._reread] if self._reread else [])

    def _window_findings(self) -> list[Finding]:
        size, before = self.num_ctx or 0, self._found or self._default or USUAL_DEFAULT
        if self._out_of_memory:
            message = f"A larger window does not fit in memory, so it is {size:,} tokens."
            return [Finding(Kind.WINDOW_REDUCED, message, {"to": size})]
        if self._fixed or size <= max(before, self._default or 0, self._now.asked):
            return []
        message = f"Grew the window from {before:,} to {size:,} tokens."
        return [Finding(Kind.WINDOW_GROWN, message, {"from": before, "to": size})]
