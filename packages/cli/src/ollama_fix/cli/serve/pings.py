"""Keep a stream alive while the model is silent, as it is while it reads a long prompt."""

import contextlib
from collections.abc import AsyncGenerator, Callable

import anyio
from anyio.abc import TaskGroup

from ollama_fix.core import OllamaFixError

PING_SECONDS = 10.0


async def with_pings(
    frames: AsyncGenerator[bytes], ping: Callable[[], bytes], tasks: TaskGroup
) -> AsyncGenerator[bytes]:
    sender, receiver = anyio.create_memory_object_stream[bytes | OllamaFixError](1)

    async def pump() -> None:
        with sender, contextlib.suppress(anyio.BrokenResourceError):
            try:
                async with contextlib.aclosing(frames):
                    async for frame in frames:
                        await sender.send(frame)
            except OllamaFixError as error:
                await sender.send(error)

    tasks.start_soon(pump)
    with receiver, contextlib.suppress(anyio.EndOfStream):
        while True:
            item: bytes | OllamaFixError | None = None
            with anyio.move_on_after(PING_SECONDS):
                item = await receiver.receive()
            if isinstance(item, OllamaFixError):
                raise item
            yield ping() if item is None else item
