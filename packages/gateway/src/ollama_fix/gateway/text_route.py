"""What the routes share that make a model write."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ollama_fix.core import (
    ChatRequest,
    Done,
    Event,
    Finding,
    GenerateRequest,
    Json,
    Kind,
    Reply,
    Streaming,
    build_request,
)
from ollama_fix.gateway.bodies import TextBody
from ollama_fix.gateway.route import Route


class TextRoute(Route):
    request: ChatRequest | GenerateRequest
    may_drop_turns = False
    _model_replaced = False

    def streams(self, asked: object) -> bool:
        return asked is True

    def build[R: (ChatRequest, GenerateRequest)](
        self, kind: type[R], body: TextBody, **keywords: Any
    ) -> R:
        """The core's request for `body`, with `keywords` in place of its own fields."""
        self.passes_through |= body.renders_only
        # In each of these APIs, cut output shows as a reason for stopping.
        request = build_request(kind, body.keywords() | keywords | {"raise_on_cut": False})
        if not (self.gateway.is_proxy and "num_ctx" in request.options):
            return request
        # The user seldom chose it, so a prompt that needs more gets more.
        options = dict(request.options)
        return replace(request, min_ctx=options.pop("num_ctx"), options=options)

    def use_model(self, model: str) -> bool:
        self.request, self._model_replaced = replace(self.request, model=model), True
        return True

    @abstractmethod
    def whole(self, reply: Reply) -> Json: ...

    @abstractmethod
    def parts(self, event: Event) -> Iterable[Any]: ...

    def fixed_answer(self) -> Streaming[Json | bytes, None]:
        done = yield from self.converse(self.request, whole=not self.stream)
        yield from self.finish(done)

    def converse(
        self, request: ChatRequest | GenerateRequest, *, whole: bool
    ) -> Streaming[Json | bytes, Done]:
        """Yields the parts of one reply as it streams, and returns its end."""
        gateway, settings = self.gateway, self.gateway.settings
        if self.may_drop_turns:
            settings = replace(settings, on_overflow="drop_oldest")
        conversation = gateway.server.reply(
            request, settings, whole=whole, may_be_silent=gateway.may_be_silent
        )
        try:
            step = next(conversation)
            while type(step) is not Done:
                if isinstance(step, Event):
                    self.begun = True
                    for part in self.parts(step):  # noqa: UP028 (a list cannot take what is sent)
                        yield part
                    step = next(conversation)
                    continue
                try:
                    result = yield step
                except Exception as failure:
                    step = conversation.throw(failure)
                else:
                    step = conversation.send(result)
            self.begun = True
            return step
        finally:
            conversation.close()

    def finish(self, done: Done) -> Streaming[Json | bytes, None]:
        if self.gateway.is_proxy:
            done = replace(done, reply=self._with_proxys_findings(done.reply))
        self.reply, self.report = done.reply, done.reply.report
        for part in self.parts(done) if self.stream else [self.whole(done.reply)]:  # noqa: UP028
            yield part

    def _with_proxys_findings(self, reply: Reply) -> Reply:
        findings, model = list(reply.report.findings), self.request.model
        if Kind.THINKING_UNSUPPORTED in reply.report.kinds:
            if self.gateway.cannot_think.get(model):  # agents send their setting on every turn
                findings = [f for f in findings if f.kind is not Kind.THINKING_UNSUPPORTED]
            self.gateway.cannot_think.put(model, True)
        if self._model_replaced:
            message = "Ollama has no model of that name, so the one of --model answered."
            findings.append(Finding(Kind.MODEL_REPLACED, message, {"model": model}))
        return replace(reply, report=replace(reply.report, findings=tuple(findings)))
