"""Take a request back when its patience ends before its status has come."""

import contextlib
import time
from collections.abc import Awaitable, Iterator
from types import ModuleType
from typing import Any

from ollama_fix.core.server.orders import Patience, RecalledError

_POLL_SECONDS = 0.1


@contextlib.contextmanager
def impatient(request: Any, patience: Patience | None, library: ModuleType) -> Iterator[None]:
    """For a sync `send` to put around its wait. A shorter timeout of the caller's stands."""
    timeouts = dict(request.extensions.get("timeout", {}))
    usual = timeouts.get("read")
    if patience is None or (usual is not None and usual <= patience.seconds):
        yield
        return
    timeouts["read"] = patience.seconds
    request.extensions = {**request.extensions, "timeout": timeouts}
    try:
        yield
    except library.ReadTimeout:
        raise RecalledError from None
    timeouts["read"] = usual  # for the body


async def within_patience(sending: Awaitable[Any], patience: Patience | None) -> Any:
    """The response."""
    if patience is None:
        return await sending
    import anyio

    async def watch() -> None:
        started = time.monotonic()
        while not patience.is_over(time.monotonic() - started):  # noqa: ASYNC110 (set by threads)
            await anyio.sleep(_POLL_SECONDS)
        group.cancel_scope.cancel()

    outcome: Any = RecalledError()
    try:
        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            try:
                outcome = await sending
            except Exception as error:  # or the group would wrap it
                outcome = error
            group.cancel_scope.cancel()
    except BaseException:
        if not isinstance(outcome, Exception):  # the caller was cancelled just as it came
            with anyio.CancelScope(shield=True):
                await outcome.aclose()
        raise
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
