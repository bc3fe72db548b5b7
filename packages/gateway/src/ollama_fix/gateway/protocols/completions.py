"""OpenAI's `/v1/completions`. As in Ollama, the prompt goes through the model's template."""

from collections.abc import Iterable
from typing import Any

from ollama_fix.core import (
    Done,
    Event,
    GenerateRequest,
    InvalidRequestError,
    Json,
    Reply,
    TextDelta,
    ThinkingDelta,
)
from ollama_fix.gateway.protocols.chat_completions import Choices, ChoicesBody
from ollama_fix.gateway.wire import read


class _Body(ChoicesBody, kw_only=True):
    prompt: str | list[str] = ""
    suffix: str | None = None
    system: str | None = None
    raw: bool | None = None


class Completions(Choices):
    path = "/v1/completions"

    def translate(self, given: Json) -> None:
        body = read(_Body, given)
        prompts = [body.prompt] if isinstance(body.prompt, str) else body.prompt
        if len(prompts) != 1:
            raise InvalidRequestError("`prompt` must be one text. Send a request for each.")
        self.request = self.build(GenerateRequest, body, prompt=prompts[0])
        self.passes_through |= not prompts[0]
        self.begin(body, "text_completion", "cmpl-")

    def whole(self, reply: Reply) -> Json:
        thinking = {"reasoning": reply.thinking} if reply.thinking else {}
        return self.complete({"text": reply.content, **thinking}, reply)

    def parts(self, event: Event) -> Iterable[Any]:
        if isinstance(event, TextDelta):
            return (self.with_choice({"text": event.text}),)
        if isinstance(event, ThinkingDelta):
            return (self.with_choice({"text": "", "reasoning": event.text}),)
        return self.closing({"text": ""}, event.reply) if isinstance(event, Done) else ()
