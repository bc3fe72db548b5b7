"""The few things that can be configured. The defaults need no tuning."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from ollama_fix.core.types.errors import InvalidRequestError
from ollama_fix.core.types.report import Report

_LEAST = {"min_ctx": 1, "max_ctx": 1, "retries": 0, "thinking_budget": 0}
_SWITCH_NAMES = ("strict", "tap", "ask_again")
_SWITCHES = dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(
    ("false", "no", "off"), False
)


@dataclass(frozen=True)
class Settings:
    min_ctx: int | None = None
    """The smallest window to allocate."""
    max_ctx: int | None = None
    """The largest window to allocate. Unset, it is the model's maximum."""
    on_overflow: Literal["error", "drop_oldest"] = "error"
    """What happens to a prompt that does not fit the largest window."""
    strict: bool = False
    """Accept only calls that the server parsed. False ones are still withdrawn."""
    tap: bool = True
    """Generate past the server's parser where that could swallow or invent a call."""
    retries: int = 2
    """Further tries after a busy server or a broken connection."""
    thinking_budget: int | None = None
    """The tokens that a model may think for, unless the request has a budget of its own."""
    ask_again: bool = True
    """Off, a reply is one generation. Calls in it are still recovered, and false ones withdrawn."""
    on_report: Callable[[Report], object] | None = None
    """Gets each report before any call is released. What it raises reaches the caller."""

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            unset = value is None and name != "retries"
            if not unset and (type(value) is not int or value < least):
                raise InvalidRequestError(f"`{name}` must be a whole number, {least} or more.")
        for name in _SWITCH_NAMES:
            if not isinstance(getattr(self, name), bool):
                raise InvalidRequestError(f"`{name}` must be True or False.")
        if self.on_report is not None and (
            not callable(self.on_report) or inspect.iscoroutinefunction(self.on_report)
        ):
            raise InvalidRequestError("`on_report` must be a plain function that takes a report.")
        if self.thinking_budget and not self.ask_again:
            raise InvalidRequestError(
                "`thinking_budget` needs a second generation. Remove it, or leave `ask_again` on."
            )
        if self.min_ctx and self.max_ctx and self.min_ctx > self.max_ctx:
            raise InvalidRequestError("`min_ctx` is above `max_ctx`. Lower it, or raise `max_ctx`.")
        if self.on_overflow not in ("error", "drop_oldest"):
            raise InvalidRequestError('`on_overflow` must be "error" or "drop_oldest".')

    @classmethod
    def of(cls, given: Settings | Mapping[str, Any] | None) -> Settings:
        """Settings from the `fix=` argument of a drop-in."""
        if isinstance(given, Settings):
            return given
        names = [field.name for field in fields(cls)]
        if not isinstance(given, Mapping | None) or set(given or ()) - set(names):
            raise InvalidRequestError(f"`fix` takes Settings, or a dict of: {', '.join(names)}.")
        values = {name: _as_written(value) for name, value in (given or {}).items()}
        switches = {
            name: bool(values[name]) for name in _SWITCH_NAMES if values.get(name) in (0, 1)
        }
        values |= switches
        return cls(**values)


def _as_written(value: Any) -> Any:
    """Settings often come from a file or the environment, where every value is text."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    return int(text) if text.isdecimal() else _SWITCHES.get(text, text)
