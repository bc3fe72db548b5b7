"""OpenAI's `/v1/embeddings`."""

import base64
import struct

from ollama_fix.core import (
    REPORT_KEY,
    EmbedRequest,
    InvalidRequestError,
    Json,
    Streaming,
    build_request,
)
from ollama_fix.gateway.bodies import Body
from ollama_fix.gateway.route import Route
from ollama_fix.gateway.wire import read


class _Body(Body, kw_only=True):
    input: str | Json | list[str | Json] = ""
    dimensions: int | None = None
    truncate: bool | None = None
    encoding_format: str = ""

    ignored = ("user",)


class Embeddings(Route):
    path = "/v1/embeddings"

    def translate(self, given: Json) -> None:
        body = read(_Body, given)
        self._request = build_request(EmbedRequest, body.keywords())
        self._encoding = body.encoding_format.lower() or "float"
        if self._encoding not in ("float", "base64"):
            raise InvalidRequestError('`encoding_format` must be "float" or "base64".')
        self.passes_through = not body.input

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        result = yield from self.gateway.server.embed(self._request, self.gateway.settings)
        self.report, tokens = result.report, result.stats.get("prompt_eval_count", 0)
        yield {
            "object": "list",
            "data": [
                {"object": "embedding", "embedding": self._encoded(vector), "index": index}
                for index, vector in enumerate(result.vectors)
            ],
            "model": self.model,
            "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
            REPORT_KEY: result.report.to_dict(),
        }

    def _encoded(self, vector: list[float]) -> list[float] | str:
        if self._encoding == "float":
            return vector
        return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
