"""A real model's session with a clock in its system prompt, through Ollama and the proxy."""

import time

import httpx

from lab import ollama_server, real_models

MODEL = "granite4-350m-go"
ROOMS = ("kitchen", "cellar", "attic", "study", "garage", "hall")
HANDBOOK = "".join(
    f"Rule {n}: the {ROOMS[n % 6]} is checked on day {n} of the season, and its log is kept.\n"
    for n in range(1, 121)
)
ROOM = {"type": "object", "properties": {"room": {"type": "string"}}, "required": ["room"]}
THERMOMETER = {
    "name": "temperature",
    "description": "Read a room's thermometer.",
    "parameters": ROOM,
}
ASKS_THE_TIME = (2, 5)


def session(url):
    """Seconds, and how many answers hold the reading or the current time."""
    history, right, turns = [], 0, iter(range(10, 60))

    def ask(message):
        now = f"14:{next(turns)}"
        system = f"You look after a house.\nCurrent time: {now}\n{HANDBOOK}"
        history.append(message)
        body = {
            "model": MODEL,
            "messages": [{"role": "system", "content": system}, *history],
            "tools": [{"type": "function", "function": THERMOMETER}],
            "options": {"temperature": 0, "num_ctx": 8192, "num_predict": 80},
            "stream": False,
        }
        answer = httpx.post(f"{url}/api/chat", json=body, timeout=600).raise_for_status()
        history.append(answer.json()["message"])
        return history[-1], now

    started = time.perf_counter()
    for number, room in enumerate(ROOMS):
        reply, _ = ask({"role": "user", "content": f"How warm is the {room}?"})
        if any(room in str(call["function"]["arguments"]) for call in reply.get("tool_calls", ())):
            reply, _ = ask({"role": "tool", "content": f"{21 + number} degrees"})
            right += str(21 + number) in reply["content"]
        if number in ASKS_THE_TIME:
            reply, now = ask({"role": "user", "content": "What time is it?"})
            right += now[2:] in reply["content"]
    return time.perf_counter() - started, right


def main(url):
    real_models.ensure(url, MODEL)
    print("| Way | Seconds | Right |\n|---|---|---|")
    with ollama_server.proxy(url) as proxy:
        for way, host in ("Stock", url), ("The proxy", proxy):
            ollama_server.unload(url, MODEL)
            seconds, right = session(host)
            print(f"| {way} | {seconds:.1f} | {right} of {len(ROOMS) + len(ASKS_THE_TIME)} |")
