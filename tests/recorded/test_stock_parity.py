"""Each argument of each stock class has the same effect here, and each attribute is there."""

import inspect
import json

import ollama
import openai
import pytest
from langchain_ollama import ChatOllama, OllamaEmbeddings, OllamaLLM
from llama_index.core.llms import ChatMessage
from llama_index.embeddings.ollama import OllamaEmbedding
from llama_index.llms.ollama import Ollama
from pydantic import BaseModel

from lab import puppet
from ollama_fix.langchain import FixedChatOllama, FixedOllamaEmbeddings, FixedOllamaLLM
from ollama_fix.llamaindex import FixedOllama, FixedOllamaEmbedding
from ollama_fix.ollama import AsyncFixedClient, FixedClient
from ollama_fix.openai_compat import FixedOpenAI
from tests.support.scripted import reply
from tests.support.tools import TOOLS, hermes, user

pytestmark = pytest.mark.filterwarnings("ignore")
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}
SAMPLING = {
    **{"mirostat": 1, "mirostat_eta": 0.2, "mirostat_tau": 4.0, "num_ctx": 3000, "num_gpu": 0},
    **{"num_thread": 1, "num_predict": 9, "repeat_last_n": 3, "repeat_penalty": 1.2, "seed": 0},
    **{"temperature": 0.0, "stop": ["x"], "tfs_z": 0.5, "top_k": 2, "top_p": 0.5},
}
VALUES = SAMPLING | {
    **{"reasoning": False, "thinking": "low", "think": True, "format": "json", "json_mode": True},
    **{"keep_alive": 0, "logprobs": True, "top_logprobs": 2, "dimensions": 2, "truncate": True},
    **{"context_window": 3000, "additional_kwargs": SAMPLING, "options": SAMPLING},
    **{"ollama_additional_kwargs": {"num_ctx": 300}, "text_instruction": "Note:"},
    **{"suffix": "end", "system": "Rules.", "template": "{{ .Prompt }}", "raw": True},
    **{"context": [1, 2], "images": [b"hi"], "tools": TOOLS},
}
# These say where and how to connect, or stay in the framework. Other tests cover those that matter.
NOT_IN_THE_BODY = {
    *("self", "kwargs", "model", "model_name", "messages", "prompt", "input", "stream"),
    *("base_url", "client_kwargs", "async_client_kwargs", "sync_client_kwargs", "headers"),
    *("client", "async_client", "request_timeout", "validate_model_on_init", "prompt_key"),
    *("is_function_calling_model", "embed_batch_size", "query_instruction", "callback_manager"),
    *("width", "height", "steps"),
}
OURS = ("truncate", "shift", "stream")


def own_fields(kind):
    inherited = {name for base in kind.__bases__ for name in getattr(base, "model_fields", ())}
    return sorted(kind.model_fields.keys() - inherited - NOT_IN_THE_BODY)


def parameters(function):
    return sorted(inspect.signature(function).parameters.keys() - NOT_IN_THE_BODY)


@pytest.fixture
def compare(scripted):
    """Asserts that two actions send the same, apart from what keeps a prompt from being cut."""
    scripted.use_parser("qwen3", "0.24.0")
    scripted.show["capabilities"] += ["thinking", "vision"]
    said = {"message": {"role": "assistant", "content": "{}"}, "response": "{}", "done": True}
    scripted.chats = [reply(json.dumps(said | {"model": "m", "done_reason": "stop"}).encode())]
    scripted.routes["/api/embed"] = reply(b'{"embeddings": [[1.0]]}')

    def body_of(action):
        scripted.requests.clear()
        action()
        body = [body for path, _, body in scripted.requests if body.keys() - {"model"}][-1]
        options = {k: v for k, v in (body.pop("options", None) or {}).items() if v is not None}
        if options.get("num_ctx") == 131072:  # LlamaIndex's default is the model's maximum
            del options["num_ctx"]
        body["input"] = [body["input"]] if isinstance(body.get("input"), str) else body.get("input")
        kept = {k: v for k, v in body.items() if v not in (None, "", []) and k not in OURS}
        return kept | {"options": options}

    def check(stock, fixed):
        assert body_of(fixed) == body_of(stock)

    return check


CLASSES = {
    ChatOllama: (FixedChatOllama, lambda model: model.invoke("?")),
    OllamaLLM: (FixedOllamaLLM, lambda model: model.invoke("?")),
    OllamaEmbeddings: (FixedOllamaEmbeddings, lambda model: model.embed_query("?")),
    Ollama: (FixedOllama, lambda model: model.complete("?")),
    OllamaEmbedding: (FixedOllamaEmbedding, lambda model: model.get_text_embedding("?")),
}
ARGUMENTS = [
    pytest.param(stock, name, id=f"{stock.__name__}-{name}")
    for stock in CLASSES
    for name in (
        own_fields(stock) if "langchain" in stock.__module__ else parameters(stock.__init__)
    )
]


@pytest.mark.parametrize(("stock", "name"), ARGUMENTS)
def test_a_constructor_argument(scripted, compare, stock, name):
    fixed, use = CLASSES[stock]
    given = {"model_name" if stock is OllamaEmbedding else "model": "m", name: VALUES[name]}
    compare(
        *(lambda kind=kind: use(kind(**given, base_url=scripted.url)) for kind in (stock, fixed))
    )


