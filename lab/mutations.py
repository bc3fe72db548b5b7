"""Malformed requests for every route, made from made-up healthy ones.

    python -m lab.mutations OLLAMA_URL PROXY_URL [COUNT]

sends COUNT of them for each route to Ollama, and to `ollama-fix serve` before it. It lists those
that give us a 500, and those that only stock takes.
"""

import copy
import json
import random
import sys
from collections import Counter

import httpx

from lab import embedder, puppet

_SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "Where.", "enum": ["Oban", "Wick"]},
        "days": {"type": "array", "items": {"anyOf": [{"type": "integer"}, {"$ref": "#/$defs/a"}]}},
    },
    "required": ["city"],
    "$defs": {"a": {"type": "null"}},
}
_FUNCTION = {"name": "weather", "description": "The weather.", "parameters": _SCHEMA}
_OPTIONS = {"temperature": 0, "num_predict": 20, "stop": ["END"], "seed": 1}
_SAMPLING = {"temperature": 0, "top_p": 1, "stream": False}
_NATIVE = {"options": _OPTIONS, "keep_alive": "5m", "runner": "", "truncate": False}
_NATIVE_TEXT = _NATIVE | {"stream": False, "think": False, "format": "", "top_logprobs": 0}


def pdf(text):
    """A file of one page."""
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    font = "<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def _history(content, arguments):
    call = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": arguments}}
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": content},
        {"role": "assistant", "content": "", "thinking": "Hm.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "name": "weather", "content": "Rain."},
    ]


_MESSAGES = _SAMPLING | {
    "max_tokens": 20,
    "top_k": 1,
    "stop_sequences": ["END"],
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "thinking": {"type": "disabled", "budget_tokens": 9},
    "output_config": {"effort": "low"},
    "tool_choice": {"type": "auto", "disable_parallel_tool_use": False},
    "tools": [
        {"name": "weather", "description": "", "input_schema": _SCHEMA, "defer_loading": True},
        {"type": "bash_20250124", "name": "bash"},
    ],
    "messages": [
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "Weather?"},
                {"type": "document", "title": "A", "source": {"type": "text", "data": "B"}},
            ],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": ""},
                {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
                {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"url": "u"}]},
                {"type": "tool_use", "id": "c", "name": "bash", "input": {"command": "ls"}},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "c",
                    "is_error": True,
                    "content": [{"type": "tool_reference", "tool_name": "weather"}],
                }
            ],
        },
    ],
}
_FOUND = {"type": "namespace", "name": "sky", "tools": [{"type": "function", **_FUNCTION}]}
_SAVED = {"type": "ollama_compaction", "version": 1, "summary": "So far.", "retained": []}
_RESPONSES = _SAMPLING | {
    "instructions": "Be brief.",
    "max_output_tokens": 20,
    "reasoning": {"effort": "none"},
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "truncation": "disabled",
    "tools": [_FOUND, {"type": "tool_search", "execution": "client", "parameters": _SCHEMA}],
    "input": [
        {"role": "user", "content": [{"type": "input_text", "text": "Weather?"}]},
        {"type": "compaction", "encrypted_content": json.dumps(_SAVED)},
        {"type": "agent_message", "author": "a", "recipient": "b", "content": []},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "tool_search_call", "call_id": "s", "arguments": {"city": "Oban"}},
        {"type": "tool_search_output", "call_id": "s", "tools": [_FOUND]},
        {"type": "function_call", "call_id": "c", "name": "sky.weather", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "Rain."},
    ],
}
_TOOLS = {"tools": [{"type": "function", "function": _FUNCTION}]}
_CHOICES = _SAMPLING | {"max_tokens": 20, "stop": ["END"], "seed": 1, "stream_options": {}}
SEEDS = {
    "/api/chat": _NATIVE_TEXT | _TOOLS | {"messages": _history("Weather?", {"city": "Oban"})},
    "/api/generate": _NATIVE_TEXT
    | {"prompt": "Hi", "system": "Be brief.", "raw": False, "images": [], "context": []},
    "/api/embed": _NATIVE | {"input": ["One", {"text": "Two"}], "dimensions": 8},
    "/api/embeddings": _NATIVE | {"prompt": "One"},
    "/api/show": {"verbose": False},
    "/v1/chat/completions": _CHOICES
    | _TOOLS
    | {
        "messages": _history([{"type": "text", "text": "Weather?"}], '{"city": "Oban"}'),
        "tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "auto", **_TOOLS}},
        "response_format": {"type": "text", "json_schema": {"schema": {}}},
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
        "thinking_token_budget": 9,
        "top_k": 1,
    },
    "/v1/completions": _CHOICES | {"prompt": "Hi", "suffix": "", "logprobs": 0},
    "/v1/embeddings": {"input": ["One"], "dimensions": 8, "encoding_format": "base64"},
    "/v1/responses": _RESPONSES,
    "/v1/responses/compact": _RESPONSES,
    "/v1/messages": _MESSAGES,
    "/v1/messages/count_tokens": _MESSAGES,
}
_ODD = [None, True, False, 0, -1, 1.5, 10**30, "", "x", "\ud83c", [], [None], [[]], [1], ["x"]]
_ODD += [{}, [{}], {"type": []}, {"x": None}]


def _places(value):
    """Each container in `value`, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def mutants(path, model, count, seed=0):
    """Bodies with one value replaced or removed, or one key in capitals."""
    chance = random.Random(f"{path}{seed}")
    for _ in range(count):
        body = json.loads(json.dumps({"model": model} | SEEDS[path]))
        holder, key = chance.choice(list(_places(body)))
        change = chance.randrange(10)
        if change == 0:
            del holder[key]
        elif change == 1 and isinstance(holder, dict):
            holder[key.upper()] = holder.pop(key)
        else:
            holder[key] = copy.deepcopy(chance.choice(_ODD))
        yield json.dumps(body).encode()


def main(stock, ours, count="300"):
    puppet.create(stock, "mutations", "Hello.")
    embedder.create(stock)
    totals = Counter()
    with httpx.Client(timeout=120) as http:
        for path in SEEDS:
            model = embedder.NAME if "embed" in path else "mutations"
            for body in dict.fromkeys(mutants(path, model, int(count))):
                theirs, fixed = (http.post(url + path, content=body) for url in (stock, ours))
                verdicts = {
                    "requests": True,
                    "stock takes": theirs.is_success,
                    "stock gives a 500": theirs.is_server_error,
                    "we take": fixed.is_success,
                    "we hand over": "passed_through" in fixed.text,
                    "WE GIVE A 500": fixed.is_server_error,
                    "ONLY STOCK TAKES": theirs.is_success and not fixed.is_success,
                }
                totals.update(name for name, holds in verdicts.items() if holds)
                if faults := [name for name, holds in verdicts.items() if holds and name.isupper()]:
                    print(*faults, path, body.decode(), fixed.text[:300], sep="\n  ", flush=True)
    print(dict(totals))
    return any(name.isupper() for name in totals)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
