"""Install coding agents from npm, and start them apart from everything else. Linux only.

Each runs with an empty home and environment, in a network namespace that has only loopback.
"""

import os
import subprocess
import sys
import tempfile

from lab import install

PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "opencode": "opencode-ai",
    "qwen": "@qwen-code/qwen-code",
    "pi": "@earendil-works/pi-coding-agent",
    "cline": "cline",
}


def install_agents(names):
    """The PATH that has them."""
    node = install.from_conda("node", "nodejs=26", "bin/node").parent
    folder = install.HOME / "agents"
    path = f"{folder}/node_modules/.bin:{node}:/usr/bin:/bin"
    command = [node / "npm", "install", "--no-audit", "--no-fund", "--prefix", folder]
    packages = [f"{PACKAGES[name]}@latest" for name in names]
    subprocess.run([*command, *packages], check=True, env=os.environ | {"PATH": path})
    subprocess.run([node / "npm", "ls", "--prefix", folder], env=os.environ | {"PATH": path})
    return path


def run_offline(module, *arguments):
    """Run a module in a new network namespace, and return its exit status."""
    unshare = ["unshare", "--map-root-user", "--net"]
    with_loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    command = [*unshare, *with_loopback, sys.executable, "-m", module, *arguments]
    return subprocess.run(command).returncode


def through_proxy(upstream, *flags):
    return [sys.executable, "-m", "ollama_fix.cli", "run", "--upstream", upstream, *flags, "--"]


def launch(name, model, arguments, *, prefix, folder, path, seconds):
    """`ollama launch`, as the last argument of the command in `prefix`."""
    launcher = [install.ollama(), "launch", name, "--model", model, "--yes", "--", *arguments]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        return subprocess.run(
            ["timeout", "--kill-after", "10", str(seconds), *prefix, *launcher],
            cwd=folder,
            env={"HOME": home, "PATH": path, "PYTHONPATH": os.environ.get("PYTHONPATH", "")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
