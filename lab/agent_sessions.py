"""Take real coding agents through a hard session, by `ollama-fix run -- ollama launch`. Linux only.

    python -m lab.agent_sessions [--wait SECONDS] [AGENT...]

The model leaks each call as text, takes `--wait` seconds over its first token, refuses one prompt
as too long after the first ping, and then goes on until the window has filled. A puppet writes the
first call. The later replies are scripted, since the puppet would repeat itself.
"""

import argparse
import contextlib
import json
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from lab import coding_agents, install, ollama_server, puppet

WINDOW = 65536
STEPS, OVERFLOW_STEP = 32, 9
TASK = "Work through the notes."
_BYTES_A_TOKEN = 4
_NOTES = "".join(
    f"Note {n}: the keeper trimmed the lamp and wrote up the log.\n" for n in range(170)
)
_SUMMARY = "<state_snapshot><summary>The notes are being worked through.</summary></state_snapshot>"
_VERDICT = {"summary": "The notes have all been worked through.", "verified": True}
_SUBMIT = json.dumps({"name": "submit_and_exit", "arguments": _VERDICT})
_ASKS_FOR_SUMMARY = re.compile(r"create a detailed summary|<state_snapshot> XML", re.IGNORECASE)


@dataclass(frozen=True)
class Agent:
    arguments: tuple[str, ...]
    tool: str
    parameter: str = "command"
    ending: str = "All done."
    survives_overflow: bool = True
    statuses: tuple[int, ...] = (0,)

    def call(self, step):
        command = f"touch step-{step} && cat notes.txt"
        value = [command] if self.parameter == "commands" else command
        return json.dumps({"name": self.tool, "arguments": {self.parameter: value}})


AGENTS = {
    "claude": Agent(("-p", TASK, "--allowedTools", "Bash"), "Bash"),
    "codex": Agent(
        ("exec", "--skip-git-repo-check", "--sandbox", "workspace-write", TASK),
        "exec_command",
        "cmd",
        survives_overflow=False,  # it ends the turn, and compacts only before the next
    ),
    # It compacts and finishes, but its exit status remembers the overflow.
    "opencode": Agent(("run", TASK), "bash", statuses=(0, 1)),
    "qwen": Agent(("--yolo", TASK), "run_shell_command"),
    "pi": Agent(("-p", TASK), "bash"),
    "cline": Agent((TASK,), "run_commands", "commands", _SUBMIT),
}


class Director(ThreadingHTTPServer):
    """It stands before Ollama, and decides what becomes of each generation."""

    def __init__(self, ollama, agent, folder, wait):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.ollama, self.agent, self.folder, self.wait = ollama, agent, folder, wait
        self.first_tries = self.compactions = 0
        self.overflowed, self.has_ended = set(), False
        self._refused = self._last = 0

    @property
    def step(self):
        return len(list(self.folder.glob("step-*")))

    def reply_to(self, body, tokens):
        """The model's text, None for the puppet's, or OverflowError."""
        prompt, step = body.get("prompt") or json.dumps(body["messages"]), self.step
        if tokens > body.get("options", {}).get("num_ctx", 4096):
            if body.get("options", {}).get("num_ctx") == WINDOW:
                self.overflowed.add(step)
            raise OverflowError
        offered = json.dumps(body.get("tools")) if "messages" in body else prompt
        if f'"{self.agent.tool}"' not in offered or _ASKS_FOR_SUMMARY.search(prompt[-12000:]):
            return _SUMMARY
        if step == 0:
            self.first_tries += 1
            time.sleep(self.wait)
            return None
        if (
            step == OVERFLOW_STEP
            and self.agent.survives_overflow
            and tokens >= self._refused * 0.95
        ):
            time.sleep(0 if self._refused else 12)
            self._refused = self._refused or tokens
            self._last = tokens
            raise OverflowError
        self.compactions += tokens < self._last
        self._last, self.has_ended = tokens, step == STEPS
        return self.agent.call(step) if step < STEPS else self.agent.ending


class _Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        body, tokens = json.loads(data or "{}"), len(data) // _BYTES_A_TOKEN
        generates = body.get("prompt") or body.get("messages")
        try:
            is_ours = generates and not body.get("_debug_render_only")
            text = self.server.reply_to(body, tokens) if is_ours else None
        except OverflowError:
            return self._answer(400, b'{"error": "the input length exceeds the context length"}')
        if text is None:
            url = self.server.ollama + self.path
            answer = httpx.request(self.command, url, content=data, timeout=600)
            return self._answer(answer.status_code, answer.content)
        said = {"response": text, "message": {"role": "assistant", "content": text}}
        counts = {"prompt_eval_count": tokens, "eval_count": len(text) // _BYTES_A_TOKEN}
        closing = {"done": True, "done_reason": "stop"}
        return self._answer(200, json.dumps(said | counts | closing).encode() + b"\n")

    do_GET = do_HEAD = do_POST

    def _answer(self, status, body):
        with contextlib.suppress(OSError):  # the agent may have given up
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def play(name, ollama, path, tokenizer, wait):
    agent, model = AGENTS[name], f"puppet-{name}"
    puppet.create(ollama, model, agent.call(0), context_length=2 * WINDOW, tokenizer=tokenizer)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        work = Path(root)
        (work / "notes.txt").write_text(_NOTES)
        director = Director(ollama, agent, work, wait)
        threading.Thread(target=director.serve_forever, daemon=True).start()
        upstream = f"http://127.0.0.1:{director.server_port}"
        prefix = coding_agents.through_proxy(upstream, "--max-ctx", str(WINDOW))
        ended = coding_agents.launch(
            name, model, agent.arguments, prefix=prefix, folder=work, path=path, seconds=wait + 1200
        )
        director.shutdown()
        finished = director.has_ended and ended.returncode in agent.statuses
        survived = finished and director.first_tries == 1
        print(
            f"{name}: {'survived' if survived else 'FAILED'}, with {director.step} of {STEPS} "
            f"calls, {director.first_tries} tries at the first token, {director.compactions} "
            f"compactions and {len(director.overflowed)} overflows of its own making",
            *ended.stdout.splitlines()[-4 if survived else -15 :],
            sep="\n    ",
            flush=True,
        )
    return survived


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=list(AGENTS))
    parser.add_argument("--wait", type=int, default=330)
    parser.add_argument("--inside", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if not given.inside:
        install.ollama()
        prepared = coding_agents.install_agents(given.agents), puppet.real_tokenizer()
        return coding_agents.run_offline(__spec__.name, *sys.argv[1:], "--inside", *prepared)
    path, tokenizer = given.inside
    with ollama_server.running(OLLAMA_MAX_LOADED_MODELS="6") as url, ThreadPoolExecutor() as pool:
        plays = [pool.submit(play, n, url, path, Path(tokenizer), given.wait) for n in given.agents]
        return not all([each.result() for each in plays])  # noqa: C419 (each has to finish)


if __name__ == "__main__":
    sys.exit(main())
