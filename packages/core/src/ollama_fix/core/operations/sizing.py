"""The window of one exchange: gather what is known, let `choose` decide, and learn from it."""

from dataclasses import replace

from ollama_fix.core.prompt.task import Task
from ollama_fix.core.server.catalog import Catalog, Entry
from ollama_fix.core.server.failures import RefusalError
from ollama_fix.core.server.steps import Conversation, ask
from ollama_fix.core.types.errors import PromptTooLargeError
from ollama_fix.core.types.jsonio import Json
from ollama_fix.core.types.report import Finding, Kind
from ollama_fix.core.types.settings import Settings
from ollama_fix.core.window.choice import ESTIMATE_MARGIN, USUAL_DEFAULT, Situation, choose
from ollama_fix.core.window.estimate import Size
from ollama_fix.core.window.limits import Ceiling
from ollama_fix.core.window.store import Memory, Ticket

_LEAST_WEIGHT_TO_LEARN = 200  # below this, the template outweighs the text
_UNLIMITED = 1 << 24


class Sizer:
    def __init__(
        self, catalog: Catalog, entry: Entry, memory: Memory, task: Task, settings: Settings
    ) -> None:
        self._catalog, self._entry, self._task, self.memory = catalog, entry, task, memory
        self._info, self._settings = entry.info, settings
        self.ceiling = Ceiling(task.model, entry.info, settings, task.options.get("num_ctx"))
        self._fixed = bool(self.ceiling.num_ctx) or not entry.info.has_window
        least = max(settings.min_ctx or 0, task.min_ctx)
        self._now = Situation(
            0, 0, least=least, least_grows=least == task.min_ctx > 0, most=self.ceiling.tokens
        )
        self.size = Size()
        self._factor = memory.factor * ESTIMATE_MARGIN if memory.factor else 1
        self._found = 0  # the window in use before this exchange
        self._expects_load = self._seen_running = self._reduced = False
        self._out_of_memory = ""
        self.ticket = Ticket()
        self.num_ctx = self.ceiling.tokens if self.ceiling.num_ctx else None
        """What to send. None leaves the server's default."""
        self.loads = 0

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
        return self._info.modelfile_window or self.memory.default

    def measure(self, size: Size, room: int, *, at_least: int = 0) -> None:
        self.size = size
        self._now = replace(self._now, prompt=max(size.tokens(self._factor), at_least), room=room)

    def excess(self) -> float:
        """The weight that has to go for the prompt and a reply to fit the largest window."""
        cap = self.ceiling.tokens or self._now.too_small
        return (self.estimate + cap // 4 - cap) / self._factor

    def choose(self) -> Conversation[None]:
        memory, info = self.memory, self._info
        if not self._fixed:
            if memory.doubtful or not self._entry.checked:
                yield from self._look()
            self._found = self._found or memory.window
            need = max(self.estimate + self._now.room, self._now.least)
            # A long prompt must not get less than the user's default. No route reports that.
            matters = need > USUAL_DEFAULT or self._settings.max_ctx or not info.refuses_to_cut
            unknown = self._default is None and memory.window <= USUAL_DEFAULT
            if matters and unknown and info.reports_window:
                yield from self._learn_default()
            self._decide()
        size = self.tokens or USUAL_DEFAULT
        self._expects_load |= size != memory.window
        memory.window, memory.tight = 0 if self._task.unloads else size, self._reduced
        if self.ticket not in memory.tickets:
            memory.tickets.append(self.ticket)

    def _decide(self) -> None:
        memory, info, default = self.memory, self._info, self._default
        now = replace(self._now, in_use=memory.window, in_use_is_tight=memory.tight)
        usual = default or USUAL_DEFAULT
        if (size := choose(replace(now, default=usual))) is None:
            raise self.ceiling.out_of_memory(now.prompt, now.too_big, self._out_of_memory)
        self._reduced |= memory.tight and size == memory.window
        if now.prompt + now.room > usual:
            memory.reloads = 0
        # Without `num_ctx`, we share a loaded model with clients that send none.
        is_default = size == min(usual, info.max_window or usual) and default != 0
        may_be_larger = default is None and self._settings.max_ctx
        self.num_ctx = None if is_default and info.refuses_to_cut and not may_be_larger else size

    @property
    def _may_look(self) -> bool:
        """`/api/ps` can crash a server that is loading or unloading, so not while we make it."""
        others = any(ticket is not self.ticket for ticket in self.memory.tickets)
        return not (others or self._task.unloads)

    def _look(self) -> Conversation[None]:
        if self._may_look:
            self._entry.checked = True
            task = self._task
            loaded = yield from self._catalog.loaded(task.model, self._info, task.conversation)
            self.memory.doubtful = False
            if loaded:
                self.memory.see(loaded)
                self._seen_running = loaded.running and loaded.window == self.memory.window

    def _learn_default(self) -> Conversation[None]:
        if self._may_look and not self._now.too_small:
            task = self._task
            yield from ask(
                "/api/generate", {"model": task.model, "options": task.options}, task.conversation
            )
            yield from self._look_at_default()

    def _look_at_default(self) -> Conversation[None]:
        task, memory = self._task, self.memory
        if self._may_look and memory.window <= USUAL_DEFAULT:
            loaded = yield from self._catalog.loaded(task.model, self._info, task.conversation)
            if loaded is None:
                memory.default = 0 if not self._info.refuses_to_cut else USUAL_DEFAULT
            elif loaded.window and self._may_look and memory.window <= USUAL_DEFAULT:
                memory.default = loaded.window
                memory.window = loaded.window if memory.window else 0

    def observe(self) -> Conversation[None]:
        """After a request without a window, see once which one the server chose."""
        if self.num_ctx is None and self._default is None and not self._fixed:
            yield from self._look_at_default()

    def note_load(self, seconds: float) -> None:
        """A load that we did not cause shows that someone else has changed the model."""
        memory, warm = self.memory, self._seen_running and not self._expects_load
        if self._info.has_window and memory.was_loaded(seconds, seen_running=warm):
            self.loads += 1
            if not (self._expects_load or self._task.unloads):
                memory.reloads, memory.doubtful = memory.reloads + 1, True
                self._catalog.forget(self._task.model)
        self._expects_load = self._seen_running = False

    def expect_load(self) -> None:
        self._expects_load = True

    def count(self, tokens: int) -> None:
        """Learn from the server's count of a whole prompt."""
        size = self.size
        if tokens and size.weight >= _LEAST_WEIGHT_TO_LEARN and not size.images:
            self.memory.factor = tokens / size.weight

    def outgrow(self, refusal: RefusalError) -> bool:
        """The prompt did not fit. Is a larger window allowed?"""
        tried = refusal.number("n_ctx") or self.tokens or USUAL_DEFAULT
        if self.num_ctx is None and tried > max(self.size.most, USUAL_DEFAULT):
            # It would have fitted, so what we took for the default was another client's window.
            tried, self.memory.default, self.memory.window = USUAL_DEFAULT, None, 0
        step = 1.05 if self._out_of_memory else 1.25
        estimate = refusal.number("n_prompt_tokens") or max(self.estimate, round(tried * step))
        self._factor = max(self._factor, estimate / max(self.size.tokens(1), 1))
        self._now = replace(self._now, prompt=estimate, too_small=tried)
        # With no known maximum, a window that surely holds the prompt must have been clamped.
        clamped = not self.ceiling.tokens and tried > self.size.most + USUAL_DEFAULT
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
        self.memory.window = self._found if self._found != self.tokens else 0
        if self.num_ctx is None:
            self.memory.default = 0
        else:
            self._now = replace(self._now, too_big=self.num_ctx)

    def fail(self) -> None:
        """The window that was chosen may never have been loaded."""
        if self._expects_load and self.memory.tickets == [self.ticket]:
            self.memory.window, self.memory.tight = self._found, False

    def release(self) -> None:
        if self.ticket in self.memory.tickets:
            self.memory.tickets.remove(self.ticket)

    def overflow_error(self) -> PromptTooLargeError:
        return self.ceiling.overflow(self.estimate, self._now.too_small)

    def findings(self) -> list[Finding]:
        size, before = self.num_ctx or 0, self._found or self._default or USUAL_DEFAULT
        if self._out_of_memory:
            message = f"A larger window does not fit in memory, so it is {size:,} tokens."
            return [Finding(Kind.WINDOW_REDUCED, message, {"to": size})]
        if self._fixed or size <= max(before, self._default or 0):
            return []
        message = f"Grew the window from {before:,} to {size:,} tokens."
        return [Finding(Kind.WINDOW_GROWN, message, {"from": before, "to": size})]
