"""Each fault ends in a right reply or a named error, through every interface. All are scripted."""

import httpx
import ollama
import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain_core import exceptions

from lab.ollama_server import free_port
from ollama_fix import core
from ollama_fix.core.operations import access
from ollama_fix.core.types import limits
from ollama_fix.langchain import FixedChatOllama
from tests.support import interfaces
from tests.support.interfaces import CORE, INTERFACES, LIBRARIES, ProxyError, Seen
from tests.support.scripted import line, refuses, reply, reset, says, stall
from tests.support.tools import OBAN, TOOLS, hermes, user

everywhere = pytest.mark.parametrize("interface", INTERFACES, ids=repr)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
BEGUN = line("On it."), line(hermes())
HTML = b"<html><body><h1>502 Bad Gateway</h1>\x1b[2J</body></html>"
MEMORY = "model requires more system memory (9 GiB) than is available (4 GiB)"

FAULTS = {
    "reset-before": (reset, core.StreamEndedError, "broke before"),
    "reset-during": (reply(*BEGUN, reset), core.StreamEndedError, "broke before"),
    "no-done": (reply(*BEGUN), core.StreamEndedError, "without finishing"),
    "half-a-line": (
        reply(*BEGUN, line(done=True)[:30]),
        core.StreamEndedError,
        "without finishing",
    ),
    "error-line": (reply(*BEGUN, b'{"error": "boom"}\n'), core.ServerError, "boom"),
    "gateway": (reply(HTML, status=502), core.ServerError, "502 Bad Gateway"),
    "page-as-200": (reply(HTML), core.ServerError, "not Ollama's"),
    "not-pulled": (refuses(404, "model 'm' not found"), core.ModelNotFoundError, "ollama pull m"),
    "busy": (refuses(503, "server busy, please try again."), core.ServerError, "OLLAMA_MAX_QUEUE"),
    "memory": (refuses(500, MEMORY), core.OutOfMemoryError, "9 GiB"),
}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(access, "_FIRST_PAUSE", 0)


@everywhere
@both_ways
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_a_named_error_and_releases_no_call(scripted, interface, stream, fault):
    answer, kind, words = FAULTS[fault]
    scripted.chats, seen = [answer], Seen()
    with pytest.raises((kind, ProxyError), match=words) as raised:
        interface.ask(scripted.url, "m", tools=TOOLS, stream=stream, seen=seen)
    assert not isinstance(raised.value, ValueError | TypeError)
    assert str(raised.value).isprintable()
    assert (seen.calls, seen.content in ("", "On it.")) == ([], True)
    assert len(scripted.sent) <= (1 if seen.content else 5 if fault == "memory" else 4)


@both_ways
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_leaks_no_connection(scripted, stream, fault):
    """With a pool of one, a leaked connection would starve the next request."""
    options = {"limits": httpx.Limits(max_connections=1), "timeout": 5}
    sync, aio = core.Client(scripted.url, **options), core.AsyncClient(scripted.url, **options)
    request, (answer, kind, _) = core.ChatRequest("m", [user()], tools=TOOLS), FAULTS[fault]
    scripted.chats = [answer]
    with pytest.raises(kind):
        list(sync.stream(request)) if stream else sync.chat(request)
    with pytest.raises(kind):
        [event async for event in aio.stream(request)] if stream else await aio.chat(request)
    scripted.chats = [says("Hi.")]
    assert sync.chat(request).content == (await aio.chat(request)).content == "Hi."


@everywhere
@both_ways
@pytest.mark.parametrize("answer", [stall, reply(*BEGUN, stall)], ids=["before", "during"])
def test_a_stall_times_out_and_hangs_up(scripted, interface, stream, answer):
    scripted.chats = [answer]
    with pytest.raises((core.ServerTimeoutError, httpx.ReadTimeout)):
        interface.ask(scripted.url, "m", tools=TOOLS, stream=stream, timeout=0.15)
    assert not scripted.stalled.is_set() or scripted.hung_up.wait(10)
    assert len(scripted.sent) <= 1


@everywhere
@both_ways
def test_a_passing_fault_is_retried_without_a_duplicate_call(scripted, interface, stream):
    whole = reply(*BEGUN[1:], line(done=True))
    scripted.chats = [refuses(503, "server busy"), reply(*BEGUN[1:], reset), whole]
    seen = interface.ask(scripted.url, "m", tools=TOOLS, stream=stream)
    assert (seen.calls, seen.report["attempts"]) == ([OBAN], 3)


