"""Import time of the core, and of each drop-in on top of its parent."""

import os
import statistics
import subprocess
import sys

IMPORTS = {
    "import ollama_fix.core": "pass",
    "from ollama_fix.langchain import FixedChatOllama": "from langchain_ollama import ChatOllama",
    "from ollama_fix.llamaindex import FixedOllama": "import llama_index.llms.ollama",
    "from ollama_fix.openai_compat import FixedOpenAI": "from openai import OpenAI",
}
TIMER = "{}\nimport time\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def main(_url=None):
    print("| Import | ms |\n|---|---|")
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # an installed package has its bytecode
    for statement, parent in IMPORTS.items():
        command = [sys.executable, "-c", TIMER.format(parent, statement)]
        runs = [float(subprocess.check_output(command, env=env)) for _ in range(6)]
        print(f"| `{statement}` | {1000 * statistics.median(runs[1:]):.0f} |", flush=True)
