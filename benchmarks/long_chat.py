"""A chat of 40 turns that grows to about 30,000 tokens."""

import random
import time

import httpx

from benchmarks.callers import LIBRARIES, bare_http
from lab import ollama_server, puppet
from ollama_fix.core.window.memory import memory_of

MODEL, TURNS, WORDS_PER_TURN = "bench-long-chat", 40, 640
WORDS = ["the", "ferry", "leaves", "harbour", "before", "high", "tide", "and", "returns", "late"]


def with_window(url, window):
    def ask(messages, _stream):
        tokens = len(messages) // 2 * 750 + 750
        body = {"model": MODEL, "messages": messages, "options": window(tokens), "stream": False}
        return httpx.post(f"{url}/api/chat", json=body, timeout=600)

    return ask


def play(url, label, ask):
    ollama_server.unload(url, MODEL)
    memory_of.cache_clear()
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
    print(f"| {label} | {len(set(windows))} | {windows[-1]:,} | {seconds:.1f} |", flush=True)


def main(url):
    puppet.create(url, MODEL, "Noted.", context_length=131072, tokenizer=puppet.real_tokenizer())
    print("| Way | Loads | Window | Seconds |\n|---|---|---|---|")
    play(url, "no num_ctx (cuts the chat)", with_window(url, lambda _: {}))
    play(url, "resize on every turn", with_window(url, lambda n: {"num_ctx": n * 5 // 4 + 8192}))
    for name, make in LIBRARIES.items():
        play(url, name, make(url, MODEL, [], True, False)[0])
    with ollama_server.proxy(url) as proxy:
        play(url, "proxy", bare_http(proxy, MODEL, [], True, False)[0])
    ollama_server.remove(url, MODEL)
