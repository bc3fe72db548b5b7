"""What a token of healthy prose costs with tools bound, at a vocabulary of 128,000."""

import statistics
import time

from benchmarks.callers import LIBRARIES, bare_http
from benchmarks.overhead import TOOLS
from lab import ollama_server, puppet

MODEL, ROUNDS, WARM_UP = "bench-tokens", 11, 1
SAYS = " ".join(f"w{n}q" for n in range(120))


def microseconds(caller, tokens, stream):
    """Of client CPU and of wall time, for each token."""
    cpu, wall = time.process_time(), time.perf_counter()
    reply = caller[0]([{"role": "user", "content": "Hello"}], stream)
    for _ in reply if stream else ():
        pass
    return [1e6 * s / tokens for s in (time.process_time() - cpu, time.perf_counter() - wall)]


def compare(label, callers, tokens, stream=True):
    rounds = [
        [microseconds(caller, tokens, stream) for caller in callers]
        for _ in range(WARM_UP + ROUNDS)
    ][WARM_UP:]
    stock, fixed = (statistics.median(pair[side][0] for pair in rounds) for side in (0, 1))
    added = statistics.median(ours[1] - theirs[1] for theirs, ours in rounds)
    print(f"| {label} | {stock:.0f} -> {fixed:.0f} | {added:+.0f} |", flush=True)


def main(url):
    tokens = puppet.create(url, MODEL, SAYS, tokenizer=puppet.large_tokenizer())
    print("| Microseconds | Client CPU, stock -> fixed | Added wall time |\n|---|---|---|")
    for name, make in LIBRARIES.items():
        callers = [make(url, MODEL, TOOLS[:2], fixed, False) for fixed in (False, True)]
        compare(f"{name}, streamed", callers, tokens)
        compare(f"{name}, whole", callers, tokens, stream=False)
    with ollama_server.proxy(url) as proxy:
        compare(
            "proxy", [bare_http(h, MODEL, TOOLS[:2], False, False) for h in (url, proxy)], tokens
        )
    ollama_server.remove(url, MODEL)
