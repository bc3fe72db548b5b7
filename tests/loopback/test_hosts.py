"""Addresses, keys and refusals, on a scripted server."""

import asyncio
import base64

import httpx
import ollama
import openai
import pytest
from langchain_ollama import ChatOllama
from llama_index.llms.ollama import Ollama

from ollama_fix.core import ChatRequest, Client, InvalidRequestError, Settings
from ollama_fix.core.server.hosts import environment_key, resolve_host
from ollama_fix.langchain import FixedChatOllama
from ollama_fix.llamaindex import FixedOllama
from ollama_fix.ollama import FixedClient
from ollama_fix.openai_compat import AsyncFixedOpenAI, FixedOpenAI
from tests.support.interfaces import CORE
from tests.support.scripted import refuses, reply, says
from tests.support.tools import OBAN, TOOLS, hermes, user


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (None, "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("::1", "http://[::1]:11434"),
        ("box", "http://box:11434"),
        (' "Box:81/v1/"\r\n', "http://box:81"),
        ("HTTPS://box/llm/V1", "https://box/llm"),
    ],
)
def test_hosts_as_people_write_them(given, expected):
    assert resolve_host(given) == expected


def test_the_ollama_key_never_crosses_a_network_unencrypted(monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "key\n")
    hosts = "https://box", "http://localhost:11434", "http://box:11434"
    assert list(map(environment_key, hosts)) == ["key", "key", None]
    assert [FixedOpenAI().copy(base_url=host).api_key for host in hosts] == ["key", "key", "ollama"]


def test_the_official_drop_in_keeps_the_key_from_plain_http_too(monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "key")
    sent = []
    transport = httpx.MockTransport(
        lambda r: (sent.append(r.headers), httpx.Response(200, json={"models": []}))[1]
    )
    for host in "https://box", "http://box":
        FixedClient(host, transport=transport).list()
    assert [headers.get("authorization") for headers in sent] == ["Bearer key", None]


def chat(client, **keywords):
    return client.chat.completions.create(model="m", messages=[user()], **keywords)


HEADERS = {"x-team": "blue", "Authorization": "Bearer gate"}
REMOTES = {
    "core": lambda url: Client(url, headers=HEADERS).chat(ChatRequest("m", [user()])),
    "langchain": lambda url: asyncio.run(
        FixedChatOllama(model="m", base_url=url, client_kwargs={"headers": HEADERS}).ainvoke("?")
    ),
    "llamaindex": lambda url: FixedOllama("m", url, headers=HEADERS).complete("?"),
    "llamaindex-client": lambda url: FixedOllama(
        "m", client=ollama.Client(url, headers=HEADERS)
    ).complete("?"),
    "official": lambda url: FixedClient(url, headers=HEADERS).chat("m", [user()]),
    "openai": lambda url: chat(
        FixedOpenAI(base_url=f"{url}/v1", api_key="gate"), extra_headers={"x-team": "blue"}
    ),
}


@pytest.mark.parametrize("name", REMOTES)
def test_headers_and_a_prefix_apply_to_every_request(scripted, name):
    scripted.prefix = "/llm"
    REMOTES[name](f"{scripted.url}/llm")
    assert set(scripted.paths) == {f"/llm/api/{p}" for p in ("version", "show", "ps", "chat")}
    sent = {(headers["x-team"], headers["authorization"]) for _, headers, _ in scripted.requests}
    assert sent == {("blue", "Bearer gate")}


def test_a_password_in_the_url_goes_in_a_header_and_not_in_the_log(scripted, caplog):
    caplog.set_level("INFO")
    CORE.ask(scripted.url.replace("//", "//ann:p%40ss@"), "m")
    expected = f"Basic {base64.b64encode(b'ann:p@ss').decode()}"
    assert {headers["authorization"] for _, headers, _ in scripted.requests} == {expected}
    assert "ann" not in caplog.text


def test_nothing_meant_for_openai_reaches_ollama(scripted, monkeypatch):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer secret")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    monkeypatch.setenv("OLLAMA_HOST", scripted.url.removeprefix("http://"))
    scripted.routes["/v1/models"] = reply(b'{"data": [{"id": "m"}]}')
    for client in FixedOpenAI(), FixedOpenAI(api_key="secret").with_options(timeout=9):
        chat(client)
        assert "m" in client.models.with_raw_response.list().text
    asyncio.run(chat(AsyncFixedOpenAI()))
    assert not any("secret" in str(headers) for _, headers, _ in scripted.requests)


def test_a_host_that_hides_its_details_still_works(scripted):
    scripted.routes = dict.fromkeys(("/api/ps", "/api/show", "/api/version"), refuses(403, "no"))
    scripted.chats = [
        refuses(400, '"m" does not support thinking'),
        refuses(400, "m does not support tools"),
        refuses(400, "the input length exceeds the context length"),
        says(hermes()),
    ]
    client, request = Client(scripted.url), ChatRequest("m", [user()], tools=TOOLS, think=True)
    for attempts in 4, 1:
        report = (answer := client.chat(request)).report
        assert (answer.tool_calls[0].name, report.attempts, report.window) == (
            OBAN[0],
            attempts,
            16384,
        )


@pytest.mark.parametrize("fix", [{"min_ctx": 9, "max_ctx": 8}, {"max_ctx": "8k"}, {"maxctx": 8}, 3])
def test_bad_settings_are_refused(fix):
    with pytest.raises(InvalidRequestError, match="ctx"):
        Settings.of(fix)


def test_the_drop_ins_are_real_subclasses():
    for fixed, stock in (FixedChatOllama, ChatOllama), (FixedOllama, Ollama):
        assert issubclass(fixed, stock)
    assert issubclass(FixedOpenAI, openai.OpenAI)
    assert issubclass(AsyncFixedOpenAI, openai.AsyncOpenAI)
