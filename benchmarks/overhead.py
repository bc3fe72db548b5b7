"""Client CPU, wall time and the first visible token, with 30 tools bound."""

import asyncio
import inspect
import random
import statistics
import time

import httpx

from benchmarks.callers import LIBRARIES, bare_http
from lab import ollama_server, puppet

MODEL, RUNS = "bench-overhead", 11
DRAW = random.Random(7)
WORDS = ["".join(DRAW.choices("etaoinshrdlu", k=DRAW.randint(2, 9))) for _ in range(900)]
SCHEMA = {"type": "object", "properties": {key: {"type": "string"} for key in "abcde"}}
TOOLS = [
    {
        "type": "function",
        "function": {"name": f"job_{n}", "description": "A job.", "parameters": SCHEMA},
    }
    for n in range(30)
]


def prose(words):
    return " ".join(DRAW.choices(WORDS, k=words))


def history(turns):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": prose(10)} for n in range(2 * turns + 1)]


CALL = '<tool_call>{"name": "job_7", "arguments": {"a": "x"}}</tool_call>'
JOBS = {  # a Go template takes two requests, and a built-in parser one
    "short answer": (prose(12), history(0), None),
    "long answer": (prose(150), history(0), None),
    "agent step, two requests": (CALL, history(40), None),
    "agent step, one request": (CALL, history(40), "qwen3"),
}


def create_model(url, says, parser):
    puppet.create(url, MODEL, says, parser=parser)
    window = {"parameters": {"num_ctx": 32768}}  # so that stock and fixed get the same prompt
    httpx.post(f"{url}/api/create", json={"model": MODEL, "from": MODEL} | window)


async def measure(caller, messages, stream):
    """Milliseconds of CPU, of wall time, and until the first visible text."""
    ask, text_of = caller
    cpu, wall, first = time.process_time(), time.perf_counter(), None
    result = ask(messages, stream)
    result = await result if inspect.isawaitable(result) else result
    if stream and hasattr(result, "__aiter__"):
        async for piece in result:
            first = first or (text_of(piece) and time.perf_counter())
    elif stream:
        for piece in result:
            first = first or (text_of(piece) and time.perf_counter())
    end = time.perf_counter()
    return [1000 * s for s in (time.process_time() - cpu, end - wall, (first or end) - wall)]


async def compare(label, callers, messages, stream):
    """Medians of alternating runs, after a first one that settles the window."""
    rounds = [
        [await measure(caller, messages, stream) for caller in callers] for _ in range(RUNS + 1)
    ]
    medians = [
        [statistics.median(column) for column in zip(*runs, strict=True)]
        for runs in zip(*rounds[1:], strict=True)
    ]
    cells = [f"{stock:.1f} -> {fixed:.1f}" for stock, fixed in zip(*medians, strict=True)]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


async def run(url, proxy):
    print("| Stock -> fixed, ms | Client CPU | Wall | First text |\n|---|---|---|---|")
    for job, (says, messages, parser) in JOBS.items():
        create_model(url, says, parser)
        for stream in False, True:
            label = f"{job}, {'streamed' if stream else 'whole'}"
            for name, make in LIBRARIES.items():
                for is_async in False, True:
                    callers = [make(url, MODEL, TOOLS, fixed, is_async) for fixed in (False, True)]
                    row = f"{label}, {name}{' async' * is_async}"
                    await compare(row, callers, messages, stream)
            callers = [bare_http(host, MODEL, TOOLS, False, False) for host in (url, proxy)]
            await compare(f"{label}, proxy", callers, messages, stream)
        ollama_server.remove(url, MODEL)


def main(url):
    with ollama_server.proxy(url) as proxy:
        asyncio.run(run(url, proxy))
