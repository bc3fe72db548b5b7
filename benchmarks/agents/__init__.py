"""Real models on 16 small office tasks, through Ollama's own /v1 and through the proxy."""

import random
from collections import Counter

from openai import OpenAI

from benchmarks.agents import office
from benchmarks.agents.loop import run
from lab import ollama_server, real_models

MODELS = ("granite4-350m", "granite4-350m-go", "granite3.3-2b", "smollm3-3b")
RUNS = [*((model, False) for model in MODELS), *((model, True) for model in MODELS[2:])]


def score(url, model, thinks):
    """Thinking is slow, so it gets half the tasks."""
    effort, limit, rounds = ("high", 1500, 1) if thinks else ("none", 400, 2)
    client = OpenAI(base_url=f"{url}/v1", api_key="ollama", max_retries=0, timeout=900)
    request = {"model": model, "temperature": 0, "max_tokens": limit, "reasoning_effort": effort}
    tools = {entry["function"]["name"]: entry for entry in office.TOOLS}
    tasks = [task for seed in range(rounds) for task in office.tasks(random.Random(seed))]
    outcomes = Counter(run(client, request, tools, task)[0] for task in tasks)
    return f"{outcomes['solved']} of {len(tasks)} solved, {outcomes['harmful']} harmful"


def main(url):
    print("| Model | Stock | Fixed |\n|---|---|---|")
    with ollama_server.proxy(url) as proxy:
        for model, thinks in RUNS:
            real_models.ensure(url, model)
            scores = " | ".join(score(host, model, thinks) for host in (url, proxy))
            print(f"| {model}{', thinking' * thinks} | {scores} |", flush=True)
