"""Carry out a conversation's orders, and hang up before a pause or when the caller stops reading.

`library` is the HTTP package that `send` uses: `httpx`, or its fork `httpx2`.
"""

import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Generator, Iterator
from types import ModuleType
from typing import Any, Protocol

from ollama_fix.core.client.recalls import within_patience
from ollama_fix.core.server.orders import READ, Conversation, Send, Sleep, Streaming
from ollama_fix.core.types import errors


class Response(Protocol):
    status_code: int

    def iter_bytes(self) -> Iterator[bytes]: ...
    def aiter_bytes(self) -> AsyncIterator[bytes]: ...
    def close(self) -> None: ...
    async def aclose(self) -> None: ...


def name_failure(error: Exception, host: str, library: ModuleType) -> Exception:
    """The named error for a transport's exception. Any other exception is returned as it is."""
    what = type(error).__name__
    named: Exception
    if isinstance(error, library.TimeoutException):
        named = errors.ServerTimeoutError(
            f"Ollama at {host} timed out ({what}). A large model can take minutes to load and to "
            "read a prompt: raise the timeout."
        )
    elif isinstance(error, library.ConnectError | library.ProxyError):
        named = errors.ServerUnavailableError(
            f"Cannot connect to Ollama at {host} ({error}). Start it with `ollama serve`, or set "
            "OLLAMA_HOST to where it runs."
        )
    elif isinstance(error, library.LocalProtocolError):  # its message would quote the key
        return errors.InvalidRequestError(
            "A header is not valid HTTP. Look for a line break in it."
        )
    elif isinstance(error, library.RequestError):
        named = errors.StreamEndedError(
            f"The connection to Ollama at {host} broke before the reply was complete ({what}). "
            "Try again, and see the server's log for a crash."
        )
    else:
        return error
    named.__cause__ = error
    return named


def ending_with_result[T](conversation: Conversation[T]) -> Streaming[T, None]:
    """Drivers pass on what is yielded, so this yields what is returned."""
    yield (yield from conversation)


def drive(
    conversation: Streaming[Any, Any],
    send: Callable[[Send], Response],
    host: str,
    library: ModuleType,
) -> Generator[Any]:
    response: Response | None = None
    chunks: Iterator[bytes] = iter(())

    def hang_up() -> None:
        if response is not None:
            response.close()

    try:
        with contextlib.closing(conversation), contextlib.suppress(StopIteration):
            order = next(conversation)
            while True:
                result: Any = None
                if order is not READ and type(order) not in (Send, Sleep):
                    yield order
                    order = next(conversation)
                    continue
                try:
                    if order is READ:
                        result = next(chunks, b"")
                    elif isinstance(order, Sleep):
                        hang_up()
                        time.sleep(order.seconds)
                    elif isinstance(order, Send):
                        hang_up()
                        response = send(order)
                        chunks, result = response.iter_bytes(), response.status_code
                except Exception as error:
                    order = conversation.throw(name_failure(error, host, library))
                else:
                    order = conversation.send(result)
    finally:
        hang_up()


async def adrive(
    conversation: Streaming[Any, Any],
    send: Callable[[Send], Awaitable[Response]],
    host: str,
    library: ModuleType,
) -> AsyncGenerator[Any]:
    import anyio  # here, so that sync programs do not pay for the import

    response: Response | None = None
    chunks: Any = None

    async def hang_up() -> None:
        if response is not None:
            with anyio.CancelScope(shield=True):
                await response.aclose()
                await chunks.aclose()

    try:
        with contextlib.closing(conversation), contextlib.suppress(StopIteration):
            order = next(conversation)
            while True:
                result: Any = None
                if order is not READ and type(order) not in (Send, Sleep):
                    yield order
                    order = next(conversation)
                    continue
                try:
                    if order is READ:
                        result = await anext(chunks, b"")
                    elif isinstance(order, Sleep):
                        await hang_up()
                        await anyio.sleep(order.seconds)
                    elif isinstance(order, Send):
                        await hang_up()
                        response = await within_patience(send(order), order.patience)
                        chunks, result = response.aiter_bytes(), response.status_code
                except Exception as error:
                    order = conversation.throw(name_failure(error, host, library))
                else:
                    order = conversation.send(result)
    finally:
        await hang_up()
