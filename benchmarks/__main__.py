"""python -m benchmarks [--server URL] [PART...]"""

import argparse
import contextlib
import importlib

from lab import ollama_server
from ollama_fix.core import resolve_host

QUICK = ("scanner", "imports", "overhead", "tokens", "embeddings", "long_chat", "coding_session")
ON_REAL_MODELS = {"agents", "thinking", "clock"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--server", type=resolve_host, help="a running Ollama; by default, one is started"
)
parser.add_argument(
    "parts", nargs="*", help=f"replies, agents, thinking, clock, or some of {QUICK}"
)
args = parser.parse_args()
models = ollama_server.KEPT_MODELS if ON_REAL_MODELS.intersection(args.parts) else None
own = ollama_server.running(models=models)
with contextlib.nullcontext(args.server) if args.server else own as url:
    for name in args.parts or QUICK:
        module = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{module.__doc__} Ollama {ollama_server.version_at(url)}.\n", flush=True)
        module.main(url)
