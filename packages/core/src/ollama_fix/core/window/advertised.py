"""The window to tell a framework that packs or summarizes prompts to fit one.

It depends only on the model and the settings, never on what is loaded, so it is stable.
"""

from ollama_fix.core.server.backend import Backend
from ollama_fix.core.settings import Settings
from ollama_fix.core.window.sizing import largest_window

_UNKNOWN_MAXIMUM = 8192
_STEPS = (32768, 16384)
# Frameworks count with another tokenizer. A wrong count costs a reload where the window can
# still grow, and an error where it cannot.
_SHARE_WITH_HEADROOM = 0.75
_SHARE_AT_THE_LIMIT = 0.6


def usable_window(backend: Backend, settings: Settings, num_ctx: int | None = None) -> int:
    largest = largest_window(backend, settings, num_ctx) or _UNKNOWN_MAXIMUM
    chosen = max(settings.min_ctx or 0, backend.modelfile_window or 0)
    if num_ctx or settings.max_ctx or backend.cloud:
        chosen = largest
    target = max(chosen, next((step for step in _STEPS if step < largest), largest))
    return int(min(target * _SHARE_WITH_HEADROOM, largest * _SHARE_AT_THE_LIMIT))
