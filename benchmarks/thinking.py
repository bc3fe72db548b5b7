"""SmolLM3 on word problems, under a limit and at two levels, through /v1 and through the proxy."""

import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from openai import OpenAI

from lab import ollama_server, real_models

MODEL = "smollm3-3b"
BRIEFLY = "\nAnswer in at most three sentences, and end with the number."
HARD = Path(__file__).with_name("hard_problems.jsonl")  # model-written, and thought about at length
RUNS = [  # the problems, the way, the level and the limit
    ("GSM8K", "stock", "high", 300),
    ("GSM8K", "fixed", "high", 300),
    ("GSM8K", "fixed", "high", -1),
    ("hard", "fixed", "high", 4096),
    ("hard", "fixed", "low", 4096),
]


def solve(client, problem, effort, limit):
    """Whether the answer's last number is right, whether there is an answer, and the tokens."""
    reply = client.chat.completions.create(
        model=MODEL,
        messages=[{"role": "user", "content": problem["question"] + BRIEFLY}],
        temperature=0,
        max_tokens=limit,
        reasoning_effort=effort,
    )
    answer = (reply.choices[0].message.content or "").replace(",", "")
    wanted = float(problem["answer"].rpartition("####")[2].replace(",", ""))
    numbers = re.findall(r"-?\d+(?:\.\d+)?", answer)
    right = bool(numbers) and float(numbers[-1]) == wanted
    return right, bool(answer.strip()), reply.usage.completion_tokens


def score(url, problems, effort, limit):
    client = OpenAI(base_url=f"{url}/v1", api_key="ollama", max_retries=0, timeout=3600)
    started = time.perf_counter()
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda problem: solve(client, problem, effort, limit), problems)
        totals = [sum(column) for column in zip(*results, strict=True)]
    return " | ".join(map(str, [*totals, round(time.perf_counter() - started)]))


def main(url):
    if not (path := os.environ.get("PROBLEMS")):
        sys.exit(
            "Set PROBLEMS to a file of lines from GSM8K's test.jsonl (openai/grade-school-math)."
        )
    files = {"GSM8K": Path(path), "hard": HARD}
    real_models.ensure(url, MODEL)
    print("| Problems | Way | Level | Limit | Right | Answered | Tokens | Seconds |")
    print("|---" * 8 + "|")
    with ollama_server.proxy(url, "--max-ctx", "8192") as proxy:
        for name, way, effort, limit in RUNS:
            problems = [json.loads(line) for line in files[name].read_bytes().splitlines()]
            figures = score(proxy if way == "fixed" else url, problems, effort, limit)
            print(f"| {name} | {way} | {effort} | {limit} | {figures} |", flush=True)
