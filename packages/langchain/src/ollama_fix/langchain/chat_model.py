"""`FixedChatOllama`. Every LangChain hook that the adapter uses is in this file."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, closing
from dataclasses import asdict
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackHandler,
    AsyncCallbackManagerForLLMRun,
    BaseCallbackHandler,
    CallbackManagerForLLMRun,
)
from langchain_core.language_models import LanguageModelInput, ModelProfile
from langchain_core.language_models.chat_models import agenerate_from_stream, generate_from_stream
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_ollama import ChatOllama
from pydantic import PrivateAttr, model_validator

from ollama_fix.core import AsyncClient, ChatRequest, Client, InvalidRequestError, Settings
from ollama_fix.core.jsonio import Json
from ollama_fix.core.keywords import (
    KNOWN_KEYWORDS,
    OPTION_NAMES,
    build_request,
    refuse_unsupported,
)
from ollama_fix.core.server.hosts import resolve_host
from ollama_fix.core.window.advertised import usable_window
from ollama_fix.langchain.errors import langchain_errors
from ollama_fix.langchain.messages import to_chunk, to_core, to_generation

_WITHOUT_EFFECT = {"stream", "strict", "ls_structured_output_format", "structured_output_format"}
_ALIASES = {
    "max_tokens": "num_predict",
    "max_completion_tokens": "num_predict",
    "reasoning_effort": "reasoning",
}
_SILENT = (BaseCallbackHandler.on_llm_new_token, AsyncCallbackHandler.on_llm_new_token)


class FixedChatOllama(ChatOllama):
    """`ChatOllama`, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. Each reply's `response_metadata["ollama_fix"]` says
    what was repaired.
    """

    fix: Settings = Settings()

    _core: tuple[Any, Client, AsyncClient] | None = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _read_arguments(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        with langchain_errors():
            refuse_unsupported(given)
            values = {field: given[alias] for alias, field in _ALIASES.items() if alias in given}
            values |= {key: value for key, value in given.items() if key not in _ALIASES}
            if values.get("base_url"):
                values["base_url"] = resolve_host(values["base_url"])
            return values | {"fix": Settings.of(given.get("fix"))}

    def _clients(self) -> tuple[Client, AsyncClient]:
        key, held = (self.base_url, self.fix), self._core
        if held is None or held[0] != key:  # a copy may have other values
            shared = {"settings": self.fix, **(self.client_kwargs or {})}
            sync = Client(self.base_url, **shared | (self.sync_client_kwargs or {}))
            options = shared | (self.async_client_kwargs or {})
            self._core = held = key, sync, AsyncClient(self.base_url, server=sync.server, **options)
        return held[1:]

    def _resolve_model_profile(self) -> ModelProfile:
        backend = self._clients()[0].describe(self.model)
        return {
            "max_input_tokens": usable_window(backend, self.fix, self.num_ctx),
            "image_inputs": backend.vision,
            "reasoning_output": backend.known and backend.thinking,
            "tool_calling": True,
            "tool_choice": True,
            "structured_output": not backend.cloud,
        }

    def _defaults(self) -> Json:
        fields = vars(self)
        return {
            "model": self.model,
            "options": {
                name: fields[name] for name in OPTION_NAMES if fields.get(name) is not None
            },
            "think": self.reasoning,
            "format": self.format,
            "keep_alive": self.keep_alive,
            "logprobs": bool(self.logprobs),
            "top_logprobs": self.top_logprobs,
        }

    @property
    def _identifying_params(self) -> Json:
        host = self._clients()[0].server.host
        return self._defaults() | {"base_url": host, "fix": asdict(self.fix)}

    def _request(
        self, messages: list[BaseMessage], stop: list[str] | None, keywords: Json
    ) -> ChatRequest:
        if unknown := keywords.keys() - KNOWN_KEYWORDS - _WITHOUT_EFFECT:
            raise InvalidRequestError(
                f"Unknown arguments: {', '.join(sorted(unknown))}. Remove them, or pass Ollama's "
                "own options as options={...}."
            )
        history = [to_core(message) for message in messages]
        return build_request(history, {"stop": stop} | keywords, **self._defaults())

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        *,
        tool_choice: dict[str, Any] | str | bool | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """Offer tools. `tool_choice` may be "auto", "none", "any" or the name of one of them."""
        bound = super().bind_tools(tools, **kwargs)
        return bound.bind(tool_choice=tool_choice) if tool_choice else bound

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if _wants_tokens(run_manager):
            return generate_from_stream(self._stream(messages, stop, run_manager, **kwargs))
        with langchain_errors():
            reply = self._clients()[0].chat(self._request(messages, stop, kwargs))
        return ChatResult(generations=[to_generation(reply)])

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if _wants_tokens(run_manager):
            return await agenerate_from_stream(self._astream(messages, stop, run_manager, **kwargs))
        with langchain_errors():
            reply = await self._clients()[1].chat(self._request(messages, stop, kwargs))
        return ChatResult(generations=[to_generation(reply)])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        with langchain_errors():
            request = self._request(messages, stop, kwargs)
            with closing(self._clients()[0].stream(request)) as events:
                for event in events:
                    if chunk := to_chunk(event):
                        if run_manager:
                            run_manager.on_llm_new_token(chunk.text, chunk=chunk)
                        yield chunk

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        with langchain_errors():
            request = self._request(messages, stop, kwargs)
            async with aclosing(self._clients()[1].stream(request)) as events:
                async for event in events:
                    if chunk := to_chunk(event):
                        if run_manager:
                            await run_manager.on_llm_new_token(chunk.text, chunk=chunk)
                        yield chunk


def _wants_tokens(manager: CallbackManagerForLLMRun | AsyncCallbackManagerForLLMRun | None) -> bool:
    """`ChatOllama.invoke` streams to callbacks. Tracing alone must not change how we ask."""
    return any(
        type(handler).on_llm_new_token not in _SILENT and not hasattr(handler, "run_map")
        for handler in (manager.handlers if manager else ())
    )
