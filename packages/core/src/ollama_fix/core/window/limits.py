"""The largest window that a request may have, and the errors for a prompt that needs more."""

from dataclasses import dataclass

from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.types.errors import OutOfMemoryError, PromptTooLargeError
from ollama_fix.core.types.settings import Settings


def largest_window(info: ModelInfo, settings: Settings, num_ctx: int | None = None) -> int | None:
    """None if neither the server nor the caller has said. It never depends on what is loaded."""
    return min(filter(None, (info.max_window, num_ctx or settings.max_ctx)), default=None)


@dataclass(frozen=True)
class Ceiling:
    model: str
    info: ModelInfo
    settings: Settings
    num_ctx: int | None

    @property
    def tokens(self) -> int | None:
        return largest_window(self.info, self.settings, self.num_ctx)

    def overflow(self, prompt: int, tried: int, *, has_old_turns: bool) -> PromptTooLargeError:
        if self.tokens in (None, self.info.max_window):
            limit, cure = "the most that it was trained for", "use a model with a longer context"
        elif self.num_ctx:
            limit, cure = "set by num_ctx", "raise or remove num_ctx"
        else:
            limit, cure = "set by max_ctx", "raise max_ctx"
        if has_old_turns and self.settings.on_overflow == "error":
            cure += ', or set on_overflow="drop_oldest"'
        window = self.tokens or tried
        # Claude Code knows an overflow only by the first sentence, and LiteLLM by the second.
        return PromptTooLargeError(
            f"The prompt is too long: {max(prompt, window + 1)} tokens > {window} maximum, by "
            f"estimate. This model's maximum context length is {limit}. Shorten the prompt, or "
            f"{cure}."
        )

    def out_of_memory(self, prompt: int, tried: int | None, said: str) -> OutOfMemoryError:
        window = f"a window of {tried:,} tokens" if tried else "its default window"
        return OutOfMemoryError(
            f"The model {self.model!r} does not fit in memory with {window}, and the prompt "
            f"has about {prompt:,} tokens (Ollama: {said}). "
            f"{'Lower num_ctx' if self.num_ctx else 'Shorten the prompt'}, unload other models, "
            "or use a smaller model."
        )
