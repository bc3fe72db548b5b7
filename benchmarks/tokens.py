"""What a token of healthy prose costs with tools bound, at a vocabulary of 128,000."""

import statistics
import time
from pathlib import Path

from huggingface_hub import hf_hub_download

from benchmarks.callers import LIBRARIES, bare_http
from benchmarks.overhead import TOOLS
from lab import ollama_server, puppet

MODEL, ROUNDS = "bench-tokens", 5
SAYS = " ".join(f"w{n}q" for n in range(120))


def microseconds(caller, tokens):
    """Of client CPU and of wall time, for each token."""
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in caller[0]([{"role": "user", "content": "Hello"}], True):
        pass
    return [1e6 * s / tokens for s in (time.process_time() - cpu, time.perf_counter() - wall)]


def compare(label, callers, tokens):
    rounds = [[microseconds(caller, tokens) for caller in callers] for _ in range(ROUNDS + 1)][1:]
    stock, fixed = (statistics.median(pair[side][0] for pair in rounds) for side in (0, 1))
    added = statistics.median(ours[1] - theirs[1] for theirs, ours in rounds)
    print(f"| {label} | {stock:.0f} -> {fixed:.0f} | {added:+.0f} |", flush=True)


def main(url):
    tokenizer = Path(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "tokenizer.json"))
    tokens = puppet.create(url, MODEL, SAYS, tokenizer=tokenizer)
    print("| Microseconds | Client CPU, stock -> fixed | Added wall time |\n|---|---|---|")
    for name, make in LIBRARIES.items():
        compare(
            name, [make(url, MODEL, TOOLS[:2], fixed, False) for fixed in (False, True)], tokens
        )
    with ollama_server.proxy(url) as proxy:
        compare(
            "proxy", [bare_http(h, MODEL, TOOLS[:2], False, False) for h in (url, proxy)], tokens
        )
    ollama_server.remove(url, MODEL)
