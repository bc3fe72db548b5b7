"""When a stream goes through the generic parser after all. The server's timings are made up."""

import pytest

from tests.support.interfaces import CORE
from tests.support.scripted import calls_line, line, reply
from tests.support.tools import OBAN, TOOLS, hermes, user

MILLISECOND = 1_000_000
CALL = {"role": "assistant", "tool_calls": [{"function": {"name": "tides", "arguments": {}}}]}
AFTER_RESULT = [user(), CALL, {"role": "tool", "content": "Noon."}]


def writes(*chunks, hidden=0, delay=90, each=5, reason="stop"):
    """`delay` is that of a request, and `each` that of a token, in milliseconds."""
    tokens = len(chunks) + hidden + (reason == "stop")
    times = {"load_duration": delay * MILLISECOND, "eval_duration": tokens * each * MILLISECOND}
    lines = [chunk if isinstance(chunk, bytes) else line(chunk) for chunk in chunks]
    return reply(*lines, line(done=True, done_reason=reason, eval_count=tokens, **times))


PROSE = writes("High", " tide.")


@pytest.fixture
def ask(scripted):
    def ask(*replies, messages=None, stream=True, **keywords):
        """What is seen, and for each generation whether it was raw."""
        scripted.requests.clear()
        scripted.chats = list(replies)
        seen = CORE.ask(scripted.url, "m", messages, tools=TOOLS, stream=stream, **keywords)
        return seen, ["raw" in body for body in scripted.sent]

    return ask


@pytest.fixture
def talked(ask):
    assert [ask(PROSE)[1] for _ in range(3)] == [[True]] * 3


@pytest.mark.usefixtures("talked")
def test_after_a_run_of_prose_a_stream_takes_one_request(scripted, ask):
    seen, raw = ask(PROSE)
    assert (seen.content, seen.kinds, raw) == ("High tide.", set(), [False])
    assert scripted.paths.count("/api/chat") == 1
    assert ask(PROSE, stream=False)[1] == ask(PROSE, messages=AFTER_RESULT)[1] == [True]


@pytest.mark.parametrize(
    ("version", "answer"),
    [
        ("0.32.15", PROSE),
        ("0.24.0", writes("High", " tide.", delay=20, each=1)),
        ("0.24.0", writes("High", " tide.", each=60)),
        ("0.24.0", writes("1", " <", " 2")),
        ("0.24.0", writes("Tide", "🌊", hidden=2)),
        ("0.24.0", writes(hermes())),
    ],
    ids=["new server", "quick server", "slow model", "held text", "joined tokens", "calls"],
)
def test_it_is_not_taken_where_it_would_not_pay(scripted, ask, version, answer):
    scripted.version = version
    scripted.show["model_info"] |= {
        "tokenizer.ggml.tokens": ["a"],
        "tokenizer.ggml.token_type": [1],
    }
    assert [ask(answer)[1] for _ in range(5)] == [[True]] * 5


@pytest.mark.usefixtures("talked")
def test_a_call_is_written_again_from_its_marker_and_ends_the_run(scripted, ask):
    rest = writes(hermes().removeprefix("<tool_call>"))
    seen, raw = ask(writes("On it.", calls_line(OBAN), hidden=20), rest, max_tokens=50)
    assert (seen.content, seen.calls, raw) == ("On it.", [OBAN], [False, True])
    assert scripted.sent[1]["prompt"].endswith("On it.<tool_call>")
    assert scripted.sent[1]["options"]["num_predict"] == 48
    assert ask(PROSE)[1] == [True]


@pytest.mark.usefixtures("talked")
def test_a_name_matched_by_substring_is_never_delivered(ask):
    unknown = hermes("tides_delete")
    again = writes(unknown.removeprefix("<tool_call>")), writes(unknown)
    seen, _ = ask(writes(calls_line(OBAN), hidden=20), *again)
    assert (seen.content, seen.calls) == (unknown, [])


@pytest.mark.usefixtures("talked")
@pytest.mark.parametrize(("hidden", "reason"), [(1, "stop"), (30, "length")])
def test_swallowed_text_is_recovered(ask, hidden, reason):
    seen, _ = ask(
        writes("Use", " a ", hidden=hidden, reason=reason), writes("<tool_call>", " tag.")
    )
    assert seen.content == "Use a <tool_call> tag."


@pytest.mark.usefixtures("talked")
def test_a_reply_that_is_only_cut_is_not_continued(ask):
    assert ask(writes("Tide", "🌊", hidden=2, reason="length"), max_tokens=4)[1] == [False]


@pytest.mark.usefixtures("talked")
def test_a_false_alarm_adds_nothing(ask):
    seen, raw = ask(writes("Tide", "🌊", hidden=2), writes())
    assert (seen.content, seen.kinds, raw) == ("Tide🌊", {"asked_again"}, [False, True])
