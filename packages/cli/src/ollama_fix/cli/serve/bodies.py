"""Read the body of a request that is to be fixed, up to a limit."""

import io
from collections.abc import AsyncIterator
from compression import zstd

from starlette.datastructures import Headers

from ollama_fix.core import InvalidRequestError, LimitError

LARGEST_BODY_BYTES = 64 * 1024 * 1024


async def read_body(headers: Headers, chunks: AsyncIterator[bytes]) -> bytes:
    _check(int(headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        _check(len(body))
    if headers.get("content-encoding", "").strip().lower() != "zstd":
        return bytes(body)
    try:
        with zstd.open(io.BytesIO(body)) as reader:
            plain = reader.read(LARGEST_BODY_BYTES + 1)
    except zstd.ZstdError, EOFError:
        raise InvalidRequestError("The body is not zstd, as its Content-Encoding says.") from None
    _check(len(plain))
    return plain


def _check(size: int) -> None:
    if size > LARGEST_BODY_BYTES:
        raise LimitError(
            f"The request is over {LARGEST_BODY_BYTES >> 20} MiB. Send fewer or smaller images.",
            status=413,
        )
