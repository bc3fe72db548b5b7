"""`FixedOllama`. Every LlamaIndex hook that the adapter uses is in this file."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, aclosing, closing
from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
    LLMMetadata,
    MessageRole,
    ToolCallBlock,
)
from llama_index.core.constants import DEFAULT_CONTEXT_WINDOW, DEFAULT_NUM_OUTPUTS
from llama_index.core.llms.callbacks import llm_chat_callback
from llama_index.core.llms.llm import ToolSelection
from llama_index.llms.ollama import Ollama, base
from pydantic import Field, PrivateAttr, field_serializer

from ollama_fix.core import (
    OPTION_NAMES,
    AsyncClient,
    ChatRequest,
    Client,
    Json,
    Settings,
    build_request,
    largest_window,
    merge_options,
    refuse_unsupported,
    resolve_host,
)
from ollama_fix.llamaindex.messages import Streamed, to_core, to_response
from ollama_fix.ollama import (
    check_skipped,
    connection_of,
    is_stock,
    refuse_replaced,
    settings_as_json,
    stock_errors,
)

# LlamaIndex packs prompts by OpenAI's tokenizer, and most models need more tokens for a text.
_SHARE_TO_PACK = 0.85
_REPLACED_METHODS = ("chat", "achat", "stream_chat", "astream_chat")


class FixedOllama(Ollama):  # type: ignore[misc]
    """`Ollama`, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. Each response's `additional_kwargs["ollama_fix"]` says
    what was repaired.
    """

    fix: Settings = Field(default=Settings(), description="Settings of ollama-fix.")
    request_timeout: float | None = Field(
        default=None, description="Seconds to wait for the server. Unset, there is no limit."
    )
    # Early versions of `Ollama` lack this field, and ignore the argument.
    headers: dict[str, str] | None = Field(default=None, description="Sent with every request.")
    thinking: bool | str | None = Field(
        default=None, description="off, on, low, medium, high or max. Unset, the model decides."
    )

    _core: tuple[Any, Client, AsyncClient] | None = PrivateAttr(default=None)

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        temperature: float | None = None,
        context_window: int = -1,
        request_timeout: float | None = None,
        *args: Any,
        fix: Settings | Json | None = None,
        **kwargs: Any,
    ) -> None:
        with stock_errors():
            refuse_unsupported(kwargs)
            host, kwargs["fix"] = resolve_host(base_url), Settings.of(fix)
        options = {name: kwargs.pop(name) for name in OPTION_NAMES if name in kwargs}
        if "reasoning_effort" in kwargs:
            kwargs.setdefault("thinking", kwargs.pop("reasoning_effort"))
        super().__init__(model, host, temperature, context_window, request_timeout, *args, **kwargs)
        self.additional_kwargs: Json = options | self.additional_kwargs

    @field_serializer("fix")
    def _write_fix(self, fix: Settings) -> Json:
        return settings_as_json(fix)

    @classmethod
    def class_name(cls) -> str:
        return "FixedOllama_llm"

    def _own_client(self, name: str) -> Any:
        """The application's, as an argument or from a property that it overrides, or None."""
        if is_stock(getattr(getattr(type(self), name), "fget", None)):
            return getattr(self, f"_{name}")
        return getattr(self, name)

    def _clients(self) -> tuple[Client, AsyncClient]:
        own = self._own_client("client"), self._own_client("async_client")
        key, held = (self.base_url, self.fix, self.headers, self.request_timeout, *own), self._core
        for client, kind in zip(own, (base.Client, base.AsyncClient), strict=True):
            check_skipped(client or kind, "chat", "_request")
        if held is not None and held[0] == key:  # fields can be assigned, and copies may differ
            return held[1:]

        limit = {"timeout": self.request_timeout} if self.request_timeout else {}
        usual = {"host": self.base_url, "headers": self.headers, **limit}
        for_sync, for_async = (connection_of(client) if client else usual for client in own)
        sync = Client(settings=self.fix, **for_sync)
        aio = AsyncClient(settings=self.fix, **for_async)
        sync.may_be_silent = aio.may_be_silent = True  # in `Ollama`, the timeout is for a reply
        if aio.server.host == sync.server.host:
            aio.server = sync.server
        self._core = key, sync, aio
        return sync, aio

    @property
    def _model_kwargs(self) -> Json:
        own = {"temperature": self.temperature, "num_ctx": self.context_window}
        return merge_options(own, self.additional_kwargs)

    def get_context_window(self) -> int:
        """The window to pack prompts into. The one allocated follows each request."""
        info = self._clients()[0].describe(self.model)
        largest = largest_window(info, self.fix, self._model_kwargs.get("num_ctx"))
        return int(largest * _SHARE_TO_PACK) if largest else DEFAULT_CONTEXT_WINDOW

    @property
    def metadata(self) -> LLMMetadata:
        window, limit = self.get_context_window(), self._model_kwargs.get("num_predict", 0)
        return LLMMetadata(
            context_window=window,
            num_output=min(limit, window // 2) if limit > 0 else DEFAULT_NUM_OUTPUTS,
            model_name=self.model,
            is_chat_model=True,
            is_function_calling_model=self.is_function_calling_model,
        )

    def _request(self, messages: Sequence[ChatMessage], keywords: Json) -> ChatRequest:
        refuse_replaced(super(), *_REPLACED_METHODS, cure="Patch or subclass FixedOllama instead.")
        convert = self._convert_to_ollama_messages
        history = list(map(to_core, messages)) if is_stock(convert) else convert(messages)
        # As in `Ollama`, `format=None` lifts `json_mode`, but `think=None` leaves `thinking`.
        given = {
            key: value for key, value in keywords.items() if value is not None or key == "format"
        }
        return build_request(
            ChatRequest,
            given | {"messages": history},
            model=self.model,
            options=self._model_kwargs,
            think=self.thinking,
            format="json" if self.json_mode else None,
            keep_alive=self.keep_alive,
        )

    def _prepare_chat_with_tools(
        self,
        tools: Sequence[Any],
        user_msg: str | ChatMessage | None = None,
        chat_history: list[ChatMessage] | None = None,
        verbose: bool = False,
        allow_parallel_tool_calls: bool = False,
        tool_required: bool = False,
        **kwargs: Any,
    ) -> Json:
        if isinstance(user_msg, str):
            user_msg = ChatMessage(role=MessageRole.USER, content=user_msg)
        return {
            "messages": [*(chat_history or ()), *([user_msg] if user_msg else ())],
            "tools": [tool.metadata.to_openai_tool(skip_length_check=True) for tool in tools],
            "parallel_tool_calls": allow_parallel_tool_calls,
            **kwargs,
            "tool_choice": kwargs.get("tool_choice") or bool(tool_required and tools),
        }

    def get_tool_calls_from_response(
        self, response: ChatResponse, error_on_no_tool_call: bool = True, **kwargs: Any
    ) -> list[ToolSelection]:
        selections = super().get_tool_calls_from_response(response, error_on_no_tool_call)
        blocks = [block for block in response.message.blocks if isinstance(block, ToolCallBlock)]
        for selection, block in zip(selections, blocks, strict=True):
            selection.tool_id = block.tool_call_id or selection.tool_id
        return list(selections)

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        with _errors(kwargs):
            return to_response(self._clients()[0].chat(self._request(messages, kwargs)))

    @llm_chat_callback()
    async def achat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        with _errors(kwargs):
            return to_response(await self._clients()[1].chat(self._request(messages, kwargs)))

    @llm_chat_callback()
    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponseGen:
        with stock_errors():
            events = self._clients()[0].stream(self._request(messages, kwargs))

        def responses(streamed: Streamed) -> ChatResponseGen:
            with _errors(kwargs), closing(events):
                for event in events:
                    if response := streamed.respond(event):
                        yield response

        return responses(Streamed(self.model))

    @llm_chat_callback()
    async def astream_chat(
        self, messages: Sequence[ChatMessage], **kwargs: Any
    ) -> ChatResponseAsyncGen:
        with stock_errors():
            events = self._clients()[1].stream(self._request(messages, kwargs))

        async def responses(streamed: Streamed) -> ChatResponseAsyncGen:
            with _errors(kwargs):
                async with aclosing(events):
                    async for event in events:
                        if response := streamed.respond(event):
                            yield response

        return responses(Streamed(self.model))


def _errors(keywords: Json) -> AbstractContextManager[None]:
    """With `Ollama`, cut output and a missing call end in a `ValueError` when they are parsed.

    No other error may be one: a query engine would turn it into "Empty Response".
    """
    is_parsed = keywords.get("format") or keywords.get("tool_choice")
    return stock_errors(ValueError) if is_parsed else stock_errors()
