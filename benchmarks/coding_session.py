"""16 turns on /v1/messages, made up in the shape that public reports give for Claude Code."""

import time

import httpx

from lab import ollama_server, puppet

MODEL, TURNS = "bench-coding", 16
RULES = "".join(
    f"Rule {n}: read a file before you change it, and keep each edit small.\n" for n in range(180)
)
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
READ = {"name": "Read", "description": "Read a file.", "input_schema": SCHEMA}
CALL = '<tool_call>\n{"name": "Read", "arguments": {"path": "main.py"}}\n</tool_call>'


def play(url, label, address, *, billing):
    """The billing block changes on every request, and so defeats the prompt cache."""
    ollama_server.unload(url, MODEL)
    messages, started = [{"role": "user", "content": "Tidy the project."}], time.perf_counter()
    for turn in range(TURNS):
        blocks = [f"x-anthropic-billing-header: cc_version=2.1.0; cch={turn * 7919:05x};"] * billing
        system = [{"type": "text", "text": text} for text in (*blocks, RULES)]
        body = {"model": MODEL, "max_tokens": 32000, "system": system, "tools": [READ]}
        answer = httpx.post(
            f"{address}/v1/messages", json=body | {"messages": messages}, timeout=600
        )
        content = answer.raise_for_status().json()["content"]
        result = {
            "type": "tool_result",
            "tool_use_id": content[-1]["id"],
            "content": f"line {turn}\n" * 30,
        }
        messages += [
            {"role": "assistant", "content": content},
            {"role": "user", "content": [result]},
        ]
    print(f"| {label} | {time.perf_counter() - started:.1f} |", flush=True)


def main(url):
    puppet.create(url, MODEL, CALL, after_tool=CALL, context_length=65536)
    window = {"parameters": {"num_ctx": 32768}}  # so that stock cuts nothing
    httpx.post(f"{url}/api/create", json={"model": MODEL, "from": MODEL} | window)
    print("| Way | Seconds |\n|---|---|")
    play(url, "stock", url, billing=True)
    play(url, "stock, without the billing block", url, billing=False)
    with ollama_server.proxy(url) as proxy:
        play(url, "proxy", proxy, billing=True)
    ollama_server.remove(url, MODEL)
