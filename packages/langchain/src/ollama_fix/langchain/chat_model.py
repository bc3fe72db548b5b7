"""`FixedChatOllama`. Every LangChain hook that the adapter uses is in this file."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any, Self, cast

from langchain_core.callbacks import (
    AsyncCallbackHandler,
    AsyncCallbackManagerForLLMRun,
    BaseCallbackHandler,
    CallbackManagerForLLMRun,
)
from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import LanguageModelInput, ModelProfile
from langchain_core.language_models.chat_models import agenerate_from_stream, generate_from_stream
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables import (
    Runnable,
    RunnableConfig,
    RunnableLambda,
    RunnableMap,
    RunnableSequence,
)
from langchain_core.tools import BaseTool
from langchain_ollama import ChatOllama
from pydantic import PrivateAttr, model_validator

from ollama_fix.core import (
    OPTION_NAMES,
    AsyncClient,
    ChatRequest,
    Client,
    Done,
    FlawedReplyError,
    InvalidRequestError,
    Json,
    OllamaFixError,
    Reply,
    build_request,
    known_keywords,
    refuse_unsupported,
)
from ollama_fix.langchain.errors import as_langchain_error, langchain_errors
from ollama_fix.langchain.messages import last_chunk, to_chunk, to_core, to_generation
from ollama_fix.langchain.profile import Profile
from ollama_fix.langchain.with_clients import WithFix, client_options
from ollama_fix.ollama import check_skipped, connection_of, is_stock, settings_as_json

_KEEPS_FLAWED = "ollama_fix_keeps_flawed"
_FLAW = "ollama_fix_error"
_WITHOUT_EFFECT = {"stream", "strict", "ls_structured_output_format", "structured_output_format"}
_KNOWN = known_keywords(ChatRequest) | _WITHOUT_EFFECT | {_KEEPS_FLAWED}
_ALIASES = {
    "max_tokens": "num_predict",
    "max_completion_tokens": "num_predict",
    "reasoning_effort": "reasoning",
}
_REQUEST_HOOKS = ("_chat_params", "_convert_messages_to_ollama_messages", "_resolve_format_param")
_SKIPPED_STEPS = (
    *("_create_chat_stream", "_iterate_over_stream", "_chat_stream_with_aggregation"),
    *("_acreate_chat_stream", "_aiterate_over_stream", "_achat_stream_with_aggregation"),
)
_REPLACED_STEPS = ("_generate", "_agenerate", "_stream", "_astream")
_CURE = (
    "In a subclass of FixedChatOllama, override `_chat_params` to change the request, or "
    "`_generate` and `_stream` to change the reply."
)
_SILENT = (BaseCallbackHandler.on_llm_new_token, AsyncCallbackHandler.on_llm_new_token)


class FixedChatOllama(WithFix, ChatOllama):
    """`ChatOllama`, without lost context, lost calls, false calls or leaked thinking.

    It takes the same arguments, and `fix`. Each reply's `response_metadata["ollama_fix"]` says
    what was repaired.
    """

    _core: tuple[Any, Client, AsyncClient] | None = PrivateAttr(default=None)
    _unused: tuple[Any, ...] = PrivateAttr(default=())
    """The clients that ChatOllama made. One that is assigned later is the application's."""

    @model_validator(mode="before")
    @classmethod
    def _read_arguments(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        with langchain_errors():
            refuse_unsupported(given)
        values = {field: given[alias] for alias, field in _ALIASES.items() if alias in given}
        values |= {key: value for key, value in given.items() if key not in _ALIASES}
        # A model that is rebuilt with other fields must not keep the limit of the old ones.
        return values | {"profile": None} if isinstance(given.get("profile"), Profile) else values

    @model_validator(mode="after")
    def _describe_model(self) -> Self:
        self._unused = self._client, self._async_client
        if self.profile is None:
            self.profile = cast(ModelProfile, Profile(self._clients()[0], self.model, self.num_ctx))
        return self

    def _clients(self) -> tuple[Client, AsyncClient]:
        stock = self._client, self._async_client
        key, held = (self.base_url, self.fix, *stock), self._core
        if held is None or held[0] != key:  # a copy may have other values
            for_sync, for_async = (
                {"host": self.base_url, **options}
                if client in self._unused
                else connection_of(client)
                for client, options in zip(stock, client_options(self), strict=True)
            )
            sync = Client(settings=self.fix, **for_sync)
            aio = AsyncClient(settings=self.fix, **for_async)
            if aio.server.host == sync.server.host:
                aio.server = sync.server
            self._core = held = key, sync, aio
        return held[1:]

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
            "logprobs": fields.get("logprobs"),
            "top_logprobs": fields.get("top_logprobs"),
        }

    @property
    def _identifying_params(self) -> Json:
        host = self._clients()[0].server.host
        return self._defaults() | {"base_url": host, "fix": settings_as_json(self.fix)}

    def _request(
        self, messages: list[BaseMessage], stop: list[str] | None, keywords: Json
    ) -> ChatRequest:
        check_skipped(self, *_SKIPPED_STEPS, cure=_CURE)
        check_skipped(super(), *_REPLACED_STEPS, cure=_CURE)
        for client in self._client, self._async_client:
            check_skipped(client, "chat", "_request")
        if isinstance(self.profile, Profile):
            self.profile.complete(ask=False)
        defaults = self._defaults()
        if all(is_stock(getattr(self, name)) for name in _REQUEST_HOOKS if hasattr(self, name)):
            history = [to_core(message) for message in messages]
            keywords = {"stop": stop} | keywords | {"messages": history}
        else:  # the application's hooks get and give just what they do in ChatOllama
            keywords, defaults = self._chat_params(messages, stop, **keywords), {}
        if unknown := keywords.keys() - _KNOWN:
            raise InvalidRequestError(
                f"Unknown arguments: {', '.join(sorted(unknown))}. Remove them, or pass Ollama's "
                "own options as options={...}."
            )
        return build_request(ChatRequest, keywords, **defaults)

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

    def with_structured_output(
        self, schema: dict[str, Any] | type, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        """With `include_raw`, cut output or a missing call is a `parsing_error`."""
        chain = super().with_structured_output(schema, **kwargs)
        if not (include_raw and isinstance(chain, RunnableSequence)):
            return chain

        def parse(given: Json, config: RunnableConfig) -> Json:
            try:
                parsed = chain.last.invoke(_sound_reply(given["raw"]), config)
            except Exception as error:
                return given | {"parsed": None, "parsing_error": error}
            return given | {"parsed": parsed, "parsing_error": None}

        raw: Runnable[Any, Json] = RunnableMap(raw=chain.first.bind(**{_KEEPS_FLAWED: True}))
        return raw | RunnableLambda(parse)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if _wants_tokens(run_manager):
            return generate_from_stream(self._stream(messages, stop, run_manager, **kwargs))
        with _Outcome(kwargs) as outcome:
            request = self._request(messages, stop, kwargs)
            outcome.reply = self._clients()[0].chat(request)
        return outcome.result()

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if _wants_tokens(run_manager):
            return await agenerate_from_stream(self._astream(messages, stop, run_manager, **kwargs))
        with _Outcome(kwargs) as outcome:
            request = self._request(messages, stop, kwargs)
            outcome.reply = await self._clients()[1].chat(request)
        return outcome.result()

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        with _Outcome(kwargs) as outcome:
            request = self._request(messages, stop, kwargs)
            with closing(self._clients()[0].stream(request)) as events:
                for event in events:
                    if chunk := to_chunk(event):
                        if run_manager:
                            run_manager.on_llm_new_token(
                                chunk.text, chunk=chunk, verbose=self.verbose
                            )
                        yield chunk
        yield from outcome.last_chunks()

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        with _Outcome(kwargs) as outcome:
            request = self._request(messages, stop, kwargs)
            async with aclosing(self._clients()[1].stream(request)) as events:
                async for event in events:
                    if chunk := to_chunk(event):
                        if run_manager:
                            await run_manager.on_llm_new_token(
                                chunk.text, chunk=chunk, verbose=self.verbose
                            )
                        yield chunk
        for chunk in outcome.last_chunks():
            yield chunk


class _Outcome:
    """Types the errors of one call. For `include_raw`, it keeps a flawed reply with its error."""

    def __init__(self, keywords: Json) -> None:
        self._keeps_flawed = keywords.get(_KEEPS_FLAWED, False)
        self._flaw: Json = {}
        self.reply = Reply()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if self._keeps_flawed and isinstance(error, FlawedReplyError):
            self.reply, self._flaw = error.reply, {_FLAW: str(error)}
            return True
        if isinstance(error, OllamaFixError):
            raise as_langchain_error(error) from error.__cause__
        return False

    def result(self) -> ChatResult:
        return ChatResult(generations=[to_generation(self.reply, self._flaw)])

    def last_chunks(self) -> list[ChatGenerationChunk]:
        return [last_chunk(Done(self.reply), self._flaw)] if self._flaw else []


def _sound_reply(message: BaseMessage) -> BaseMessage:
    """A parser would pass cut JSON off as whole."""
    if flaw := message.response_metadata.get(_FLAW):
        raise OutputParserException(flaw, llm_output=message.text)
    return message


def _wants_tokens(manager: CallbackManagerForLLMRun | AsyncCallbackManagerForLLMRun | None) -> bool:
    """`ChatOllama.invoke` streams to callbacks. Tracing alone must not change how we ask."""
    return any(
        type(handler).on_llm_new_token not in _SILENT and not hasattr(handler, "run_map")
        for handler in (manager.handlers if manager else ())
    )
