"""Give pi and SmolLM3 small file tasks, on Ollama alone and through the proxy. Linux only.

    python -m lab.agent_files

The tasks are model-written. One is solved if the folder ends up as wanted, and the answer holds
the wanted fact.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from lab import coding_agents, ollama_server, real_models

MODEL, COLD = "smollm3-3b", "smollm3-3b-cold"
SECONDS = 600
FILES = {
    "config.ini": "[server]\nhost = localhost\nport = 8431\n",
    "notes.txt": "The meeting is on Tuesday.\n",
    "old.log": "started\n",
}


@dataclass(frozen=True)
class Task:
    text: str
    changes: dict[str, str | None] = field(default_factory=dict)
    fact: str = ""

    def is_solved(self, folder, answer):
        wanted = {name: text.strip() for name, text in (FILES | self.changes).items() if text}
        files = (file for file in folder.rglob("*") if file.is_file())
        found = {str(file.relative_to(folder)): file.read_text().strip() for file in files}
        return found == wanted and self.fact in answer


TASKS = [
    Task("Create hello.txt, with the text: Good morning", {"hello.txt": "Good morning"}),
    Task("Read config.ini. Which port does the server use?", fact="8431"),
    Task("In notes.txt, change Tuesday to Friday.", {"notes.txt": "The meeting is on Friday."}),
    Task("Rename old.log to archive.log.", {"old.log": None, "archive.log": "started"}),
]


def attempt(task, way, prefix, path):
    with tempfile.TemporaryDirectory() as work:
        folder, started = Path(work), time.perf_counter()
        for name, text in FILES.items():
            (folder / name).write_text(text)
        arguments = "--thinking", "off", "-p", task.text
        ended = coding_agents.launch(
            "pi", COLD, arguments, prefix=prefix, folder=folder, path=path, seconds=SECONDS
        )
        verdict = "solved" if task.is_solved(folder, ended.stdout) else "NOT solved"
    print(
        f"{way}: {verdict} in {time.perf_counter() - started:.0f} s: {task.text}",
        *ended.stdout.splitlines()[-12:],
        sep="\n    ",
        flush=True,
    )


def import_model():
    with ollama_server.running(models=ollama_server.KEPT_MODELS) as url:
        real_models.ensure(url, MODEL)
        body = {"model": COLD, "from": MODEL, "parameters": {"temperature": 0}}
        httpx.post(f"{url}/api/create", json=body).raise_for_status()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    if not (path := parser.parse_args().inside):
        import_model()
        path = coding_agents.install_agents(["pi"])
        return coding_agents.run_offline(__spec__.name, "--inside", path)
    with ollama_server.running(models=ollama_server.KEPT_MODELS) as url:
        ways = {"stock": ["env", f"OLLAMA_HOST={url}"], "fixed": coding_agents.through_proxy(url)}
        for way, prefix in ways.items():
            ollama_server.unload(url, COLD)
            for task in TASKS:
                attempt(task, way, prefix, path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
