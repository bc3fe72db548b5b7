"""Real models on 16 small office tasks, through Ollama's own /v1 and through the proxy."""

import random
from collections import Counter

import httpx
from openai import OpenAI

from benchmarks.agents import office
from benchmarks.agents.loop import run
from lab import ollama_server, real_models

MODELS, ROUNDS = ("granite4-350m", "granite4-350m-go", "granite3.3-2b", "smollm3-3b"), 2


def score(url, model):
    client = OpenAI(base_url=f"{url}/v1", api_key="ollama", max_retries=0, timeout=900)
    request = {"model": model, "temperature": 0, "max_tokens": 400, "reasoning_effort": "none"}
    tools = {entry["function"]["name"]: entry for entry in office.TOOLS}
    tasks = [task for seed in range(ROUNDS) for task in office.tasks(random.Random(seed))]
    outcomes = Counter(run(client, request, tools, task)[0] for task in tasks)
    return f"{outcomes['solved']} solved, {outcomes['harmful']} harmful"


def main(url):
    print("| Model | Stock | Fixed |\n|---|---|---|")
    with ollama_server.proxy(url) as proxy:
        for model in MODELS:
            if f'"{model}:' not in httpx.get(f"{url}/api/tags").text:
                real_models.create(url, model.removesuffix("-go"))
            print(f"| {model} | {score(url, model)} | {score(proxy, model)} |", flush=True)
