"""A healthy reply from SmolLM2-1.7B, and what the tap costs the server."""

import statistics
import time

from langchain_ollama import ChatOllama

from benchmarks.overhead import TOOLS
from lab import ollama_server
from ollama_fix.langchain import FixedChatOllama

ROUNDS = 9
QUESTION = "Do not use a tool. Explain in a long paragraph why the sea has tides."


def main(url):
    ollama_server.import_smollm(url)
    options = {"model": "smollm2-1.7b-hermes", "base_url": url, "temperature": 0, "num_predict": 64}
    ways = {
        "stock": ChatOllama(**options),
        "fixed": FixedChatOllama(**options),
        "fixed, tap off": FixedChatOllama(**options, fix={"tap": False}),
    }
    times = {name: [] for name in ways}
    for _ in range(ROUNDS + 1):
        for name, llm in ways.items():
            started = time.perf_counter()
            tokens = llm.bind_tools(TOOLS[:2]).invoke(QUESTION).usage_metadata["output_tokens"]
            times[name].append(time.perf_counter() - started)
    print(f"| {tokens} tokens | Seconds | Against stock, pair by pair |\n|---|---|---|")
    for name, runs in times.items():
        ratios = [ours / stock for ours, stock in zip(runs[1:], times["stock"][1:], strict=True)]
        print(f"| {name} | {statistics.median(runs[1:]):.2f} | {statistics.median(ratios):.3f} |")
