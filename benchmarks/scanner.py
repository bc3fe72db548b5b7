"""The scanner's time and memory, at 100 kB and at 1 MB, in 4-character chunks."""

import time
import tracemalloc

from ollama_fix.core.text.cursor import Ending
from ollama_fix.core.text.scanner import Scanner
from ollama_fix.core.tools.judge import Judge
from ollama_fix.core.tools.toolbox import Toolbox

TOOLS = Toolbox.of([{"name": "save", "parameters": {"properties": {"text": {"type": "string"}}}}])
TEXTS = {
    "JSON argument": (
        '<tool_call>{"name": "save", "arguments": {"text": "',
        'if (a < b) { say(\\"x\\"); }\\n',
        '"}}</tool_call>',
    ),
    "XML argument": (
        "<function=save><parameter=text>",
        "<p>a < b</p>\n",
        "</parameter></function>",
    ),
    "prose": ("", "The ferry leaves before high tide.\n", ""),
    "thinking": ("<think>", "The ferry leaves before high tide.\n", "</think>Yes."),
    "near-markers": ("", "<tool_cal [TOOL_CALL `x` <|tool <function ", ""),
    "mentioned markers": ("", "a <tool_call> b `<tool_call>` ", ""),
    "broken calls": ("", '<tool_call>{"name": "save", "arguments": {"text": "', ""),
    "quoted calls": ("", 'Say "<tool_call>{"name": "save"}</tool_call>" or ` ', ""),
    "whitespace": ("<tool_call>", " \n", "x"),
}


def scan(text):
    scanner = Scanner(Judge(TOOLS))
    for start in range(0, len(text), 4):
        scanner.feed(text[start : start + 4])
        scanner.transcript.deltas.clear()
    return scanner.finish(Ending.STOP)


def seconds(text):
    started = time.process_time()
    scan(text)
    return time.process_time() - started


def main(_url=None):
    print("| Text | 1 MB, s | Time for 10x | Peak memory / text |\n|---|---|---|---|")
    for name, (head, unit, tail) in TEXTS.items():
        small, large = (head + unit * (size // len(unit)) + tail for size in (100_000, 1_000_000))
        times = [min(seconds(text) for _ in range(3)) for text in (small, large)]
        tracemalloc.start()
        scan(large)
        peak = tracemalloc.get_traced_memory()[1] / len(large)
        tracemalloc.stop()
        print(f"| {name} | {times[1]:.2f} | {times[1] / times[0]:.1f}x | {peak:.1f}x |", flush=True)
