"""The operations on one Ollama server. Each is a conversation, for a driver to carry out."""

from dataclasses import replace

from ollama_fix.core.operations import inspection
from ollama_fix.core.operations.access import ModelAccess
from ollama_fix.core.operations.embed import embed
from ollama_fix.core.operations.generate import SinglePrompt
from ollama_fix.core.operations.history import History
from ollama_fix.core.operations.replying import Composer, reply
from ollama_fix.core.operations.tracing import Trace
from ollama_fix.core.prompt.task import Task, TextTask
from ollama_fix.core.server.catalog import Variant
from ollama_fix.core.server.hosts import without_credentials
from ollama_fix.core.server.model import ModelInfo
from ollama_fix.core.server.orders import Conversation, Streaming
from ollama_fix.core.types.events import Embeddings, Event
from ollama_fix.core.types.requests import ChatRequest, Delivery, EmbedRequest, GenerateRequest
from ollama_fix.core.types.settings import Settings
from ollama_fix.core.window.store import SHARED_STORE, Store


class Server:
    """Safe to share between threads, tasks and clients."""

    def __init__(self, host: str, store: Store = SHARED_STORE) -> None:
        self.host = without_credentials(host)
        self.store = store
        self._catalog = store.new_catalog(self.host)

    def reply(
        self,
        request: ChatRequest | GenerateRequest,
        settings: Settings,
        *,
        whole: bool,
        may_be_silent: bool = True,
    ) -> Streaming[Event, None]:
        """Yields the reply's events, or only `Done` if it is wanted `whole`.

        Turn `may_be_silent` off if the transport's timeout is meant for the gaps in a reply.
        """
        task, delivery = TextTask(request), Delivery(whole, may_be_silent)
        trace = Trace("chat" if task.is_chat else "text_completion", task, self.host)
        with trace, (yield from self._open(task, settings)) as access:
            composer: Composer = (
                History(access, task, delivery)
                if isinstance(request, ChatRequest)
                else SinglePrompt(access, task, request, delivery)
            )
            yield from reply(access, task, composer, delivery, trace)

    def embed(self, request: EmbedRequest, settings: Settings) -> Conversation[Embeddings]:
        task = Task(request)
        trace = Trace("embeddings", task, self.host)
        with trace, (yield from self._open(task, settings)) as access:
            result = yield from embed(access, task, request)
            trace.conclude(result)
            if settings.on_report:
                settings.on_report(result.report)
            return result

    def render(self, request: ChatRequest, settings: Settings) -> Conversation[str]:
        """The prompt that the model would be given. This loads the model."""
        task = TextTask(request)
        with (yield from self._open(task, settings)) as access:
            return (yield from inspection.rendered(access, task))

    def count_tokens(self, request: ChatRequest, settings: Settings) -> Conversation[int]:
        task = TextTask(request)
        with (yield from self._open(task, replace(settings, on_overflow="error"))) as access:
            return (yield from inspection.token_count(access, task))

    def describe(self, model: str) -> Conversation[ModelInfo]:
        return (yield from self._catalog.describe(Variant(model.strip())))

    def described(self, model: str) -> ModelInfo | None:
        """The same without asking, if it is known."""
        return self._catalog.cached(Variant(model.strip()))

    def loaded_window(self, model: str) -> Conversation[int]:
        """0 if the model is not loaded, or the server does not say."""
        loaded = yield from self._catalog.loaded(Variant(model), (yield from self.describe(model)))
        return loaded.window if loaded else 0

    def _open(self, task: Task, settings: Settings) -> Conversation[ModelAccess]:
        return ModelAccess.open(self._catalog, self.store, settings, task)