@pytest.mark.parametrize(
    "keywords",
    [
        *({name: None} for name in ("format", "reasoning", "keep_alive")),
        *({name: VALUES[name]} for name in ("options", "tools", "stop", "keep_alive")),
        {"format": SCHEMA},
        {"reasoning": "high"},
        {"model": "other"},
        {"stream": False},
        {"strict": True},
    ],
    ids=str,
)
def test_a_langchain_call_argument(scripted, compare, keywords):
    given = {"model": "m", "base_url": scripted.url, "reasoning": False, "keep_alive": 7}
    given |= {} if "tools" in keywords else {"format": "json"}
    models = ChatOllama(**given), FixedChatOllama(**given)
    compare(*(lambda llm=llm: llm.invoke("?", **keywords) for llm in models))


@pytest.mark.parametrize(
    "keywords",
    [{"format": None}, {"format": SCHEMA}, {"think": None}, {"think": "high"}, {"unknown": 1}],
    ids=str,
)
def test_a_llamaindex_call_argument(scripted, compare, keywords):
    models = (
        kind("m", scripted.url, json_mode=True, thinking=True) for kind in (Ollama, FixedOllama)
    )
    compare(*(lambda llm=llm: llm.chat([ChatMessage("?")], **keywords) for llm in models))


@pytest.mark.parametrize(
    ("method", "name"),
    [
        (m, name)
        for m in ("chat", "generate", "embed")
        for name in parameters(getattr(ollama.Client, m))
    ],
)
def test_an_argument_of_the_official_client(scripted, compare, method, name):
    first = [user()] if method == "chat" else "?"
    clients = ollama.Client(scripted.url), FixedClient(scripted.url)
    compare(*(lambda c=c: getattr(c, method)("m", first, **{name: VALUES[name]}) for c in clients))


@pytest.mark.parametrize("method", ["chat", "generate", "embed", "embeddings"])
def test_the_official_clients_keep_their_signatures(method):
    for stock, fixed in (ollama.Client, FixedClient), (ollama.AsyncClient, AsyncFixedClient):
        theirs, ours = getattr(stock, method), getattr(fixed, method)
        assert inspect.signature(ours) == inspect.signature(theirs)
        assert inspect.iscoroutinefunction(ours) == inspect.iscoroutinefunction(theirs)


def missing(stock, ours, path="reply"):
    """Each key or attribute of `stock` that `ours` lacks, or has as another type."""
    if stock is None or stock == {}:
        return []
    if not isinstance(ours, type(stock)):
        return [f"{path}: {type(ours).__name__} for {type(stock).__name__}"]
    if isinstance(stock, BaseModel):
        stock, ours = dict(stock), dict(ours)
    if isinstance(stock, dict):
        gaps = [f"{path}.{key}" for key in stock.keys() - ours.keys()]
        return gaps + [
            g for k in stock.keys() & ours.keys() for g in missing(stock[k], ours[k], f"{path}.{k}")
        ]
    if isinstance(stock, list) and stock:
        return missing(stock[-1], ours[-1], f"{path}[-1]") if ours else [f"{path} is empty"]
    return []


def langchain_replies(kind, url, model):
    llm = kind(model=model, base_url=url, reasoning=True, logprobs=True).bind_tools(TOOLS)
    first, *rest = llm.stream("?")
    return [llm.invoke("?"), first + rest, next(chunk for chunk in rest if chunk.text)]


def llamaindex_replies(kind, url, model):
    llm, asked = kind(model, url, context_window=4096), [ChatMessage("?")]
    parts = list(llm.stream_chat(asked, tools=TOOLS))
    return [llm.chat(asked, tools=TOOLS), parts[0], parts[-1]]


def openai_replies(kind, url, model):
    client, asked = kind(base_url=f"{url}/v1", api_key="k"), {"model": model, "logprobs": True}
    asked |= {"messages": [user()], "tools": TOOLS}
    parts = list(client.chat.completions.create(**asked, stream=True))
    with_call = next(part for part in parts if part.choices[0].delta.tool_calls)
    with_call.choices[0].logprobs = parts[-1].choices[0].logprobs = None  # ours come at the end
    for part in with_call, parts[-1]:
        part.choices[0].delta.role = None  # Ollama repeats it, and OpenAI does not
    completion = client.completions.create(model=model, prompt="?")
    return [client.chat.completions.create(**asked), parts[0], with_call, parts[-1], completion]


def official_replies(kind, url, model):
    client, asked = kind(url), {"model": model, "logprobs": True}
    parts = list(client.chat(**asked, messages=[user()], tools=TOOLS, stream=True))
    whole = client.chat(**asked, messages=[user()], tools=TOOLS)
    return [whole, parts[0], client.generate(**asked, prompt="?")]


@pytest.mark.parametrize(
    ("replies", "stock", "fixed"),
    [
        (langchain_replies, ChatOllama, FixedChatOllama),
        (llamaindex_replies, Ollama, FixedOllama),
        (openai_replies, openai.OpenAI, FixedOpenAI),
        (official_replies, ollama.Client, FixedClient),
    ],
    ids=["langchain", "llamaindex", "openai", "official"],
)
def test_every_returned_attribute_is_there(stage, replies, stock, fixed):
    model = stage.puppet(
        f"<think>Hm.</think>On it.{hermes()}", chat_template=puppet.template(thinking=True)
    )
    pairs = zip(replies(stock, stage.url, model), replies(fixed, stage.url, model), strict=True)
    assert [missing(*pair) for pair in pairs if missing(*pair)] == []
