"""`ask_again` and `on_report`. The replies are scripted."""

import pytest

from ollama_fix.core import InvalidRequestError, Settings
from tests.support.interfaces import CORE, LIBRARIES, Official, OpenAI, Seen
from tests.support.scripted import line, reply, says
from tests.support.tools import OBAN, TOOLS, bare, hermes

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "stream"])
ONCE = {"ask_again": False}


class NotAllowedError(Exception):
    pass


@both_ways
@pytest.mark.parametrize(
    ("text", "calls"),
    [(bare(), [OBAN]), (hermes(days=3), [("tides", {"days": 3})]), ("", []), (f"`{hermes()}`", [])],
    ids=["leaked", "invalid", "empty", "example"],
)
def test_without_asking_again_a_reply_is_one_generation(scripted, text, calls, stream):
    scripted.chats = [says(text), says(hermes(harbour="Wick"))]
    seen = CORE.ask(scripted.url, "m", tools=TOOLS, fix=ONCE, stream=stream)
    assert (seen.calls, len(scripted.sent)) == (calls, 1)


@pytest.mark.parametrize("version", ["0.24.0", "0.40.4"])
def test_nor_is_it_stopped_where_it_could_not_go_on(scripted, version):
    scripted.version = version
    scripted.show["capabilities"].append("thinking")
    loop = [line(message={"thinking": "Again. "})] * 200
    scripted.chats = [reply(*loop, line("Hi.", done=True))]
    seen = CORE.ask(scripted.url, "m", fix=ONCE, stream=True, thinking_budget=10)
    assert (seen.content, seen.kinds) == ("Hi.", {"thinking_unsupported"})
    assert ("shift" in scripted.sent[0], scripted.sent[0]["options"]) == (False, {})


def test_and_format_binds_from_the_start_as_it_does_for_stock(scripted):
    scripted.chats = [says("{}")]
    assert CORE.ask(scripted.url, "m", tools=TOOLS, format="json", fix=ONCE).content == "{}"
    assert scripted.sent[0]["format"] == "json"


@both_ways
@pytest.mark.parametrize("interface", [*LIBRARIES, Official()], ids=repr)
def test_a_callback_can_refuse_a_recovered_call(scripted, interface, stream):
    def no_recovered_calls(report):
        reports.append(report)
        if "call_recovered" in report.kinds:
            raise NotAllowedError

    reports, seen, asked = [], Seen(), {"tools": TOOLS, "stream": stream}
    scripted.chats, fix = [says(hermes()), says(bare())], {"on_report": no_recovered_calls}
    assert interface.ask(scripted.url, "m", fix=fix, **asked).calls == [OBAN]
    with pytest.raises(NotAllowedError):
        interface.ask(scripted.url, "m", fix=fix, seen=seen, **asked)
    assert (seen.calls, len(reports), len(scripted.sent)) == ([], 2, 2)


def test_it_also_sees_a_reply_that_ollama_gave_without_the_fixes(scripted):
    def no_unfixed_replies(report):
        if "passed_through" in report.kinds:
            raise NotAllowedError

    scripted.routes["/v1/chat/completions"] = reply(b'{"choices": []}')
    with pytest.raises(NotAllowedError):
        OpenAI().ask(scripted.url, "m", n=2, fix={"on_report": no_unfixed_replies})


async def _never_awaited(report):
    raise NotAllowedError


@pytest.mark.parametrize(
    "given", [{"on_report": "log"}, {"on_report": _never_awaited}, ONCE | {"thinking_budget": 9}]
)
def test_a_setting_that_would_not_work_is_refused(given):
    with pytest.raises(InvalidRequestError):
        Settings.of(given)
