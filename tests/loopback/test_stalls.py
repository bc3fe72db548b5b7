"""Requests that wait behind a hang-up. The server and its one slot are scripted."""

import asyncio
import contextlib
import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ollama_fix.core import AsyncClient, ChatRequest, Client, ServerTimeoutError
from ollama_fix.core.operations import stalls
from tests.support.interfaces import CORE, EVERY_DOOR, LIBRARIES
from tests.support.scripted import PATIENCE, line, refuses, reply, says, stall
from tests.support.tools import user

BRIEF = 0.2
THINKS = reply(b"".join(line(message={"thinking": f" s{n}"}) for n in range(40)), stall)
BUDGET = {"thinking_budget": 10}


def is_check(body):
    return body.get("options", {}).get("temperature") == 1e39


def until_queued(scripted):
    give_up = time.monotonic() + PATIENCE
    while len(scripted.sent) < 2:
        assert time.monotonic() < give_up
        time.sleep(0.01)


class OneSlot:
    """The first reply thinks until it is hung up on. `then` answers the later ones."""

    def __init__(self, scripted):
        self.is_lost = self.is_in_use = False
        self.then, self.unloads, self.checks = [says("Noon.")], 0, 0
        self._scripted, self._times = scripted, itertools.count()
        self._answer, scripted.answer = scripted.answer, self.answer
        scripted.chats = [THINKS, self._generate]

    def answer(self, path, peer):
        if peer.body.get("keep_alive") == 0:
            self.unloads, self.is_lost = self.unloads + 1, False
        self._answer(path, peer)

    def _generate(self, peer):
        self.checks += is_check(peer.body)
        if not self.is_in_use:
            self._scripted.running[0]["expires_at"] = str(next(self._times))
        if self.is_lost or self.is_in_use:
            stall(peer)
        elif is_check(peer.body):
            refuses(500, "unsupported value: +Inf")(peer)
        else:
            (self.then.pop(0) if self.then[1:] else self.then[0])(peer)


@pytest.fixture
def slot(thinker, monkeypatch):
    for name in "FOLLOW_UP_SECONDS", "QUEUE_SECONDS", "CHECK_SECONDS":
        monkeypatch.setattr(stalls, name, BRIEF)
    return OneSlot(thinker)


@pytest.mark.parametrize("interface", EVERY_DOOR, ids=repr)
def test_a_lost_slot_is_won_back(thinker, slot, interface):
    slot.is_lost = True
    seen = interface.ask(thinker.url, "m", fix=BUDGET, stream=True)
    assert (seen.thinking.split(), seen.content) == ([f"s{n}" for n in range(11)], "Noon.")
    assert (slot.unloads, "asked_again" in seen.kinds) == (1, True)


def test_the_check_would_not_reload_the_model(thinker, slot):
    slot.is_lost, thinker.version = True, "0.24.0"
    CORE.ask(thinker.url, "m", fix=BUDGET, keep_alive="1h", options={"num_ctx": 999, "num_gpu": 3})
    first, check = thinker.sent[0], next(filter(is_check, thinker.sent))
    assert check["options"].items() >= {"num_ctx": 999, "num_gpu": 3}.items()
    assert (check["shift"], check["keep_alive"]) == (first["shift"], "1h")
    assert user()["content"] not in json.dumps(check)


def test_a_healthy_hang_up_costs_no_request(thinker, slot, monkeypatch):
    monkeypatch.setattr(stalls, "FOLLOW_UP_SECONDS", PATIENCE)
    assert CORE.ask(thinker.url, "m", fix=BUDGET).content == "Noon."
    assert (slot.checks, slot.unloads) == (0, 0)


def test_a_follow_up_that_is_only_slow_is_recalled_once(thinker, slot, monkeypatch):
    monkeypatch.setattr(stalls, "CHECK_SECONDS", PATIENCE)
    slot.then = [stall, lambda peer: (time.sleep(4 * BRIEF), says("Noon.")(peer))]
    assert CORE.ask(thinker.url, "m", fix=BUDGET).content == "Noon."
    assert (slot.checks, slot.unloads) == (1, 0)


