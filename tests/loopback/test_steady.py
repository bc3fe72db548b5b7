"""Keep the start of a prompt still, and say when it moves. The server here is made up."""

import json
import logging

import pytest

from ollama_fix.core import ChatRequest, Client
from tests.support.scripted import line, reply
from tests.support.tools import tool, user

RULES = "".join(f"Rule {n}: answer briefly, and say so when you are unsure.\n" for n in range(50))
TOOLS = [tool(f"sensor_{n}", room="string", floor="integer") for n in range(14)]
RESULT = {"role": "tool", "content": "Warm."}
NOTED = {"role": "assistant", "content": "Noted."}


def history(turn, opening="How is the house?"):
    return [user(opening), *(m for n in range(turn) for m in (NOTED, user(f"And room {n}?")))]


def system(text):
    return {"role": "system", "content": text}


@pytest.fixture
def play(scripted):
    """Asks the given turn of a chat, and returns the report."""
    scripted.use_parser("qwen3-coder", "0.40.4")
    client = Client(scripted.url)

    def ask(turn, text, tools=None, messages=None):
        messages = [system(text), *(messages or history(turn))]
        return client.chat(ChatRequest("m", messages, tools=tools)).report

    return ask


def texts(scripted):
    return [message["content"] for message in scripted.sent[-1]["messages"]]


class TestALineThatKeepsChanging:
    @pytest.mark.parametrize(
        ("text", "staying"),
        [
            (f"Be kind.\nIt is 14:0{{}} now.\n{RULES}", f"Be kind.\n{RULES}"),
            (f"Be kind.\r\nIt is 14:0{{}} now.\r\n{RULES}", f"Be kind.\r\n{RULES}"),
            (f"{'Be kind. ' * 30}It is 14:0{{}} now.\n{RULES}", f"{'Be kind. ' * 30}\n{RULES}"),
        ],
        ids=["line", "crlf", "sentence"],
    )
    def test_goes_to_the_end_once_it_has_changed(self, scripted, play, text, staying):
        assert not play(0, text.format(0)).kinds
        assert texts(scripted)[0] == text.format(0)
        for turn in 1, 2:
            assert play(turn, text.format(turn)).kinds == {"prompt_steadied"}
            assert texts(scripted)[0] == staying.rstrip()
            assert f"It is 14:0{turn} now." in "".join(texts(scripted)[-2:])
            assert json.dumps(texts(scripted)).count("It is") == 1

    @pytest.mark.parametrize(
        ("shows_late", "ending", "sent"),
        [
            (True, [user("Well?")], ["It is 14:01.", "Well?"]),
            (False, [user("Well?")], ["Noted.", "Context: It is 14:01.\n\nWell?"]),
            (True, [user("Well?"), NOTED], ["It is 14:01.", "Well?", "Noted."]),
            (True, [RESULT], ["Warm.\n\nContext, not part of the result: It is 14:01."]),
        ],
        ids=["system-turn", "question", "continued", "result"],
    )
    def test_its_place_suits_the_template(self, scripted, play, shows_late, ending, sent):
        if not shows_late:  # an older server, where only the template's source can tell
            scripted.version, scripted.show["template"] = "0.9.6", "{% for m in messages %}"
        play(0, f"It is 14:00.\n{RULES}")
        play(1, f"It is 14:01.\n{RULES}", messages=[*history(0), NOTED, *ending])
        assert texts(scripted)[-len(sent) :] == sent

    def test_stays_there_while_the_clock_stands_still(self, scripted, play):
        for turn, minute in enumerate([0, 1, 1, 1]):
            play(turn, f"It is 14:0{minute}.\n{RULES}")
        assert texts(scripted)[0] == RULES.rstrip()

    def test_other_words_have_to_change_twice(self, play):
        moods = ["calm", "calm", "cross", "cross", "glad", "sad"]
        moved = [bool(play(n, f"You are {mood}.\n{RULES}").kinds) for n, mood in enumerate(moods)]
        assert moved == [False] * 5 + [True]

    @pytest.mark.parametrize(
        "text",
        [
            "Be brief.\nIt is 14:0{}.",
            f"Kitchen:\n- degrees: 2{{}}\n{RULES}",
            f"{'no end in sight ' * 20}{{}}\n{RULES}",
            "Count {0}.\n" * 4 + RULES,
        ],
        ids=["cheap", "under-a-heading", "long", "many"],
    )
    def test_any_other_change_is_left_alone(self, scripted, play, text):
        for turn in range(3):
            assert not play(turn, text.format(turn)).kinds
            assert texts(scripted)[0] == text.format(turn)

    def test_steady_users_who_open_alike_are_left_alone(self, scripted, play):
        for turn in range(4):
            for number in 17, 42:
                text = f"You serve customer {number}.\n{RULES}"
                assert (play(turn, text).kinds, texts(scripted)[0]) == (set(), text)

    def test_no_user_gets_anothers_line(self, scripted, play):
        for turn in range(4):
            for name in "Ann", "Bob":
                play(turn, f"It is 14:0{turn} for {name}.\n{RULES}")
                sent = json.dumps(texts(scripted))
                assert (sent.count("It is"), sent.count(f"14:0{turn} for {name}")) == (1, 1)
        assert texts(scripted)[0] == RULES.rstrip()


