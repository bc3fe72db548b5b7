"""A chat of 40 turns that grows to about 30,000 tokens."""

import itertools
import random
import time

import httpx

from benchmarks.callers import LIBRARIES, bare_http
from lab import ollama_server, puppet
from ollama_fix.core import SHARED_STORE

MODEL, TURNS, WORDS_PER_TURN = "bench-long-chat", 40, 640
WORDS = ["the", "ferry", "leaves", "harbour", "before", "high", "tide", "and", "returns", "late"]


def with_window(url, window):
    client = httpx.Client(timeout=600)

    def ask(messages, _stream):
        tokens = len(messages) // 2 * 750 + 750
        body = {"model": MODEL, "messages": messages, "options": window(tokens), "stream": False}
        return client.post(f"{url}/api/chat", json=body).raise_for_status()

    return ask


def moving(tokens):
    """As Aider does."""
    return {"num_ctx": tokens * 5 // 4 + 8192}


def play(url, label, ask):
    ollama_server.unload(url, MODEL)
    SHARED_STORE.clear()
    draw, messages, windows = random.Random(1), [], []
    started = time.perf_counter()
    for _ in range(TURNS):
        messages.append(
            {"role": "user", "content": " ".join(draw.choices(WORDS, k=WORDS_PER_TURN))}
        )
        ask(messages, False)
        messages.append({"role": "assistant", "content": "Noted."})
        windows += [m["context_length"] for m in ollama_server.loaded(url) if MODEL in m["name"]]
    seconds = time.perf_counter() - started
    loads = len(list(itertools.groupby(windows)))
    print(f"| {label} | {loads} | {windows[-1]:,} | {seconds:.1f} |", flush=True)


def main(url):
    puppet.create(url, MODEL, "Noted.", context_length=131072, tokenizer=puppet.real_tokenizer())
    print("| Way | Loads | Window | Seconds |\n|---|---|---|---|")
    play(url, "no num_ctx (cuts the chat)", with_window(url, lambda _: {}))
    play(url, "a fixed num_ctx of 65,536", with_window(url, lambda _: {"num_ctx": 65536}))
    play(url, "resize on every turn", with_window(url, moving))
    for name, make in LIBRARIES.items():
        play(url, name, make(url, MODEL, [], True, False)[0])
    with ollama_server.proxy(url) as proxy:
        play(url, "proxy", bare_http(proxy, MODEL, [], True, False)[0])
    with ollama_server.proxy(url) as proxy:
        play(url, "resize on every turn, through the proxy", with_window(proxy, moving))
    ollama_server.remove(url, MODEL)
