"""What is remembered is a hint: a failure is no fact, and one request does not size another.

The server here is made up.
"""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ollama_fix.core import (
    ChatRequest,
    Client,
    EmbedRequest,
    InvalidRequestError,
    OutOfMemoryError,
    Server,
    ServerError,
    Store,
)
from tests.loopback.test_sharing import LONG, SHORT, behind_round_robin
from tests.support.scripted import PATIENCE, line, refuses, reply
from tests.support.tools import tool, user

TOOLS = [tool("tides", harbour="string")]
CALL = {"function": {"name": "tides", "arguments": {"harbour": "Wick"}}}
STEP = [user(), {"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "content": "06:42"}]
FINNISH = "Kuinka kauan kestää matkustaa junalla Helsingistä Rovaniemelle talviaikaan? "
ENGLISH = "How long does the night train to the north take when there is snow on the line? "


def answers(**fields):
    return reply(json.dumps(fields).encode())


@pytest.fixture
def now():
    return [0]


@pytest.fixture
def client(scripted, now):
    return Client(scripted.url, server=Server(scripted.url, Store(clock=lambda: now[0])))


def fail_first(scripted, path, times, then, failure=None):
    failures = [failure or refuses(500, "something went wrong")] * times
    scripted.routes[path] = lambda peer: (failures.pop() if failures else then)(peer)
    return failures


class TestAFailureIsNoFact:
    def forgetful(self, scripted):
        """A template that prints no past call."""
        scripted.version, scripted.show["template"] = "0.40.4", "{% for m in messages %}"

        def answer(peer):
            if not peer.body.get("_debug_render_only"):
                return reply(line("Hi.", done=True))(peer)
            shown = [peer.body.get("tools"), *(m["content"] for m in peer.body["messages"])]
            return answers(_debug_info={"rendered_template": json.dumps(shown)})(peer)

        return answer

    @pytest.mark.parametrize("failure", [None, answers(done=True)], ids=["error", "no-render"])
    def test_a_probe_that_fails_once_loses_no_call(self, scripted, client, failure):
        answer = self.forgetful(scripted)
        failures = [failure or refuses(500, "something went wrong")]

        def flaky(peer):
            return (failures.pop() if failures and b"marked_call" in peer.data else answer)(peer)

        scripted.routes["/api/chat"] = flaky
        client.chat(ChatRequest("m", STEP, tools=TOOLS))
        assert "Wick" in scripted.sent[-1]["messages"][1]["content"]

    def test_a_server_that_is_sick_for_a_while_is_probed_afterwards(self, scripted, client):
        fail_first(scripted, "/api/chat", 2, self.forgetful(scripted))
        request = ChatRequest("m", STEP, tools=TOOLS)
        assert "template_unchecked" in client.chat(request).report.kinds
        assert not client.chat(request).report.kinds
        assert "Wick" in scripted.sent[-1]["messages"][1]["content"]

    @pytest.mark.parametrize("times", [1, 2])
    def test_the_version_is_asked_again(self, scripted, client, times):
        fail_first(scripted, "/api/version", times, answers(version="0.9.6"))
        for _ in range(times):
            client.chat(ChatRequest("m", SHORT))
        assert "truncate" not in scripted.sent[-1]

    def test_the_default_window_is_asked_again(self, scripted, client):
        running = [{"name": "m:latest", "context_length": 32768}]
        fail_first(scripted, "/api/ps", 4, answers(models=running))
        for messages in SHORT, SHORT, LONG:
            report = client.chat(ChatRequest("m", messages)).report
        assert report.window == 32768

    def test_details_that_cannot_be_read_again_still_serve(self, scripted, client, now):
        client.chat(ChatRequest("m", SHORT))
        now[0], scripted.routes["/api/show"] = 10, refuses(502, "bad gateway")
        assert client.run(client.server.describe("m")).known


class TestAModelThatIsCreatedAgain:
    def create(self, scripted, system, at):
        scripted.show |= {"system": system, "modified_at": at, "capabilities": ["completion"]}
        scripted.routes["/api/tags"] = answers(models=[{"name": "m:latest", "modified_at": at}])

    def test_a_busy_client_notices_within_five_seconds(self, scripted, client, now):
        self.create(scripted, "Be old.", "Monday")
        for second in range(6):
            now[0] = second
            client.chat(ChatRequest("m", SHORT, tools=TOOLS))
            self.create(scripted, "Be new.", "Tuesday")
        assert scripted.sent[-1]["messages"][0]["content"].startswith("Be new.")

    def test_one_that_has_not_changed_is_read_once(self, scripted, client, now):
        self.create(scripted, "Be old.", "Monday")
        for second in range(20):
            now[0] = second
            client.chat(ChatRequest("m", SHORT))
        assert (scripted.paths.count("/api/show"), scripted.paths.count("/api/tags")) == (1, 3)


def test_each_variant_has_its_own_details(scripted, client):
    def show(peer):
        length = 2048 if peer.body.get("runner") == "ggml" else 131072
        details = {"general.architecture": "x", "x.context_length": length}
        answers(**scripted.show | {"model_info": details, "modelfile": f"FROM {length}"})(peer)

    scripted.routes["/api/show"] = show
    requests = [ChatRequest("m", SHORT, runner=runner) for runner in (None, "ggml", None)]
    assert [client.chat(request).report.window for request in requests] == [4096, 2048, 4096]


def test_a_first_reply_is_kept_inside_a_small_models_window(scripted, client):
    scripted.version, scripted.show["model_info"]["x.context_length"] = "0.40.4", 1024
    client.chat(ChatRequest("m", SHORT))
    assert scripted.sent[-1]["options"]["num_predict"] < 1024


class TestOneUsersLanguage:
    @pytest.fixture(autouse=True)
    def tokenizer(self, scripted):
        def answer(peer):
            texts = [message["content"] for message in peer.body["messages"]]
            tokens = sum(len(text) // (2 if "ä" in text else 5) for text in texts)
            if tokens > peer.body["options"].get("num_ctx", 4096):
                return refuses(400, "the input length exceeds the context length")(peer)
            return reply(line("Hi.", done=True, prompt_eval_count=tokens))(peer)

        scripted.version, scripted.chats = "0.40.4", [answer]

    def chat(self, text):
        return [{"role": ("user", "assistant")[n % 2], "content": text} for n in range(15)]

    @pytest.mark.parametrize("fix", [None, {"max_ctx": 4096, "on_overflow": "drop_oldest"}])
    def test_does_not_size_or_cut_anothers_chat(self, scripted, fix):
        client = Client(scripted.url, settings=fix)
        client.chat(ChatRequest("m", [user(FINNISH * 30)]))
        report = client.chat(ChatRequest("m", self.chat(ENGLISH * 10))).report
        assert (report.window, report.kinds) == (4096, set())

    def test_a_full_chat_keeps_its_start_for_several_turns(self, scripted):
        client = Client(scripted.url, settings={"max_ctx": 4096, "on_overflow": "drop_oldest"})
        chat = [{"role": ("user", "assistant")[n % 2], "content": ENGLISH * 2} for n in range(181)]
        dropped = []
        for length in range(141, 181, 2):
            [finding] = client.chat(ChatRequest("m", chat[:length])).report.findings
            dropped.append(len(finding.details["positions"]))
            assert (length - dropped[-1]) * len(ENGLISH * 2) // 5 > 4096 // 2
        assert len(set(dropped)) <= 5

    def test_sizes_more_of_the_same(self, scripted, client):
        client.chat(ChatRequest("m", [user(FINNISH * 30)]))
        assert client.chat(ChatRequest("m", self.chat(FINNISH * 10))).report.attempts == 1

    def test_even_a_chats_own_count_drops_nothing_that_fits(self, scripted):
        client = Client(scripted.url, settings={"max_ctx": 4096, "on_overflow": "drop_oldest"})
        client.chat(ChatRequest("m", [user(FINNISH * 30)]))
        alike = FINNISH.replace("ä", "a") * 10
        assert not client.chat(ChatRequest("m", self.chat(alike))).report.kinds


class TestLoads:
    @pytest.mark.parametrize("left", [0, 4096], ids=["unloaded", "reloaded-by-stock"])
    def test_hi_does_not_bring_back_a_large_window(self, scripted, client, left):
        [host] = behind_round_robin(scripted, 1)
        client.chat(ChatRequest("m", LONG))
        host.window = left
        client.chat(ChatRequest("m", SHORT))
        assert host.window == 4096

    def test_a_long_chat_needs_no_look_at_its_own_window(self, scripted, client):
        behind_round_robin(scripted, 1)
        for _ in range(2):
            scripted.requests.clear()
            client.chat(ChatRequest("m", LONG))
        assert scripted.paths == ["/api/chat"]

    @pytest.mark.parametrize("asked", [(2048, 8192), (20000, 20000), (4096, 5000)])
    def test_a_clients_own_window_is_taken_as_it_is(self, scripted, client, asked):
        [host] = behind_round_robin(scripted, 1)
        for size in asked:
            assert not client.chat(ChatRequest("m", SHORT, min_ctx=size)).report.kinds
        assert host.loads == list(dict.fromkeys(asked))

    def test_a_load_that_many_waited_for_counts_once(self, scripted, client):
        scripted.running, together = [], threading.Barrier(8)

        def loading(peer):
            together.wait(PATIENCE)
            reply(line("Hi.", done=True, load_duration=10**9))(peer)

        scripted.chats = [loading]
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(client.chat, [ChatRequest("m", SHORT)] * 8))
        assert sum(each.report.loads for each in replies) == 1

    def test_the_time_of_a_load_is_reported_though_a_render_made_it(self, scripted):
        scripted.running = []
        store = Store(clock=lambda: 3 if "/api/chat" in scripted.paths else 0)  # the first render
        client = Client(scripted.url, server=Server(scripted.url, store))
        answer = client.chat(ChatRequest("m", SHORT, tools=TOOLS))
        assert (answer.report.loads, answer.stats["load_duration"]) == (1, 3 * 10**9)

    def test_an_agents_first_turns_take_one_load(self, scripted, client):
        [host] = behind_round_robin(scripted, 1)
        tools = [tool(f"tool_{n}", **dict.fromkeys("abcdef", "string")) for n in range(60)]
        scripted.use_parser("qwen3-coder", "0.40.4")
        scripted.show["template"] = ""
        for words in 4000, 11000:
            client.chat(ChatRequest("m", [user("word " * words)], tools=tools))
        assert host.loads == [32768]

    def test_a_minimum_is_the_first_load(self, scripted):
        [host] = behind_round_robin(scripted, 1)
        Client(scripted.url, settings={"min_ctx": 32768}).chat(ChatRequest("m", LONG))
        assert host.loads == [32768]


class TestEmbeddings:
    @pytest.fixture(autouse=True)
    def embedder(self, scripted):
        def embed(peer):
            texts = [i if isinstance(i, str) else i.get("text", "") for i in peer.body["input"]]
            limit = min(peer.body["options"].get("num_ctx", 2048), self.most)
            if any(len(text) > 4 * limit for text in texts):
                return refuses(400, "the input length exceeds the context length")(peer)
            return answers(embeddings=[[len(text), 1.0] for text in texts])(peer)

        self.most = scripted.show["model_info"]["x.context_length"] = 512
        scripted.routes["/api/embed"] = embed

    @pytest.mark.parametrize("long", [27, 300], ids=["looks-short", "far-too-long"])
    def test_one_long_text_does_not_break_up_the_batch(self, scripted, client, long):
        texts = [ENGLISH * (8 + n % 5) for n in range(25)]
        texts.insert(7, ENGLISH * long)
        result = client.embed(EmbedRequest("m", texts))
        assert result.report.findings[0].details == {"positions": [7]}
        del texts[7], result.vectors[7]
        assert result.vectors == [[len(text), 1.0] for text in texts]
        assert scripted.paths.count("/api/embed") <= 4

    def test_every_mix_of_lengths_keeps_its_order(self, client):
        texts = [ENGLISH * (n * 7 % 60) for n in range(40)] + ["x" * 2049] * 3
        result = client.embed(EmbedRequest("m", texts))
        split = [n for n, text in enumerate(texts) if len(text) > 2048]
        assert result.report.findings[0].details == {"positions": split}
        assert all(v == [len(texts[n]), 1] for n, v in enumerate(result.vectors) if n not in split)

    def test_out_of_memory_is_not_sent_again_unchanged(self, scripted, client):
        scripted.routes["/api/embed"] = refuses(500, "cudaMalloc failed: out of memory")
        with pytest.raises(OutOfMemoryError):
            client.embed(EmbedRequest("m", "One."))
        assert scripted.paths.count("/api/embed") == 1

    @pytest.mark.parametrize(("loaded", "sent"), [(0, None), (8192, 8192)])
    def test_a_grown_window_lasts_as_long_as_it_is_loaded(self, scripted, client, loaded, sent):
        self.most = scripted.show["model_info"]["x.context_length"] = 8192
        assert client.embed(EmbedRequest("m", ENGLISH * 300)).report.window == 8192
        scripted.running = [{"name": "m:latest", "context_length": loaded}] * bool(loaded)
        assert client.embed(EmbedRequest("m", "One.")).report.window == sent

    @pytest.mark.parametrize("given", [{"image": "aGk="}, ["One.", {"text": "a", "audio": "aGk="}]])
    def test_items_and_unknown_fields_reach_the_server(self, scripted, client, given):
        client.embed(EmbedRequest("m", given, runner="mlx", extra={"task": "query"}))
        body = scripted.requests[-1][2]
        listed = given if isinstance(given, list) else [given]
        assert (body["input"], body["runner"], body["task"]) == (listed, "mlx", "query")

    def test_an_image_stays_with_the_start_of_a_long_text(self, scripted, client):
        client.embed(EmbedRequest("m", {"text": ENGLISH * 40, "image": "aGk="}))
        first, second = scripted.requests[-1][2]["input"]
        assert (first["image"], first["text"] + second) == ("aGk=", ENGLISH * 40)


@pytest.mark.parametrize(
    ("message", "error"),
    [
        ("unexpected server status: llm server loading model", ServerError),
        ("error unmarshalling llama-server response: invalid character 'x'", ServerError),
        ('option "stop" must be of an array of strings', InvalidRequestError),
    ],
)
def test_the_parser_is_not_blamed_for_other_errors(scripted, client, message, error):
    scripted.use_parser("qwen3-coder", "0.40.4")
    scripted.chats = [refuses(500, message)]
    with pytest.raises(error, match=message[:20]):
        client.chat(ChatRequest("m", SHORT, tools=TOOLS))
    assert len(scripted.sent) == 1
