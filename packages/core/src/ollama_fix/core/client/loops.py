"""One async HTTP client for each event loop, since connections cannot move between loops."""

from collections.abc import AsyncGenerator, Callable
from typing import Any, Protocol


class _Closable(Protocol):
    async def aclose(self) -> None: ...


def on_asyncio() -> bool:
    """Whether this thread is running an asyncio loop."""
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class PerLoop[C: _Closable]:
    def __init__(self, make: Callable[[], C]) -> None:
        self._make = make
        self._clients: dict[Any, tuple[C, AsyncGenerator[None]]] = {}

    async def get(self) -> C:
        import asyncio  # here, so that sync programs do not pay for the import

        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            client = await asyncio.to_thread(self._make)  # it reads certificates from disk
            if loop not in self._clients:
                for old in [old for old in list(self._clients) if old.is_closed()]:
                    self._clients.pop(old, None)
                self._clients[loop] = client, _close_with_loop(client)
                await anext(self._clients[loop][1])
        return self._clients[loop][0]

    async def aclose(self) -> None:
        import asyncio

        if held := self._clients.pop(asyncio.get_running_loop(), None):
            await held[1].aclose()


async def _close_with_loop(client: _Closable) -> AsyncGenerator[None]:
    """`asyncio.run` closes unfinished async generators while its loop still runs."""
    try:
        yield
    finally:
        await client.aclose()
