"""Replay the inputs of Ollama's own renderer and template tests on stock and on us.

    python -m lab.replay.renderers [--version 0.40.4] [--show RULING]

The chats are taken from the installed Go module when this runs. A real server renders each one
twice: as it is, and as we send it. Exits 1 if the prompts differ for a reason that is not listed.
"""

import argparse
import difflib
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass

from lab import install, ollama_server, puppet
from lab.loopback import HTTP
from lab.replay.module import copy_of_module
from lab.replay.renderer_inputs import Chat, chats_of_tests
from ollama_fix.core import ChatRequest, Client, OllamaFixError

SAME = "the same prompt as stock"


@dataclass(frozen=True)
class Comparison:
    chat: Chat
    stock: str | None
    """None if it is refused."""
    ours: str | None
    error: str = ""

    def __str__(self):
        lines = ((prompt or "").splitlines() for prompt in (self.stock, self.ours))
        changes = list(difflib.unified_diff(*lines, lineterm="", n=0))[2:]
        name = self.chat.model.get("renderer", "template")
        return "\n".join([f"== {name}: {self.chat.test} {self.error}", *changes])

    def shows(self, prompt):
        """The texts of the request that are in this prompt."""
        return {text for text in _texts(self.chat.request) if _is_in(text, prompt)}


def _texts(value, key=""):
    if isinstance(value, dict):
        return {text for name, item in value.items() for text in _texts(item, name)}
    if isinstance(value, list):
        return {text for item in value for text in _texts(item, key)}
    is_said = isinstance(value, str) and key not in ("role", "type", "id", "tool_call_id", "think")
    return {value.strip()} if is_said else set()


def _is_in(text, prompt):
    return text in prompt or json.dumps(text, ensure_ascii=False)[1:-1] in prompt


def _roles(comparison):
    return [message["role"] for message in comparison.chat.request["messages"]]


def _loses_nothing(comparison):
    return comparison.shows(comparison.ours) >= comparison.shows(comparison.stock)


def _has_results(comparison, test):
    messages = comparison.chat.request["messages"]
    calls = [call.get("id") for message in messages for call in message.get("tool_calls", ())]
    return test([message for message in messages if message["role"] == "tool"], calls)


def _offers(comparison, pattern):
    return re.search(pattern, json.dumps(comparison.chat.request["tools"]))


_RULES = {
    "rule: `developer` becomes `system`": lambda c: "developer" in _roles(c) and _loses_nothing(c),
    "rule: a system message in mid-chat keeps its place": lambda c: (
        "System message: " in c.ours and _loses_nothing(c)
    ),
    "rule: results are named, and stand in the order of their calls": lambda c: (
        _loses_nothing(c)
        and _has_results(
            c,
            lambda results, calls: (
                len(calls) > 1 and [result.get("tool_call_id", "") for result in results] != calls
            ),
        )
    ),
    "rule: references are written out, so `$defs` is not sent": lambda c: (
        re.sub(r"\n<\$defs>.*", "", c.stock) == c.ours
    ),
    "rule: `properties: null` becomes `{}`": lambda c: (
        c.stock.replace('"properties": null', '"properties": {}') == c.ours
    ),
    "rule: a description carries what some versions or templates would drop": lambda c: (
        re.search(r"\((?:anyOf|items): ", c.ours) and _loses_nothing(c)
    ),
    "rule: a list in `items` is read as `prefixItems`": lambda c: _offers(c, r'"items": \['),
    "the template prints no message, so it is no chat template": lambda c: (
        ".Content" not in c.chat.model.get("template", ".Content")
        and ".Prompt" not in c.chat.model["template"]
    ),
}


def ruling_on(comparison):
    stock, ours = comparison.stock, comparison.ours
    if stock is None:
        return "both refuse it" if ours is None else "stock refuses it, and we do not"
    if ours is None:
        return None
    if ours == stock:
        return SAME
    if comparison.shows(ours) > comparison.shows(stock):
        return "ours shows what stock drops"
    return next((rule for rule, holds in _RULES.items() if holds(comparison)), None)


def comparisons(url, chats):
    puppet.create(url, "base", "Hello.")
    names = {}
    with Client(url) as client:
        for chat in chats:
            if (key := json.dumps(chat.model)) not in names:
                names[key] = f"replay-{len(names)}"
                fields = {"model": names[key], "from": "base", "stream": False} | chat.model
                HTTP.post(f"{url}/api/create", json=fields).raise_for_status()
            body = {"model": names[key], "stream": False, "_debug_render_only": True}
            answer = HTTP.post(f"{url}/api/chat", json=body | chat.request).json()
            stock = answer.get("_debug_info", {}).get("rendered_template")
            try:
                yield Comparison(
                    chat, stock, client.render(ChatRequest(names[key], **chat.request))
                )
            except OllamaFixError as error:
                yield Comparison(chat, stock, None, str(error))


def report(compared, show=None):
    tally = Counter()
    for comparison in compared:
        tally[ruling := ruling_on(comparison)] += 1
        if ruling is None or (show and show in ruling):
            print(comparison)
    for ruling in dict.fromkeys([SAME, *sorted(filter(None, tally)), None]):
        print(f"{tally[ruling]:5}  {ruling or 'WORSE THAN STOCK'}")
    return int(tally[None] > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=install.MAIN)
    parser.add_argument("--show", help="print the chats whose ruling holds these words")
    args = parser.parse_args()
    with copy_of_module(args.version) as module:
        chats = chats_of_tests(module)
    with ollama_server.running(args.version) as url:
        return report(comparisons(url, chats), args.show)


if __name__ == "__main__":
    sys.exit(main())
