"""A batch of 1,000 short texts, embedded by all-MiniLM-L6-v2."""

import statistics
import time

import ollama

from lab import embedder, ollama_server
from ollama_fix.ollama import FixedClient

TEXTS, ROUNDS = [f"The ferry leaves at {n}." for n in range(1000)], 3


def seconds(client):
    started = time.perf_counter()
    client.embed(embedder.NAME, TEXTS)
    return time.perf_counter() - started


def main(url):
    embedder.create(url)
    with ollama_server.proxy(url) as proxy:
        clients = {
            "stock": ollama.Client(url),
            "fixed": FixedClient(url),
            "proxy": ollama.Client(proxy),
        }
        clients["stock"].embed(embedder.NAME, "Load it.")
        rounds = [
            {name: seconds(client) for name, client in clients.items()} for _ in range(ROUNDS)
        ]
    print("| Way | Seconds | Against stock |\n|---|---|---|")
    for name in clients:
        ratio = statistics.median(times[name] / times["stock"] for times in rounds)
        print(
            f"| {name} | {statistics.median(times[name] for times in rounds):.2f} | {ratio:.2f} |"
        )
    ollama_server.remove(url, embedder.NAME)
