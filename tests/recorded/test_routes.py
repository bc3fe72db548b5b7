"""The routes beside chat, with their own clients, on real servers."""

import json
import math

import anthropic
import httpx
import ollama
import openai
import pytest
from llama_index.core import Document, VectorStoreIndex

from lab import puppet
from ollama_fix.langchain import FixedOllamaEmbeddings, FixedOllamaLLM
from ollama_fix.llamaindex import FixedOllamaEmbedding
from ollama_fix.ollama import FixedClient
from ollama_fix.openai_compat import FixedOpenAI
from tests.support.interfaces import anthropic_client, proxy_to
from tests.support.stage import on_both
from tests.support.tools import TIDES, bare, hermes, user, weather_tool

LONG = "lighthouses " * 500
FILLER = "The committee met on Tuesday and discussed the schedule for the spring fair. " * 60
FACT = "The lighthouse keeper of Skerryvore owns a parrot called Admiral. " * 4
QUESTION = "What is the name of the lighthouse keeper's parrot?"
ANTHROPIC_TIDES = {"name": "tides", "input_schema": TIDES["function"]["parameters"]}


@pytest.fixture
def proxy(stage):
    with proxy_to(stage.url) as url:
        yield url


class TestGenerate:
    @on_both
    def test_a_long_prompt_is_whole_and_thinking_is_set_apart(self, stage, version):
        model = stage.puppet("<think>Hm.</think>Hi.")
        answer = FixedClient(stage.url).generate(model, LONG)
        assert (answer.response, answer.thinking) == ("Hi.", "Hm.")
        assert answer.prompt_eval_count > len(LONG)
        parts = list(FixedClient(stage.url).generate(model, "Short", stream=True))
        assert ("".join(part.response for part in parts), stage.window(model)) == ("Hi.", 16384)

    def test_raw_text_is_left_alone(self, stage):
        model = stage.puppet("<think>Hm.</think>Hi.")
        assert FixedClient().generate(model, "Go", raw=True).response == "<think>Hm.</think>Hi."

    def test_completions_and_langchain(self, stage):
        model = stage.puppet("<think>Hm.</think>Hi.")
        answer = FixedOpenAI().completions.create(model=model, prompt=LONG)
        assert (answer.choices[0].text, answer.usage.prompt_tokens > len(LONG)) == ("Hi.", True)
        assert FixedOllamaLLM(model=model).invoke(LONG) == "Hi."


def test_the_ollama_package_takes_functions_as_tools(stage):
    model = stage.puppet(bare("get_weather", city="Oban"))
    answer = FixedClient().chat(model, [user()], tools=[weather_tool([])])
    assert isinstance(answer, ollama.ChatResponse)
    assert answer.message.tool_calls[0].function.arguments == {"city": "Oban"}


class TestEmbeddings:
    @on_both
    def test_input_that_fits_gets_stocks_vector(self, stage, version):
        model, texts = stage.embedder(), ["One.", QUESTION]
        stock = stage.post("/api/embed", model=model, input=texts).json()["embeddings"]
        assert FixedClient().embed(model, texts).embeddings == stock

    def test_the_end_of_a_long_text_counts(self, stage):
        model = stage.embedder()
        with_fact, without, asked = FixedOllamaEmbeddings(model=model).embed_documents(
            [FILLER + FACT, FILLER, QUESTION]
        )
        assert math.dist(asked, with_fact) < math.dist(asked, without) - 0.02
        assert math.hypot(*with_fact) == pytest.approx(1)

    def test_a_default_index_retrieves_a_fact_at_the_end_of_a_chunk(self, stage):
        embedding = FixedOllamaEmbedding(stage.embedder(), base_url=stage.url)
        endings = ["", "The bus leaves at noon.", FACT, "Tea is served."]
        documents = [Document(text=FILLER + ending) for ending in endings]
        index = VectorStoreIndex.from_documents(documents, embed_model=embedding)
        assert "Admiral" in index.as_retriever().retrieve(QUESTION)[0].text

    def test_an_explicit_truncate_is_obeyed(self, stage):
        model, client = stage.embedder(), FixedClient()
        cut = client.embed(model, [FILLER + FACT, FILLER], truncate=True).embeddings
        assert cut[0] == pytest.approx(cut[1], abs=1e-3)
        with pytest.raises(ollama.ResponseError, match="`truncate` is false"):
            client.embed(model, FILLER, truncate=False)

    def test_the_other_routes_split_too(self, stage):
        model = stage.embedder()
        answer = FixedOpenAI().embeddings.create(model=model, input=[FILLER])
        assert answer.ollama_fix["findings"][0]["kind"] == "input_split"
        assert len(FixedClient().embeddings(model, FILLER).embedding) == 384


