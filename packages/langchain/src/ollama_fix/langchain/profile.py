"""The model's profile, from what the server says about it."""

from collections.abc import Iterator
from typing import Any

from ollama_fix.core import Client, largest_window

_FROM_THE_SERVER = ("max_input_tokens", "image_inputs", "reasoning_output")


class Profile(dict[str, Any]):
    """The server is asked when a fact is wanted, and again for as long as it does not know.

    `structured_output` is left out. It would move `create_agent` from its tool strategy to
    `format`, under which small models invent an answer and call nothing.
    """

    def __init__(self, client: Client, model: str, num_ctx: int | None) -> None:
        super().__init__(tool_calling=True)
        self._source: tuple[Client, str, int | None] | None = client, model, num_ctx

    def complete(self, *, ask: bool = True) -> None:
        if self._source is None:
            return
        client, model, num_ctx = self._source
        if not (info := client.describe(model) if ask else client.server.described(model)):
            return
        if window := largest_window(info, client.settings, num_ctx):
            self["max_input_tokens"] = window
        if info.known:
            self.update(image_inputs=info.vision, reasoning_output=info.thinking)
            self._source = None

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default

    def __contains__(self, key: object) -> bool:
        if key in _FROM_THE_SERVER:
            self.complete()
        return super().__contains__(key)

    def __missing__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return self[key]

    def __iter__(self) -> Iterator[str]:
        self.complete()
        return super().__iter__()

    def keys(self) -> Any:
        self.complete()
        return super().keys()

    def items(self) -> Any:
        self.complete()
        return super().items()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
