"""OpenAI's `/v1/embeddings`."""

import base64
import struct

from ollama_fix.core import (
    REPORT_KEY,
    Conversation,
    EmbedRequest,
    InvalidRequestError,
    Json,
    build_request,
)
from ollama_fix.gateway.route import Gateway, Route


class Embeddings(Route):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway)
        self._request = build_request(EmbedRequest, body | {"normalize": True})
        self._encoding = (body.get("encoding_format") or "float").lower()
        if self._encoding not in ("float", "base64"):
            raise InvalidRequestError('`encoding_format` must be "float" or "base64".')
        self.passes_through = not body.get("input")

    def answer(self) -> Conversation[None]:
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
