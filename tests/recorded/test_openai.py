import itertools

import httpx
import httpx2
import openai
import pytest
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from pydantic import BaseModel

from ollama_fix.core import Settings
from ollama_fix.openai_compat import FixedOpenAI
from tests.support.tools import TIDES, TOOLS, bare, hermes, user

EVERYTHING = f"<think>Hm.</think>Both.{hermes()}{hermes(harbour='Wick')}"
FLAT_TOOLS = [{"type": "function", **TIDES["function"]}]


class Forecast(BaseModel):
    degrees: int


def test_raw_and_streaming_responses(stage):
    request = {"model": stage.puppet(bare()), "messages": [user()], "tools": TOOLS}
    chat = FixedOpenAI().chat.completions
    raw = chat.with_raw_response.create(**request)
    with chat.with_streaming_response.create(**request) as streaming:
        replies = raw.parse(), ChatCompletion.model_validate(streaming.json())
    assert [reply.choices[0].finish_reason for reply in replies] == ["tool_calls"] * 2
    assert raw.elapsed.total_seconds() >= 0


def test_the_stream_helper_and_usage(stage):
    request = {"model": stage.puppet(EVERYTHING), "messages": [user()], "tools": TOOLS}
    chat = FixedOpenAI().chat.completions
    with chat.stream(**request, stream_options={"include_usage": True}) as stream:
        final = stream.get_final_completion()
    message = final.choices[0].message
    assert (message.reasoning, message.content, len(message.tool_calls)) == ("Hm.", "Both.", 2)
    assert final.usage.completion_tokens > 0
    assert not any(chunk.usage for chunk in chat.create(**request, stream=True))


def test_parse(stage):
    client, model = FixedOpenAI(), stage.puppet('{"degrees": 11}')
    request = {"model": model, "messages": [user()], "response_format": Forecast}
    assert client.chat.completions.parse(**request).choices[0].message.parsed.degrees == 11
    assert client.responses.parse(
        model=model, input="?", text_format=Forecast
    ).output_parsed.degrees
    with pytest.raises(openai.LengthFinishReasonError):
        client.chat.completions.parse(**request, max_completion_tokens=3)


def test_logprobs_are_returned_only_when_asked_for(stage):
    request = {"model": stage.puppet(), "messages": [user()], "tools": TOOLS}
    create = FixedOpenAI().chat.completions.create
    assert create(**request).choices[0].logprobs is None
    tokens = create(**request, logprobs=True).choices[0].logprobs.content
    assert "".join(token.token for token in tokens) == "Hello."


@pytest.mark.parametrize("library", [httpx, httpx2], ids=["httpx", "httpx2"])
def test_with_options_keeps_the_fixes_and_takes_a_users_client(stage, library):
    paths = []
    http = library.Client(event_hooks={"request": [lambda request: paths.append(request.url.path)]})
    client = FixedOpenAI(fix={"min_ctx": 5000}).with_options(http_client=http).copy(timeout=30)
    chunks = client.chat.completions.create(model=stage.puppet(), messages=[user()], stream=True)
    assert list(chunks)[-1].ollama_fix["window"] == 5000
    assert (client.fix, paths[-1]) == (Settings(min_ctx=5000), "/api/chat")


def test_overflow_is_a_400_before_any_stream(stage):
    create, model = FixedOpenAI().chat.completions.create, stage.puppet(context_length=2048)
    with pytest.raises(openai.BadRequestError) as raised:
        create(model=model, messages=[user("x" * 3000)], stream=True)
    assert (raised.value.status_code, raised.value.code) == (400, "context_length_exceeded")


def test_responses_stream_in_order_and_can_be_sent_back(stage):
    responses, model = FixedOpenAI().responses, stage.puppet(EVERYTHING)
    with responses.stream(model=model, input="?", instructions="RULES", tools=FLAT_TOOLS) as stream:
        events = list(stream)
        final = stream.get_final_response()
    item = "output_item.added {} output_item.done"
    text = item.format("{0}.added {1}.delta {1}.done {0}.done")
    call = item.format("function_call_arguments.delta function_call_arguments.done")
    expected = [
        "created in_progress",
        text.format("reasoning_summary_part", "reasoning_summary_text"),
        text.format("content_part", "output_text"),
        *(call, call, "completed"),
    ]
    kinds = [
        kind for kind, _ in itertools.groupby(e.type.removeprefix("response.") for e in events)
    ]
    assert kinds == " ".join(expected).split()
    assert [event.sequence_number for event in events] == list(range(len(events)))
    outputs = [
        {"type": "function_call_output", "call_id": call.call_id, "output": call.arguments}
        for call in reversed(final.output[2:])
    ]
    raw = responses.with_raw_response.create(model=model, input=[user(), *final.output, *outputs])
    assert Response.model_validate_json(raw.text).output_text == "Done."
    _, turn, first, second = stage.sent[-1]["messages"]
    assert (turn["thinking"], turn["content"], len(turn["tool_calls"])) == ("Hm.", "Both.", 2)
    assert ("Oban" in first["content"], "Wick" in second["content"]) == (True, True)
    assert stage.sent[0]["messages"][0] == {"role": "system", "content": "RULES"}