class TestTools:
    def names(self, scripted):
        return [spec["function"]["name"] for spec in scripted.sent[-1]["tools"]]

    def test_the_same_ones_keep_their_first_order(self, scripted, play):
        play(0, "Hi.", TOOLS)
        first = scripted.sent[-1]["tools"]
        respelled = [tool(f"sensor_{n}", floor="integer", room="string") for n in range(14)]
        for turn, tools in enumerate([TOOLS[::-1], TOOLS[3:] + TOOLS[:3], respelled], start=1):
            assert play(turn, "Hi.", tools).kinds == {"prompt_steadied"}
            assert json.dumps(scripted.sent[-1]["tools"]) == json.dumps(first)

    def test_a_changed_one_is_sent_as_it_is_now(self, scripted, play):
        play(0, "Hi.", TOOLS)
        assert not play(1, "Hi.", [tool("sensor_13", wing="string"), *TOOLS[:13]]).kinds
        assert "wing" in scripted.sent[-1]["tools"][0]["function"]["parameters"]["properties"]

    def test_another_chat_keeps_its_own_order(self, scripted, play):
        play(0, "Hi.", TOOLS)
        assert not play(1, "Hi.", TOOLS[::-1], history(1, "Other words")).kinds
        assert self.names(scripted)[0] == "sensor_13"


class TestReadingAgain:
    def counts(self, scripted, cached):
        fields = {"prompt_eval_count": 3000, "prompt_eval_cached_count": cached}
        scripted.chats = [reply(line("Hi.", done=True, prompt_eval_duration=2 * 10**9, **fields))]

    @pytest.mark.parametrize(
        ("change", "where"),
        [
            ({"text": "A secret edit."}, {"part": "system"}),
            ({"tools": TOOLS[:1]}, {"part": "tools"}),
            ({"second": "A secret edit."}, {"part": "message", "position": 2}),
            ({}, {"part": "server"}),
        ],
    )
    def test_it_is_reported_with_its_cost_and_place(self, scripted, play, caplog, change, where):
        def turn(number, text="Be brief.", tools=None, second="Noted."):
            messages = [user(), NOTED | {"content": second}, *history(number, RULES)]
            return play(number, text, tools, messages)

        self.counts(scripted, 500)
        assert not turn(0).findings
        with caplog.at_level(logging.INFO):
            [finding] = turn(1, **change).findings
        assert finding.details == {"tokens": 2500, "seconds": 2.0, **where}
        assert ("2,500 tokens again" in caplog.text, "secret" in caplog.text) == (True, False)

    @pytest.mark.parametrize("cached", [2900, None])
    def test_nothing_is_said_without_evidence(self, scripted, play, cached):
        self.counts(scripted, cached)
        assert [play(turn, RULES).findings for turn in range(2)] == [(), ()]