class TestMessages:
    def test_a_long_chat_is_whole_and_counted(self, stage, proxy):
        request = {"model": stage.puppet(), "messages": [user(LONG)]}
        with anthropic_client(proxy) as client:
            assert client.messages.create(**request, max_tokens=99).usage.input_tokens > len(LONG)
            assert client.messages.count_tokens(**request).input_tokens > len(LONG)

    def test_overflow_is_worded_so_that_clients_compact(self, stage, proxy):
        model = stage.puppet(context_length=4096)
        with pytest.raises(anthropic.BadRequestError, match="prompt is too long"):
            anthropic_client(proxy).messages.create(
                model=model, messages=[user(LONG)], max_tokens=9
            )

    def test_a_stop_sequence_is_named(self, stage, proxy):
        answer = anthropic_client(proxy).messages.create(
            model=stage.puppet("One END two"),
            messages=[user()],
            max_tokens=99,
            stop_sequences=["END"],
        )
        assert (answer.content[0].text, answer.stop_sequence) == ("One ", "END")

    def test_documents_failures_and_thinking_reach_the_model(self, stage, proxy):
        source = {"type": "text", "media_type": "text/plain", "data": "DOCUMENT"}
        thought = {"type": "thinking", "thinking": "THOUGHT", "signature": ""}
        call = {"type": "tool_use", "id": "c", "name": "tides", "input": {"harbour": "Wick"}}
        result = {"type": "tool_result", "tool_use_id": "c", "content": "NO", "is_error": True}
        history = [
            user([{"type": "document", "source": source}]),
            {"role": "assistant", "content": [thought, call]},
            user([result]),
        ]
        model = stage.puppet(chat_template=puppet.template(thinking=True))
        anthropic_client(proxy).messages.create(
            model=model, messages=history, tools=[ANTHROPIC_TIDES], max_tokens=99
        )
        prompt = stage.render()
        assert all(part in prompt for part in ("DOCUMENT", "THOUGHT", "Wick", "Error: NO"))


class TestResponses:
    def test_namespaces_and_custom_tools_go_both_ways(self, stage):
        inner = {"type": "function", **TIDES["function"]}
        tools = [
            {"type": "namespace", "name": "sea", "description": "", "tools": [inner]},
            {"type": "custom", "name": "patch"},
            {"type": "web_search"},
        ]
        model = stage.puppet(f"{bare('sea.tides')}\n{bare('patch', input='+ x')}")
        first = FixedOpenAI().responses.create(model=model, input="?", tools=tools)
        function, custom = first.output
        assert (function.namespace, function.name, custom.input) == ("sea", "tides", "+ x")
        assert "tool_left_out" in json.dumps(first.ollama_fix)
        results = [
            {"type": f"{item.type}_output", "call_id": item.call_id, "output": "R"}
            for item in first.output
        ]
        history = [user(), *first.output, *results]
        assert (
            FixedOpenAI().responses.create(model=model, input=history, tools=tools).output_text
            == "Done."
        )
        assert '"name": "sea.tides"' in stage.render()

    def test_a_compacted_session_can_move_between_ollama_and_us(self, stage):
        arguments = {"summary": "GIST", "retain_item_ids": []}
        model = stage.puppet(hermes("create_summary", **arguments))
        history = [
            {"type": "function_call_output", "name": "spawn", "output": "TASK"},
            {"type": "function_call", "call_id": "c", "name": "tides", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "HIGH"},
        ]
        responses = FixedOpenAI().responses
        [ours] = responses.compact(model=model, input=history).output
        assert stage.post("/v1/responses", model=model, input=[ours.to_dict()]).status_code == 200
        [stocks] = stage.post("/v1/responses/compact", model=model, input=history).json()["output"]
        responses.create(model=model, input=[stocks, user()])
        prompt = stage.render()
        assert all(word in prompt for word in ("GIST", "TASK", "HIGH"))

    def test_what_we_cannot_translate_gets_ollamas_own_answer(self, stage):
        stream = FixedOpenAI().responses.create(
            model=stage.puppet(), input="?", previous_response_id="resp_1", stream=True
        )
        response = list(stream)[-1].response
        [finding] = response.ollama_fix["findings"]
        assert (response.output_text, finding["kind"]) == ("Hello.", "passed_through")

    def test_reasoning_and_calls_come_back_by_reference(self, stage, proxy):
        says = f"<think>THOUGHT</think>{bare()}"
        model = stage.puppet(says, chat_template=puppet.template(thinking=True))
        client = openai.OpenAI(base_url=f"{proxy}/v1", api_key="unused")
        request = {"model": model, "tools": [{"type": "function", **TIDES["function"]}]}
        first = client.responses.create(**request, input="?")
        references = [{"type": "item_reference", "id": item.id} for item in first.output]
        result = {
            "type": "function_call_output",
            "call_id": first.output[-1].call_id,
            "output": "R",
        }
        assert (
            client.responses.create(**request, input=[user(), *references, result]).output_text
            == "Done."
        )
        assert "<think>THOUGHT</think><tool_call>" in stage.render()


@pytest.mark.parametrize(
    "path", ["/api/chat", "/v1/chat/completions", "/v1/responses", "/v1/messages"]
)
def test_each_prompt_starts_with_the_one_before(stage, proxy, path):
    model, history, prompts = stage.puppet(), [], [""]
    for turn in range(3):
        history += [user(f"Question {turn}"), {"role": "system", "content": f"Note {turn}"}]
        body = {"model": model, "stream": False, "max_tokens": 99}
        body["input" if path == "/v1/responses" else "messages"] = history
        if path == "/v1/messages":
            blocks = f"x-anthropic-billing-header: cc_version=2; cch={turn}", "Be brief."
            body["system"] = [{"type": "text", "text": text} for text in blocks]
        httpx.post(proxy + path, json=body, timeout=60).raise_for_status()
        prompts.append(stage.render())
        assert prompts[-1].startswith(prompts[-2])
        assert f"Note {turn}" in prompts[-1]
        history.append({"role": "assistant", "content": "Hello."})