@everywhere
@both_ways
def test_lines_and_characters_may_be_split_anywhere(scripted, interface, stream):
    text = "三\u2028é\x85🎁"
    data = line(text).replace(b"\n", b"\r\n") + line(done=True).rstrip()
    scripted.chats = [reply(*(data[i : i + 1] for i in range(len(data))))]
    assert interface.ask(scripted.url, "m", stream=stream).content == text


@pytest.mark.parametrize("interface", LIBRARIES, ids=repr)
def test_a_refused_connection_is_also_the_stock_error(interface):
    stock = {
        interfaces.Core: (),
        interfaces.LangChain: (
            httpx.ConnectError,
            getattr(exceptions, "ModelConnectionError", ConnectionError),
        ),
        interfaces.LlamaIndex: (httpx.ConnectError, ConnectionError),
    }.get(type(interface), (openai.APIConnectionError,))
    with pytest.raises(core.ServerUnavailableError, match="ollama serve") as raised:
        interface.ask(f"user:secret@127.0.0.1:{free_port()}", "m")
    assert all(isinstance(raised.value, kind) for kind in stock)
    assert "secret" not in str(raised.value)


@pytest.mark.skipif(not hasattr(exceptions, "ModelAPIError"), reason="it cannot be told not to")
def test_retries_do_not_multiply_with_the_frameworks(scripted):
    scripted.chats = [refuses(503, "server busy")]
    llm = FixedChatOllama(model="m", base_url=scripted.url)
    agent = create_agent(llm, middleware=[ModelRetryMiddleware(initial_delay=0)])
    with pytest.raises(ollama.ResponseError):
        agent.invoke({"messages": ["?"]})
    assert len(scripted.sent) == 3


def test_a_fault_that_we_did_not_retry_is_left_to_the_middleware(scripted):
    scripted.chats = [refuses(500, "model runner has unexpectedly stopped"), says("Hi.")]
    llm = FixedChatOllama(model="m", base_url=scripted.url)
    agent = create_agent(llm, middleware=[ModelRetryMiddleware(initial_delay=0)])
    assert agent.invoke({"messages": ["?"]})["messages"][-1].text == "Hi."


def test_there_is_one_budget(scripted):
    scripted.chats = [reset]
    with pytest.raises(core.StreamEndedError):
        CORE.ask(scripted.url, "m", fix={"retries": 50})
    assert len(scripted.sent) == limits.ATTEMPTS


def test_a_restarted_server_is_read_again(scripted):
    def restart(peer):
        scripted.version = "0.12.5"
        reset(peer)

    scripted.chats = [restart, says("Hi.")]
    CORE.ask(scripted.url, "m")
    assert ["truncate" in body for body in scripted.sent] == [True, False]


@pytest.mark.parametrize(("tokens", "cause"), [([" ="] * 31, "repeats"), (["One"], "its runner")])
def test_a_reply_that_just_ends_is_blamed_on_what_the_text_shows(scripted, tokens, cause):
    scripted.chats = [reply(*map(line, tokens))]
    with pytest.raises(core.StreamEndedError, match=cause):
        CORE.ask(scripted.url, "m", stream=True)


def test_an_endless_line_is_refused(scripted, monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 10_000)
    scripted.chats = [reply(*[b"x" * 1000] * 20, stall)]
    with pytest.raises(core.LimitError):
        CORE.ask(scripted.url, "m")


class TestOutOfMemory:
    LONG = (user("word " * 8000),)

    def limit_memory(self, scripted, largest, prompt_tokens):
        def answer(peer):
            window = peer.body["options"]["num_ctx"]
            if window > largest:
                return refuses(500, MEMORY)(peer)
            scripted.running[0]["context_length"] = window
            if window < prompt_tokens:
                return refuses(400, "the input length exceeds the context length")(peer)
            return reply(line("Hi.", done=True, prompt_eval_count=prompt_tokens))(peer)

        scripted.chats = [answer]

    @pytest.mark.parametrize(("largest", "tokens"), [(12000, 8000), (9500, 9000), (14000, 13000)])
    def test_the_window_steps_down_and_stays_there(self, scripted, largest, tokens):
        self.limit_memory(scripted, largest, tokens)
        first = CORE.ask(scripted.url, "m", self.LONG)
        assert tokens <= first.report["window"] <= largest
        assert "window_reduced" in first.kinds
        second = CORE.ask(scripted.url, "m", self.LONG).report
        assert (second["window"], second["attempts"]) == (first.report["window"], 1)

    def test_the_numbers_are_given_if_nothing_fits(self, scripted):
        self.limit_memory(scripted, 5000, 8000)
        with pytest.raises(core.OutOfMemoryError, match=r"window of [\d,]+ .* about [\d,]+ tokens"):
            CORE.ask(scripted.url, "m", self.LONG)
