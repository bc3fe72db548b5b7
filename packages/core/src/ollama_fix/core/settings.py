"""The few things that can be configured. The defaults need no tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from ollama_fix.core.errors import InvalidRequestError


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
    """Read the raw tokens through `logprobs`, to recover what the server's parser swallows."""
    retries: int = 2
    """Further tries after a busy server or a broken connection."""

    def __post_init__(self) -> None:
        for name, least in (("min_ctx", 1), ("max_ctx", 1), ("retries", 0)):
            value = getattr(self, name)
            unset = value is None and name != "retries"
            if not unset and (type(value) is not int or value < least):
                raise InvalidRequestError(f"`{name}` must be a whole number, {least} or more.")
        if self.min_ctx and self.max_ctx and self.min_ctx > self.max_ctx:
            raise InvalidRequestError("`min_ctx` is above `max_ctx`. Lower it, or raise `max_ctx`.")
        if self.on_overflow not in ("error", "drop_oldest"):
            raise InvalidRequestError('`on_overflow` must be "error" or "drop_oldest".')

    @classmethod
    def of(cls, given: "Settings | Mapping[str, Any] | None") -> "Settings":
        """Settings from the `fix=` argument of a drop-in."""
        if isinstance(given, Settings):
            return given
        names = [field.name for field in fields(cls)]
        if not isinstance(given, Mapping | None) or set(given or ()) - set(names):
            raise InvalidRequestError(f"`fix` takes Settings, or a dict of: {', '.join(names)}.")
        return cls(**(given or {}))
