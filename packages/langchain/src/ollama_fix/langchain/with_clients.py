"""The drop-ins that need only their `ollama` clients swapped."""

from typing import Any, Self

from langchain_ollama import OllamaEmbeddings, OllamaLLM
from pydantic import BaseModel, field_serializer, field_validator, model_validator

from ollama_fix.core import Json, Settings, resolve_host
from ollama_fix.langchain.errors import langchain_errors
from ollama_fix.ollama import AsyncFixedClient, FixedClient, check_skipped, settings_as_json


class WithFix(BaseModel):
    """The two arguments that every drop-in reads in the same way."""

    fix: Settings = Settings()

    @field_validator("fix", mode="before")
    @classmethod
    def _read_fix(cls, given: Any) -> Settings:
        with langchain_errors():
            return Settings.of(given)

    @field_serializer("fix")
    def _write_fix(self, fix: Settings) -> Json:
        return settings_as_json(fix)

    @field_validator("base_url", mode="before", check_fields=False)
    @classmethod
    def _read_host(cls, given: Any) -> Any:
        with langchain_errors():
            return resolve_host(given) if given and isinstance(given, str) else given


def client_options(model: Any) -> tuple[Json, Json]:
    """The keywords for the sync and for the async client."""
    shared = model.client_kwargs or {}
    return shared | (model.sync_client_kwargs or {}), shared | (model.async_client_kwargs or {})


def _swap_clients(model: Any, method: str) -> None:
    if not hasattr(model, "_client"):
        raise RuntimeError("This langchain-ollama keeps its client elsewhere. Upgrade ollama-fix.")
    with langchain_errors():
        check_skipped(model._client, method)
        check_skipped(model._async_client, method)
    sync, aio = client_options(model)
    model._client = FixedClient(model.base_url, fix=model.fix, **sync)
    model._async_client = AsyncFixedClient(model.base_url, fix=model.fix, **aio)


class FixedOllamaLLM(WithFix, OllamaLLM):
    """`OllamaLLM`, without a cut prompt or leaked thinking. It also takes `fix`."""

    @model_validator(mode="after")
    def _use_fixed_clients(self) -> Self:
        _swap_clients(self, "generate")
        return self

    @property
    def _identifying_params(self) -> Json:
        """The stock class has none, so that all its models share one entry in a cache."""
        given = self._generate_params("")
        options = given["options"].model_dump(exclude_none=True)
        return given | {"options": options, "fix": settings_as_json(self.fix)}


class FixedOllamaEmbeddings(WithFix, OllamaEmbeddings):
    """`OllamaEmbeddings`, where the end of a long text still counts. It also takes `fix`."""

    @model_validator(mode="after")
    def _use_fixed_clients(self) -> Self:
        _swap_clients(self, "embed")
        return self
