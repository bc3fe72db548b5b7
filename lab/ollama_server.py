"""Run an Ollama version on loopback.

    python -m lab.ollama_server [--version 0.40.4] [--keep-models] -- COMMAND...

runs COMMAND with the server's URL in OLLAMA_TEST_URL, then stops the server. With
--keep-models, its models stay in $OLLAMA_LAB (default ~/.cache/ollama-lab).
"""

import argparse
import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time

import httpx
from packaging.version import Version

from lab import install
from lab.loopback import HTTP

KEPT_MODELS = install.HOME / "models"
"""For real models, which take minutes to import."""


def version_at(url):
    return HTTP.get(f"{url}/api/version").json()["version"].partition("-")[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _wait_until(condition, what):
    deadline = time.monotonic() + HTTP.timeout.read
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.02)


def _answers(url, process):
    if process.poll() is not None:
        raise RuntimeError(f"{process.args} exited with status {process.returncode}")
    with contextlib.suppress(httpx.TransportError):
        return HTTP.get(url)
    return None


@contextlib.contextmanager
def listening(command, url, **options):
    """Run a server process until the block ends."""
    with subprocess.Popen(command, **options) as process:
        try:
            _wait_until(lambda: _answers(url, process), f"{command} to listen")
            yield url
        finally:
            process.terminate()


@contextlib.contextmanager
def running(version=install.MAIN, *, models=None, **variables):
    """Without `models`, the server gets an empty model folder of its own."""
    address = f"127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory(prefix="ollama-models-") as empty:
        env = os.environ | {
            "OLLAMA_HOST": address,
            "OLLAMA_MODELS": str(models or empty),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NOPRUNE": "1",
            "OLLAMA_FLASH_ATTENTION": "0",  # several times faster on a CPU
            **variables,
        }
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [install.ollama(version), "serve"]
        with listening(command, f"http://{address}", env=env, **quiet) as url:
            yield url


def proxy(upstream, *flags, **options):
    """`ollama-fix serve` in a process of its own."""
    port = free_port()
    command = [sys.executable, "-m", "ollama_fix.cli", "serve", "--upstream", upstream]
    options.setdefault("stderr", subprocess.DEVNULL)
    return listening([*command, "--port", str(port), *flags], f"http://127.0.0.1:{port}", **options)


def unload(url, model):
    """Returns once the model is gone, so that the next request is sure to load it."""
    HTTP.post(f"{url}/api/generate", json={"model": model, "keep_alive": 0})
    if Version(version_at(url)) < Version("0.32.4"):
        time.sleep(0.15)  # a look at /api/ps during an unload can crash these
    names = model, f"{model}:latest"
    _wait_until(lambda: all(m["name"] not in names for m in loaded(url)), f"{model} to unload")


def loaded(url):
    return HTTP.get(f"{url}/api/ps").json()["models"]


def remove(url, model):
    unload(url, model)
    HTTP.request("DELETE", f"{url}/api/delete", json={"model": model})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=install.MAIN)
    parser.add_argument("--keep-models", action="store_true")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    with running(args.version, models=KEPT_MODELS if args.keep_models else None) as url:
        return subprocess.run(args.command, env=os.environ | {"OLLAMA_TEST_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main())
