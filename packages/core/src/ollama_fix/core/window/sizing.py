"""Choose `num_ctx`: large enough, never below what the user chose, and seldom changed.

Any change reloads the model, so a window in use is kept while it fits, and then grows by a large
step. `/api/ps` is how processes agree, and a window lapses when the model unloads.
"""

from ollama_fix.core.errors import OutOfMemoryError, PromptTooLargeError
from ollama_fix.core.prompt.body import Prompt
from ollama_fix.core.report import Finding, Kind
from ollama_fix.core.request import Task
from ollama_fix.core.server.backend import Backend
from ollama_fix.core.server.probes import Loaded, Server, full_name
from ollama_fix.core.server.wire import Talk, ask
from ollama_fix.core.settings import Settings
from ollama_fix.core.window.estimate import Size, fewest_tokens, size_of_messages, size_of_text
from ollama_fix.core.window.memory import memory_of

USUAL_DEFAULT = 4096
_LARGEST_LEAP = 65536
_REPLY_ROOM = 2048
_THINKING_ROOM = 4096
_LEAST_ROOM = 256
_MARGIN = 1.1
_LEAST_WEIGHT_TO_LEARN = 200  # below this, the template outweighs the text


def _power_of_two(tokens: int) -> int:
    return max(USUAL_DEFAULT, 1 << (tokens - 1).bit_length())


