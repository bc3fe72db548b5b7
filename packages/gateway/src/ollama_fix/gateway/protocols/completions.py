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
from ollama_fix.gateway.protocols.chat_completions import Choices
from ollama_fix.gateway.route import Gateway


class Completions(Choices):
    def __init__(self, body: Json, gateway: Gateway) -> None:
        super().__init__(body, gateway, "text_completion", "cmpl-")
        prompt = body.get("prompt") or ""
        if isinstance(prompt, list) and len(prompt) == 1:
            [prompt] = prompt
        if not isinstance(prompt, str):
            raise InvalidRequestError("`prompt` must be one text. Send a request for each.")
        # Ollama takes `logprobs` here, and returns none.
        self.request = self.build(GenerateRequest, body | {"prompt": prompt, "logprobs": None})
        self.passes_through |= not prompt

    def whole(self, reply: Reply) -> Json:
        thinking = {"reasoning": reply.thinking} if reply.thinking else {}
        return self.complete({"text": reply.content, **thinking}, reply)

    def parts(self, event: Event) -> Iterable[Any]:
        if isinstance(event, TextDelta):
            return (self.with_choice({"text": event.text}),)
        if isinstance(event, ThinkingDelta):
            return (self.with_choice({"text": "", "reasoning": event.text}),)
        return self.closing({"text": ""}, event.reply) if isinstance(event, Done) else ()
