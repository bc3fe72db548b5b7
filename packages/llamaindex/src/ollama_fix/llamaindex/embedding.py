"""`FixedOllamaEmbedding`."""

import inspect
from typing import Any

from llama_index.embeddings.ollama import OllamaEmbedding
from pydantic import Field, field_serializer

from ollama_fix.core import Json, Settings, resolve_host
from ollama_fix.ollama import (
    AsyncFixedClient,
    FixedClient,
    check_skipped,
    settings_as_json,
    stock_errors,
)


class FixedOllamaEmbedding(OllamaEmbedding):  # type: ignore[misc]
    """`OllamaEmbedding`, where the end of a long text still counts. It also takes `fix`."""

    fix: Settings = Field(default=Settings(), description="Settings of ollama-fix.")

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        *args: Any,
        fix: Settings | Json | None = None,
        **kwargs: Any,
    ) -> None:
        with stock_errors():
            host, kwargs["fix"] = resolve_host(base_url), Settings.of(fix)
        given = inspect.signature(super().__init__).bind(model_name, host, *args, **kwargs)
        super().__init__(*given.args, **given.kwargs)
        if not hasattr(self, "_client"):
            raise RuntimeError(
                "This OllamaEmbedding keeps its client elsewhere. Upgrade ollama-fix."
            )
        with stock_errors():
            for name in "_client", "_async_client":
                check_skipped(getattr(self, name), "embed")
        options = given.arguments.get("client_kwargs") or {}
        self._client = FixedClient(host, fix=self.fix, **options)
        self._async_client = AsyncFixedClient(host, fix=self.fix, **options)

    @field_serializer("fix")
    def _write_fix(self, fix: Settings) -> Json:
        return settings_as_json(fix)

    @classmethod
    def class_name(cls) -> str:
        return "FixedOllamaEmbedding"
