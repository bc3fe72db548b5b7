"""Two thin drivers that move a conversation's bytes, and hang up when the caller stops reading.

They work with `httpx` and with its fork `httpx2`, which the OpenAI SDK uses.
"""

import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Generator, Iterator
from typing import Any, Protocol, TypeVar

from ollama_fix.core import errors
from ollama_fix.core.events import Event
from ollama_fix.core.server.wire import READ, Send, Sleep, Talk

T = TypeVar("T")


class Response(Protocol):
    status_code: int

    def iter_bytes(self) -> Iterator[bytes]: ...
    def aiter_bytes(self) -> AsyncIterator[bytes]: ...
    def close(self) -> None: ...
    async def aclose(self) -> None: ...


def name_failure(error: Exception, host: str) -> Exception:
    """The named error for a transport's exception. Any other exception is returned as it is."""
    kinds = {kind.__name__ for kind in type(error).__mro__}
    what = type(error).__name__
    named: Exception
    if "TimeoutException" in kinds:
        named = errors.ServerTimeoutError(
            f"Ollama at {host} timed out ({what}). A large model can take minutes to load and to "
            "read a prompt: raise the timeout."
        )
    elif kinds & {"ConnectError", "ProxyError"}:
        named = errors.ServerUnavailableError(
            f"Cannot connect to Ollama at {host} ({error}). Start it with `ollama serve`, or set "
            "OLLAMA_HOST to where it runs."
        )
    elif "LocalProtocolError" in kinds:  # its message would quote the header, and so the key
        return errors.InvalidRequestError(
            "A header is not valid HTTP. Look for a line break in it."
        )
    elif "RequestError" in kinds:
        named = errors.StreamEndedError(
            f"The connection to Ollama at {host} broke before the reply was complete ({what}). "
            "Try again, and see the server's log for a crash."
        )
    else:
        return error
    named.__cause__ = error
    return named


def drive(talk: Talk[T], send: Callable[[Send], Response], host: str) -> Generator[Event, None, T]:
    response: Response | None = None
    chunks: Iterator[bytes] = iter(())
    try:
        step = next(talk)
        while True:
            result: Any = None
            if step is not READ and not isinstance(step, Send | Sleep):
                yield step  # type: ignore[misc]
                step = next(talk)
                continue
            try:
                if step is READ:
                    result = next(chunks, b"")
                elif isinstance(step, Sleep):
                    time.sleep(step.seconds)
                elif isinstance(step, Send):
                    if response is not None:
                        response.close()
                    response = send(step)
                    chunks, result = response.iter_bytes(), response.status_code
            except Exception as error:
                step = talk.throw(name_failure(error, host))
            else:
                step = talk.send(result)
    except StopIteration as stop:
        value: T = stop.value
        return value
    finally:
        talk.close()
        if response is not None:
            response.close()


async def adrive(
    talk: Talk[Any], send: Callable[[Send], Awaitable[Response]], host: str
) -> AsyncGenerator[Event, None]:
    import anyio  # here, so that sync programs do not pay for the import

    response: Response | None = None
    chunks: Any = None

    async def hang_up() -> None:
        if response is not None:
            with anyio.CancelScope(shield=True):
                await response.aclose()
                await chunks.aclose()

    try:
        with contextlib.closing(talk), contextlib.suppress(StopIteration):
            step = next(talk)
            while True:
                result: Any = None
                if step is not READ and not isinstance(step, Send | Sleep):
                    yield step  # type: ignore[misc]
                    step = next(talk)
                    continue
                try:
                    if step is READ:
                        result = await anext(chunks, b"")
                    elif isinstance(step, Sleep):
                        await anyio.sleep(step.seconds)
                    elif isinstance(step, Send):
                        await hang_up()
                        response = await send(step)
                        chunks, result = response.aiter_bytes(), response.status_code
                except Exception as error:
                    step = talk.throw(name_failure(error, host))
                else:
                    step = talk.send(result)
    finally:
        await hang_up()
