"""`ollama-fix run`: one command, with its Ollama behind a proxy that lives as long as it does."""

import contextlib
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from ollama_fix.cli import agent_limits, launcher
from ollama_fix.cli.serve import Listener
from ollama_fix.cli.serve.metrics import Metrics
from ollama_fix.cli.serve.proxy import Proxy
from ollama_fix.core import Settings, resolve_host

# The `ollama` package and CrewAI read the first, LiteLLM the second, and Pydantic AI the third.
_ADDRESSES = ("OLLAMA_HOST", "OLLAMA_API_BASE", "OLLAMA_BASE_URL")
_DSPY_ADDRESS = "OLLAMA_CHAT_API_BASE"
_DUMMY_KEY = "ollama-fix"
_OPENAI_SECRETS = (
    "OPENAI_ADMIN_KEY",
    "OPENAI_ORG_ID",
    "OPENAI_PROJECT_ID",
    "OPENAI_CUSTOM_HEADERS",
)
_ANTHROPIC_SECRETS = ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN")
_SIGNALS = ("SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGINT", "SIGQUIT")
_TYPED_SIGNALS = ("SIGINT", "SIGQUIT")
_NOT_FOUND, _NOT_RUNNABLE, _SIGNALLED = 127, 126, 128  # as in a shell


def run(
    command: list[str],
    upstream: str | None,
    apis: Collection[str],
    settings: Settings,
    spare_model: str | None = None,
) -> int:
    """The command's exit status."""
    given = upstream or next(filter(None, map(os.environ.get, _ADDRESSES)), None)
    host, started = resolve_host(given), time.time()
    proxy = Proxy(host, settings, spare_model=spare_model)
    logging.getLogger("ollama_fix").setLevel(logging.ERROR)  # the terminal is the command's
    with _listening(proxy) as url, contextlib.ExitStack() as files:
        environment = _environment(url, apis)
        if agents := agent_limits.agents_in(command) | (
            {"claude"} if "anthropic" in apis else set()
        ):
            model, limit = agent_limits.limit_for(command, host, settings, spare_model)
            if limit and "claude" in agents:
                environment |= agent_limits.for_claude_code(limit)
            if limit and "opencode" in agents:
                folder = Path(files.enter_context(tempfile.TemporaryDirectory()))
                environment |= agent_limits.for_opencode(model, limit, folder)
        try:
            program = shutil.which(command[0]) or command[0]
            child = subprocess.Popen([program, *command[1:]], env=environment, close_fds=False)
        except OSError as error:
            print(f"Error: cannot run {command[0]!a}: {error.strerror}.", file=sys.stderr)
            return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
        _pass_on_signals(child)
        status = child.wait()
    was_launched = any("launch" in word.split() for word in command)
    mended = launcher.point_back(url, proxy.upstream.server.host, started) if was_launched else []
    with contextlib.suppress(OSError):  # the terminal may be gone
        for path in mended:
            print(f"ollama-fix: pointed {path} back at Ollama.", file=sys.stderr)
        print(_summary(proxy.metrics), file=sys.stderr)
    return status if status >= 0 else _SIGNALLED - status


@contextlib.contextmanager
def _listening(proxy: Proxy) -> Iterator[str]:
    server = Listener(proxy, 0, log_level="critical")
    # asyncio turns Nagle's algorithm off only on a socket that names its protocol.
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _environment(url: str, apis: Collection[str]) -> dict[str, str]:
    env = dict(os.environ) | dict.fromkeys((*_ADDRESSES, _DSPY_ADDRESS), url)
    bypassed = env.get("no_proxy") or env.get("NO_PROXY") or ""
    if bypassed != "*":
        env |= dict.fromkeys(("NO_PROXY", "no_proxy"), f"{bypassed},127.0.0.1".lstrip(","))
    hidden: list[str] = []
    if "openai" in apis:
        env |= dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{url}/v1")
        env["OPENAI_API_KEY"] = _DUMMY_KEY
        hidden += _OPENAI_SECRETS
    if "anthropic" in apis:
        env |= dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"), url)
        env["ANTHROPIC_API_KEY"] = _DUMMY_KEY
        hidden += _ANTHROPIC_SECRETS
    return {name: value for name, value in env.items() if name not in hidden}


def _pass_on_signals(child: subprocess.Popen[bytes]) -> None:
    def pass_on(number: int, _: object) -> None:
        # A key that is typed signals the whole foreground group, so the child has it already.
        if not (signal.Signals(number).name in _TYPED_SIGNALS and _in_foreground()):
            child.send_signal(number)

    for name in _SIGNALS:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), pass_on)


def _in_foreground() -> bool:
    if not hasattr(os, "tcgetpgrp"):  # a Windows console signals all its processes
        return True
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _summary(metrics: Metrics) -> str:
    def listed(name: str) -> str:
        return ", ".join(f"{count} {kind}" for kind, count in sorted(metrics.totals(name).items()))

    requests = metrics.totals("requests")
    if not requests:
        return (
            "ollama-fix: no request came. The command may have Ollama's address written in, or "
            "need --as openai or --as anthropic."
        )
    count = sum(number for route, number in requests.items() if route not in ("other", "/api/show"))
    errors = f" Errors: {listed('errors')}." if listed("errors") else ""
    fixes = f"Findings: {listed('fixes')}." if listed("fixes") else "Nothing needed fixing."
    cache = ""
    if tokens := metrics.total("prompt_tokens"):
        share = metrics.total("cached_tokens") / tokens
        cache = f" {share:.0%} of {tokens:,} prompt tokens came from the cache."
    return f"ollama-fix: {count} model request{'s' * (count != 1)}. {fixes}{errors}{cache}"
