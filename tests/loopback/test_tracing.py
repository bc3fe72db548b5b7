"""Spans, through OpenTelemetry's SDK and the OpenInference instrumentors. Replies are scripted."""

import json
import subprocess
import sys

import httpx
import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from ollama_fix.core import ServerError
from tests.support.interfaces import CORE, LIBRARIES, proxy_to
from tests.support.scripted import line, refuses, reply, says, stall
from tests.support.tools import TOOLS, hermes, user, weather_tool

REPAIRED = [says(hermes(harbour="Oban", days="two")), says(hermes(harbour="Oban", days=2))]


@pytest.fixture
def spans(monkeypatch):
    """Returns the finished spans. A provider can be set only once, so it is patched in."""
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    return exporter.get_finished_spans


def ancestors(span, everything):
    by_id = {each.context.span_id: each for each in everything}
    while span := span.parent and by_id.get(span.parent.span_id):
        yield span


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
@pytest.mark.parametrize("interface", LIBRARIES, ids=repr)
def test_a_repaired_call_shows_both_attempts_and_no_text(scripted, spans, interface, stream):
    scripted.chats = list(REPAIRED)
    with trace.get_tracer_provider().get_tracer("app").start_as_current_span("agent"):
        interface.ask(scripted.url, "m", tools=TOOLS, stream=stream, max_tokens=99)
    first, second, request, _ = spans()
    assert [span.name for span in ancestors(second, spans())] == ["chat m", "agent"]
    assert [span.attributes["ollama_fix.move"] for span in (first, second)] == ["ask", "correct"]
    assert request.attributes.items() >= {
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.request.max_tokens", 99),
        ("gen_ai.usage.input_tokens", 10),
        ("gen_ai.response.finish_reasons", ("tool_calls",)),
    }
    assert "value_changed" in [event.attributes["kind"] for event in request.events]
    assert not any("Oban" in span.to_json() or "two" in span.to_json() for span in spans())


def test_text_is_recorded_when_it_is_asked_for(scripted, spans, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "True")
    CORE.ask(scripted.url, "m", [user("Hi.")])
    asked, answered = (spans()[-1].attributes[f"gen_ai.{k}.messages"] for k in ("input", "output"))
    assert json.loads(asked) == [{"role": "user", "parts": [{"type": "text", "content": "Hi."}]}]
    assert json.loads(answered)[0]["parts"] == [{"type": "text", "content": "Hello."}]


def test_a_failure_is_named_without_its_message(scripted, spans):
    scripted.chats = [refuses(500, "cannot do Oban")]
    with pytest.raises(ServerError):
        CORE.ask(scripted.url, "m")
    assert [span.status.is_ok or "Oban" in span.to_json() for span in spans()] == [False, False]
    assert spans()[-1].attributes["error.type"] == "ServerError"


def test_a_stream_that_is_abandoned_ends_its_spans(scripted, spans):
    scripted.chats = [reply(line("One"), stall)]
    CORE.ask(scripted.url, "m", stream=True, on_piece=lambda _: "hang up")
    assert [(span.name, span.status.is_ok) for span in spans()] == [
        ("attempt", True),
        ("chat m", True),
    ]


def test_the_proxy_follows_traceparent(scripted, spans):
    headers = {"traceparent": f"00-{1:032x}-{2:016x}-01"}
    with proxy_to(scripted.url) as url:
        httpx.post(f"{url}/api/chat", json={"model": "m", "messages": [user()]}, headers=headers)
    assert (spans()[-1].context.trace_id, spans()[-1].parent.span_id) == (1, 2)


@pytest.mark.parametrize(
    ("runner", "package", "instrumentor"),
    [
        ("langchain", "langchain", "LangChainInstrumentor"),
        ("llamaindex", "llama_index", "LlamaIndexInstrumentor"),
        ("openai_sdk", "openai", "OpenAIInstrumentor"),
    ],
)
def test_they_nest_under_openinference(scripted, spans, monkeypatch, runner, package, instrumentor):
    module = pytest.importorskip(f"openinference.instrumentation.{package}")
    from tests.support import agents

    monkeypatch.setenv("OLLAMA_HOST", scripted.url)
    calls = hermes("get_weather"), hermes("get_weather", city="Oban")
    scripted.chats, ran = [*map(says, calls), says("Rain.")], []
    instrumentor = getattr(module, instrumentor)()
    instrumentor.instrument(tracer_provider=trace.get_tracer_provider())
    try:
        getattr(agents, runner)("m", "Weather in Oban?", [weather_tool(ran)], stream=False)
    finally:
        instrumentor.uninstrument()
    attempts = [span for span in spans() if span.name == "attempt"]
    assert (ran, len(attempts), attempts[0].parent) == (["Oban"], 3, attempts[1].parent)
    for span in attempts:
        assert "openinference.span.kind" in list(ancestors(span, spans()))[-1].attributes


def test_without_a_tracer_opentelemetry_is_not_even_imported(scripted):
    program = (
        "import sys; from ollama_fix.core import *; "
        f"Client({scripted.url!r}).generate(GenerateRequest('m', 'Hi')); "
        "sys.exit('opentelemetry' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