@pytest.mark.parametrize("interface", LIBRARIES, ids=repr)
def test_a_reply_that_has_begun_may_pause(thinker, slot, interface):
    slot.then = [reply(line("No"), lambda _: time.sleep(2 * BRIEF), line("on.", done=True))]
    assert interface.ask(thinker.url, "m", fix=BUDGET, stream=True).content == "Noon."


def test_a_model_that_another_client_is_using_stays_loaded(thinker, slot):
    slot.is_in_use = True
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(CORE.ask, thinker.url, "m", fix=BUDGET)
        while slot.checks < 3 and not asked.done():
            time.sleep(0.01)
        slot.is_in_use = False
    assert (asked.result().content, slot.unloads) == ("Noon.", 0)


def test_all_who_wait_behind_a_cancelled_stream_get_their_answers(thinker, slot):
    slot.is_lost, client = True, Client(thinker.url)
    with contextlib.closing(client.stream(ChatRequest("m", [user()]))) as events:
        next(events)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(client.chat, [ChatRequest("m", [user()], think=False)] * 4))
    assert ([reply.content for reply in replies], slot.unloads) == (["Noon."] * 4, 1)


def test_a_request_that_was_queued_before_the_hang_up_leaves_the_queue(thinker, slot):
    slot.is_lost, client = True, Client(thinker.url)
    events = client.stream(ChatRequest("m", [user()], **BUDGET))
    next(events)
    with ThreadPoolExecutor(1) as pool:
        queued = pool.submit(client.chat, ChatRequest("m", [user()], think=False))
        until_queued(thinker)
        *_, done = events
    assert (done.reply.content, queued.result().content, slot.unloads) == ("Noon.", "Noon.", 1)


def in_the_queue(thinker, meanwhile):
    """Our async reply, asked for while a stream is open, which `meanwhile` is given."""

    async def run():
        async with AsyncClient(thinker.url) as client:
            events = client.stream(ChatRequest("m", [user()], **BUDGET))
            await anext(events)
            queued = asyncio.create_task(client.chat(ChatRequest("m", [user()], think=False)))
            await asyncio.to_thread(until_queued, thinker)
            async with contextlib.aclosing(events):
                await meanwhile(events)
                return await asyncio.wait_for(queued, PATIENCE / 2)

    return asyncio.run(run())


def test_an_async_request_leaves_the_queue_as_soon_as_it_stalls(thinker, slot, monkeypatch):
    monkeypatch.setattr(stalls, "QUEUE_SECONDS", 10 * PATIENCE)
    slot.is_lost = True

    async def finish(events):
        assert [event async for event in events][-1].reply.content == "Noon."

    assert (in_the_queue(thinker, finish).content, slot.unloads) == ("Noon.", 1)


def test_without_a_hang_up_an_async_request_keeps_its_place(thinker, slot):
    slot.then = [lambda peer: (time.sleep(5 * BRIEF), says("Noon.")(peer))]
    assert in_the_queue(thinker, lambda _: asyncio.sleep(0)).content == "Noon."
    assert len(thinker.sent) == 2


def test_a_request_on_its_own_waits_as_long_as_it_takes(thinker, slot):
    thinker.chats = [says("Hi."), lambda peer: (time.sleep(4 * BRIEF), says("Noon.")(peer))]
    assert [CORE.ask(thinker.url, "m").content for _ in range(2)] == ["Hi.", "Noon."]
    assert len(thinker.sent) == 2


@pytest.mark.parametrize("interface", LIBRARIES[:2], ids=repr)
def test_a_shorter_timeout_of_the_caller_holds(thinker, slot, monkeypatch, interface):
    monkeypatch.setattr(stalls, "QUEUE_SECONDS", PATIENCE)
    slot.is_lost = True
    interface.ask(thinker.url, "m", stream=True, on_piece=lambda _: "hang up")
    with pytest.raises(ServerTimeoutError):
        interface.ask(thinker.url, "m", timeout=1)
    assert len(thinker.sent) == 2
