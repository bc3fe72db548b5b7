"""python -m benchmarks [scanner] [imports] [overhead] [long_chat] [real_model]"""

import importlib
import sys

from lab import ollama_server

with ollama_server.running() as url:
    for name in sys.argv[1:] or ("scanner", "imports", "overhead", "long_chat", "real_model"):
        module = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{module.__doc__}\n", flush=True)
        module.main(url)
