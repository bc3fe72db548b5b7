"""The project's own reply cases, streamed through ChatOllama and FixedChatOllama."""

import logging
from collections import Counter

from langchain_ollama import ChatOllama

from lab import cases, ollama_server, puppet
from ollama_fix.langchain import FixedChatOllama

COLUMNS = ("right", "lost a call", "made a false call", "wrong text", "error")


def outcome(llm, case):
    try:
        if case.get("whole_only"):
            reply = llm.invoke(case["user"])
        else:
            first, *rest = llm.stream(case["user"])
            reply = first + rest
    except Exception:
        return "error"
    calls = [{"name": call["name"], "arguments": call["args"]} for call in reply.tool_calls]
    expect = case["expect"]
    if calls != expect["calls"]:
        return "made a false call" if calls[len(expect["calls"]) :] else "lost a call"
    return (
        "right" if reply.text.strip() == expect.get("content", reply.text).strip() else "wrong text"
    )


def main(url):
    logging.disable(logging.WARNING)
    print(f"| File | Class | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 2)}")
    for file in cases.FILES:
        counts = {ChatOllama: Counter(), FixedChatOllama: Counter()}
        for number, case in enumerate(cases.load(file)):
            says, options, limit = cases.script(case)
            model = f"bench-{file}-{number}"
            puppet.create(url, model, says, **options)
            for kind in reversed(counts):  # stock last, since it can leave the model hanging
                llm = kind(model=model, base_url=url, num_predict=limit)
                counts[kind][
                    outcome(llm.bind_tools(case["tools"]) if case["tools"] else llm, case)
                ] += 1
            ollama_server.remove(url, model)
        for kind, count in counts.items():
            print(
                f"| {file} | {kind.__name__} | {' | '.join(str(count[c]) for c in COLUMNS)} |",
                flush=True,
            )
