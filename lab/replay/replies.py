"""Replay the inputs of Ollama's own parser tests on Ollama's parsers and on ours.

    python -m lab.replay.replies [--version 0.40.4] [--show RULING]

The inputs are taken from the installed Go module when this runs. Each is read by us twice: as raw
text, and from what the server's parser makes of it. Exits 1 if our reading differs from stock's
for a reason that rulings.py does not give.
"""

import argparse
import re
import sys
from collections import Counter
from dataclasses import replace

from lab import install
from lab.replay import ours
from lab.replay.inputs import inputs_of_tests
from lab.replay.module import copy_of_module
from lab.replay.rulings import SAME, Comparison, Seen, ruling_on
from lab.replay.stock import Stock

_TOKEN = re.compile(r"<[^<>\s=]{1,32}>|\[/?[A-Z_]+\]| ?[^\W\d]{1,8}|\s+|.", re.DOTALL)
_NAME = re.compile(r'"name": "(\w+)"|\b(get_[a-z]+)')
_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array"}


def with_tools(item, seen):
    """Most tests offer no tools, and with us nothing is a call then. Offer what stock called."""
    if item.tools and item.tools[0]["function"]["parameters"].get("properties"):
        return item
    offered = {tool["function"]["name"]: {} for tool in item.tools if tool["function"]["name"]}
    if not (offered or item.parser):  # the generic parser knows only the names that it is told
        offered = {name: {} for name in map("".join, _NAME.findall(item.text)[:1])}
    for name, arguments in seen.calls:
        offered.setdefault(name or "unnamed", {}).update(
            {key: {"type": _TYPES[type(v)]} for key, v in arguments.items() if type(v) in _TYPES}
        )
    functions = [
        {"name": name, "parameters": {"type": "object", "properties": properties}}
        for name, properties in (offered or {"unused": {}}).items()
    ]
    return replace(item, tools=[{"type": "function", "function": f} for f in functions])


def comparisons(stock, inputs):
    inputs = [replace(item, chunks=_TOKEN.findall(item.text)) for item in inputs]
    for _ in "names", "parameters":
        inputs = list(map(with_tools, inputs, map(Seen.of_lines, stock.lines(inputs)), strict=True))
    probes = stock.lines([replace(item, chunks=["word " * 9]) for item in inputs])
    for item, lines, probe in zip(inputs, stock.lines(inputs), probes, strict=True):
        raw = ours.raw(item, starts_in_thinking=bool(Seen.of_lines(probe).thinking))
        for path, reply in ("raw", raw), ("parsed", ours.parsed(item, lines) or raw):
            yield Comparison(item, path, Seen.of_lines(lines), Seen.of_reply(reply), reply.report)


def report(compared, show=None):
    tally = Counter()
    for comparison in compared:
        ruling = ruling_on(comparison)
        tally[ruling, comparison.path] += 1
        if ruling is None or (show and show in ruling):
            print(comparison)
    print("  raw parsed")
    for ruling in dict.fromkeys([SAME, *sorted(r for r, _ in tally if r), None]):
        print(
            f"{tally[ruling, 'raw']:5} {tally[ruling, 'parsed']:6}  {ruling or 'WORSE THAN STOCK'}"
        )
    return int(any(ruling is None for ruling, _ in +tally))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=install.MAIN)
    parser.add_argument("--show", help="print the inputs whose ruling holds these words")
    args = parser.parse_args()
    with copy_of_module(args.version) as module:
        stock = Stock(module)
        return report(comparisons(stock, inputs_of_tests(module, stock)), args.show)


if __name__ == "__main__":
    sys.exit(main())
