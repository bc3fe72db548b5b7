"""OpenTelemetry spans, by the GenAI conventions: one for a request, and one for each attempt.

A conversation may be resumed from any task or thread, so no span is ever made the current one.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ollama_fix.core.policy.outcomes import Outcome
from ollama_fix.core.policy.steps import Step
from ollama_fix.core.prompt.task import Task, TextTask
from ollama_fix.core.types.events import Embeddings, Reply
from ollama_fix.core.types.jsonio import Json, dumps

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_OPTIONS = {
    "num_predict": "max_tokens",
    **{name: name for name in ("temperature", "top_p", "top_k", "seed")},
    **{name: name for name in ("frequency_penalty", "presence_penalty")},
}

_parent_finders: list[Callable[[], Span | None]] = []


def nest_spans_under(find: Callable[[], Span | None]) -> None:
    """For a framework whose instrumentation does not make its spans the current ones."""
    _parent_finders.append(find)


def _tracer() -> Tracer | None:
    """Whoever has set a provider has imported the API, so others do not pay for that import."""
    if (trace := sys.modules.get("opentelemetry.trace")) is None:
        return None
    provider = trace.get_tracer_provider()
    if isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider):
        return None
    tracer: Tracer = provider.get_tracer("ollama_fix")
    return tracer


@contextlib.contextmanager
def continuing_trace(headers: Mapping[str, str]) -> Iterator[None]:
    """Spans that start inside belong to the trace that these headers name."""
    if _tracer() is None or "traceparent" not in headers:
        yield
        return
    from opentelemetry import context, propagate

    token = context.attach(propagate.extract(headers))
    try:
        yield
    finally:
        context.detach(token)


class Trace:
    """The spans of one request. Without a tracer, each method returns at once."""

    def __init__(self, operation: str, task: Task, host: str) -> None:
        self._task, self._tracer = task, _tracer()
        self._span: Span | None = None
        self._attempt: Span | None = None
        if self._tracer is None:
            return
        from opentelemetry.trace import SpanKind, set_span_in_context

        parent = next(filter(None, (find() for find in _parent_finders)), None)
        url, options = urlsplit(host), task.options
        attributes = {
            "gen_ai.operation.name": operation,
            "gen_ai.provider.name": "ollama",
            "gen_ai.request.model": task.model,
            "server.address": url.hostname,
            "server.port": url.port,
            **{f"gen_ai.request.{name}": options.get(own) for own, name in _OPTIONS.items()},
        }
        self._span = self._tracer.start_span(
            f"{operation} {task.model}",
            set_span_in_context(parent) if parent else None,
            SpanKind.CLIENT,
            _given(attributes),
        )

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._span:
            _end(self._attempt, error)
            _end(self._span, error)

    def begin_attempt(self, step: Step) -> None:
        if self._tracer and self._span:
            from opentelemetry.trace import set_span_in_context

            move = {"ollama_fix.move": step.move.name.lower()}
            parent = set_span_in_context(self._span)
            self._attempt = self._tracer.start_span("attempt", parent, attributes=move)

    def end_attempt(self, result: Outcome | Exception) -> None:
        span, self._attempt = self._attempt, None
        if span and isinstance(result, Outcome):
            # Under the conventions' names, a backend would add these to the request's own.
            attributes = {
                "ollama_fix.end": result.end.name.lower(),
                "ollama_fix.raw": bool(result.raw_text),
                "ollama_fix.input_tokens": result.counts.read,
                "ollama_fix.output_tokens": result.counts.written,
            }
            span.set_attributes(_given(attributes))
        _end(span, result if isinstance(result, Exception) else None)

    def conclude(self, result: Reply | Embeddings) -> None:
        if not (span := self._span):
            return
        stats, report = result.stats, result.report
        attributes = {
            "gen_ai.response.model": stats.get("model"),
            "gen_ai.usage.input_tokens": stats.get("prompt_eval_count"),
            "gen_ai.usage.cache_read.input_tokens": stats.get("prompt_eval_cached_count"),
            "gen_ai.usage.output_tokens": stats.get("eval_count"),
            "ollama_fix.window": report.window,
            "ollama_fix.attempts": report.attempts,
        }
        if isinstance(result, Reply):
            attributes["gen_ai.response.finish_reasons"] = [result.finish_reason]
            attributes |= _content(self._task, result)
        span.set_attributes(_given(attributes))
        for finding in report.findings:  # their details may hold the model's text
            event = {"kind": finding.kind.value, "message": finding.message}
            span.add_event("ollama_fix.finding", event)

    def end(self) -> None:
        """With the reply, and not when the caller gets round to closing its stream."""
        span, self._span = self._span, None
        _end(span, None)


def _given(attributes: Mapping[str, Any]) -> Json:
    return {name: value for name, value in attributes.items() if value is not None}


def _end(span: Span | None, error: BaseException | None) -> None:
    """An error's message is left out, since the server's may quote the model."""
    if span is None:
        return
    if isinstance(error, Exception):
        from opentelemetry.trace import StatusCode

        span.set_attribute("error.type", type(error).__name__)
        span.set_status(StatusCode.ERROR)
    span.end()


def _content(task: Task, reply: Reply) -> Json:
    asked = os.environ.get(_CAPTURE, "").strip().lower() in ("true", "span_only", "span_and_event")
    if not (asked and isinstance(task, TextTask)):
        return {}
    answer = _in_parts(reply.to_message()) | {"finish_reason": reply.finish_reason}
    return {
        "gen_ai.input.messages": dumps(list(map(_in_parts, task.messages))),
        "gen_ai.output.messages": dumps([answer]),
    }


def _in_parts(message: Mapping[str, Any]) -> Json:
    if message["role"] == "tool":
        result = {"id": message.get("tool_call_id"), "response": message["content"]}
        return {"role": "tool", "parts": [{"type": "tool_call_response", **result}]}
    texts = {"reasoning": message.get("thinking"), "text": message["content"]}
    parts = [{"type": kind, "content": text} for kind, text in texts.items() if text]
    for call in message.get("tool_calls", ()):
        parts.append({"type": "tool_call", "id": call.get("id"), **call["function"]})
    return {"role": message["role"], "parts": parts}