def _round_up(tokens: int, step: int) -> int:
    return -(-tokens // step) * step


def largest_window(backend: Backend, settings: Settings, explicit: int | None) -> int | None:
    return min(filter(None, (backend.max_window, explicit or settings.max_ctx)), default=None)


class Window:
    """The window of one exchange. `size` is None while the server's default is in use."""

    def __init__(
        self, server: Server, task: Task, settings: Settings, backend: Backend, loaded: Loaded
    ) -> None:
        self._server, self._task, self._settings, self._backend = server, task, settings, backend
        self.memory = memory_of(server.host, backend.weights or full_name(task.model))
        self._explicit: int | None = task.options.get("num_ctx")
        self._fixed = bool(self._explicit) or not backend.has_window
        self.reply_limit: int = max(
            task.options.get("num_predict", backend.modelfile_limit or 0), 0
        )
        """The user's own limit on the reply, or 0 for none."""
        self.cap = largest_window(backend, settings, self._explicit)
        self._observable = loaded.visible and backend.reports_window
        self._loaded = loaded.window
        if not self._observable and (loaded.running or not loaded.visible):
            self._loaded = self.memory.last.get() or 0
        self.size = self.cap if self._explicit else None
        self.prompt_size = Size()
        self.estimate = self.room = self._too_small = 0
        self._factor = self.memory.factor * _MARGIN if self.memory.factor else 1
        self._out_of_memory = ""
        self._reduced = False
        self._default_in_use = 0

    @property
    def tokens(self) -> int | None:
        """The window in effect, where it is known."""
        return self.size or self._default_in_use or None

    def measure(self, prompt: Prompt) -> None:
        backend = self._backend
        fixed_text = prompt.tools + backend.system.encode()
        self.prompt_size = size_of_messages(prompt.messages) + size_of_text(fixed_text)
        self.estimate = self.prompt_size.tokens(self._factor)
        usual = _THINKING_ROOM if backend.known and backend.thinks(prompt.think) else _REPLY_ROOM
        self.room = self.reply_limit or max(usual, self.memory.room.get() or 0)

    def is_hopeless(self, prompt: Prompt) -> bool:
        """Whether loading the largest window would only pin memory for a refusal."""
        cap = self.cap
        over = cap is not None and self.estimate > cap and not self._backend.cloud
        return over and fewest_tokens(prompt.messages) > (cap or 0)

    @property
    def is_crowded(self) -> bool:
        """Whether, by a learned count, the largest window leaves next to no room for a reply."""
        cap = self.cap or 0
        return bool(cap and self.memory.factor) and self.estimate > cap - min(_LEAST_ROOM, cap // 8)

    @property
    def excess(self) -> float:
        """The weight that has to go for the prompt and a reply to fit the largest window."""
        cap = self.cap or self._too_small
        return (self.estimate + min(self.room, cap // 4) - cap) / self._factor

    def choose(self) -> Talk[None]:
        if self._fixed:
            return
        default = self._backend.modelfile_window or self.memory.default.get()
        in_use = max([self._loaded, *self.memory.active.copy().values()])
        need = max(self.estimate + self.room, self._settings.min_ctx or 0, self._too_small + 1)
        if default is None and self._backend.reports_window:
            own_cap = self._settings.max_ctx or self.memory.too_big.get()
            if max(need, in_use) <= USUAL_DEFAULT and self._backend.refuses_to_cut and not own_cap:
                self.size = None
                return
            # A large step was chosen by a client like us, with the default in mind.
            trusted = in_use >= 4 * USUAL_DEFAULT and in_use == _power_of_two(in_use)
            if self._observable and not trusted and (need > in_use or in_use <= USUAL_DEFAULT):
                default = yield from self._learn_default()
        size = max(in_use, default or 0, self._settings.min_ctx or 0)
        if need > size:
            growing = in_use and self.estimate > in_use // 3
            leap = min(_power_of_two(4 * max(in_use, self._too_small)), _LARGEST_LEAP)
            size = max(_power_of_two(need), leap if growing or self._too_small else 0)
        self.size = self._within_memory(min(size, self.cap or size), in_use)
        self.memory.active[self] = self.size
        self.memory.last.set(self.size)

    def _learn_default(self) -> Talk[int]:
        """No route reports the default, so load the model without a window and look."""
        task = self._task
        yield from ask("/api/generate", {"model": task.model, "options": task.options})
        return (yield from self._look_at_default())

    def _look_at_default(self) -> Talk[int]:
        window = (yield from self._server.loaded(self._task.model, self._backend)).window
        # A window that is in flight came from another thread, and is not the default.
        if window and window not in self.memory.active.copy().values():
            self.memory.default.set(window)
        return window

    def _within_memory(self, size: int, in_use: int) -> int:
        too_big = self.memory.too_big.get()
        if too_big is None or size < too_big:
            return size
        self._reduced = True
        least = _round_up(self.estimate + _LEAST_ROOM, _LEAST_ROOM)
        need = self.estimate + self.room
        surely_too_small = self._too_small or self.estimate * 3 // 4  # the estimate may be high
        options = [
            in_use if in_use * _MARGIN >= self.estimate else 0,
            _round_up(need, 1024),
            least,
            _round_up((surely_too_small + too_big) // 2, _LEAST_ROOM),
        ]
        if fitting := [option for option in options if surely_too_small < option < too_big]:
            return fitting[0]
        if self._out_of_memory:
            raise self.out_of_memory_error()
        return min(size, max(least, self._too_small + _LEAST_ROOM))  # memory may be free by now

    def observe(self) -> Talk[None]:
        """After a request without a window, see which one the server chose."""
        if self.size is None and self._observable and not self._fixed:
            window = yield from self._look_at_default()
            self._default_in_use = min(window, self._backend.max_window or window)

    def count(self, tokens: int) -> None:
        """Learn from the server's count of a whole prompt."""
        size = self.prompt_size
        if tokens and size.weight >= _LEAST_WEIGHT_TO_LEARN and not size.images:
            self.memory.factor = tokens / size.weight

    def outgrow(self, tokens: int = 0, reported: int = 0) -> bool:
        """The prompt, of `tokens` if known, did not fit. Is a larger window allowed?"""
        self._too_small = self.tokens or reported or USUAL_DEFAULT
        step = 1.05 if self._out_of_memory else 1.25
        self.estimate = tokens or max(self.estimate, round(self._too_small * step))
        self._factor = max(self._factor, self.estimate / max(self.prompt_size.tokens(1), 1))
        clamped = self._too_small > self.prompt_size.most + USUAL_DEFAULT and not self.cap
        return not self._fixed and not clamped and self._too_small < (self.cap or 1 << 24)

    def make_room(self, prompt_tokens: int, reply_tokens: int) -> bool:
        """The reply ran into the window. Is a larger one allowed?"""
        self.memory.room.set(2 * reply_tokens)
        self._too_small = self.tokens or prompt_tokens + reply_tokens
        limit = min(self.cap or 1 << 24, (self.memory.too_big.get() or 1 << 24) - 1024)
        return not self._fixed and self._too_small < limit

    def start_over(self) -> None:
        """The prompt has been shortened."""
        self._too_small = 0

    def step_down(self, message: str) -> None:
        """A load ran out of memory."""
        self._out_of_memory = message
        if self._fixed:
            raise self.out_of_memory_error()
        self.release()
        self._loaded = 0
        if self.size is None:
            self.memory.default.set(0)
            self._reduced = True
        else:
            self.memory.too_big.set(min(self.size, self.memory.too_big.get() or self.size))

    def release(self) -> None:
        self.memory.active.pop(self, None)

    def findings(self) -> list[Finding]:
        size, before = self.size or 0, self._loaded or self.memory.default.get() or USUAL_DEFAULT
        if self._reduced:
            message = f"A larger window does not fit in memory, so it is {size:,} tokens."
            return [Finding(Kind.WINDOW_REDUCED, message, {"to": size})]
        if self._fixed or size <= max(before, self._backend.modelfile_window or 0):
            return []
        message = f"Grew the window from {before:,} to {size:,} tokens."
        return [Finding(Kind.WINDOW_GROWN, message, {"from": before, "to": size})]

    def out_of_memory_error(self) -> OutOfMemoryError:
        window = f"a window of {self.size:,} tokens" if self.size else "its default window"
        return OutOfMemoryError(
            f"The model {self._task.model!r} does not fit in memory with {window}, and the prompt "
            f"has about {self.estimate:,} tokens (Ollama: {self._out_of_memory}). "
            f"{'Lower num_ctx' if self._explicit else 'Shorten the prompt'}, unload other models, "
            "or use a smaller model."
        )

    def overflow_error(self) -> PromptTooLargeError:
        if self.cap is None or self.cap == self._backend.max_window:
            limit, cure = "the model's maximum", "use a model with a longer context"
        elif self._explicit:
            limit, cure = "set by num_ctx", "raise or remove num_ctx"
        else:
            limit, cure = "set by max_ctx", "raise max_ctx"
        return PromptTooLargeError(
            f"The prompt, of about {self.estimate:,} tokens, exceeds the context length of "
            f"{self.cap or self._too_small:,} tokens ({limit}) for {self._task.model!r}. Shorten "
            f'or summarize it, offer fewer tools, {cure}, or set on_overflow="drop_oldest".'
        )
