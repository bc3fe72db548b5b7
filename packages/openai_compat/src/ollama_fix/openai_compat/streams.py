"""Give the SDK a chat's chunks as objects, without writing them as bytes for it to read again.

This only saves time. Were the SDK to drop the hook, it would read the same chunks as bytes.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

from openai import AsyncStream, Stream
from openai.types.chat import ChatCompletionChunk

from ollama_fix.openai_compat.intercept import Body, unread_body


class _Chunks(Stream[ChatCompletionChunk]):
    def __stream__(self) -> Iterator[ChatCompletionChunk]:
        body = unread_body(self.response)
        return _read(body, self.response) if body else super().__stream__()


class _AsyncChunks(AsyncStream[ChatCompletionChunk]):
    def __stream__(self) -> AsyncIterator[ChatCompletionChunk]:
        body = unread_body(self.response)
        return _aread(body, self.response) if body else super().__stream__()


def _read(body: Body, response: Any) -> Iterator[ChatCompletionChunk]:
    try:
        for part in body.parts():
            if isinstance(part, dict):  # and not the closing `[DONE]`
                yield ChatCompletionChunk.model_validate(part)
    finally:
        response.close()


async def _aread(body: Body, response: Any) -> AsyncIterator[ChatCompletionChunk]:
    async with aclosing(response), aclosing(body.async_parts()) as parts:
        async for part in parts:
            if isinstance(part, dict):
                yield ChatCompletionChunk.model_validate(part)


_DIRECT = {Stream[ChatCompletionChunk]: _Chunks, AsyncStream[ChatCompletionChunk]: _AsyncChunks}


def direct(stream_class: Any) -> Any:
    return _DIRECT.get(stream_class, stream_class)
