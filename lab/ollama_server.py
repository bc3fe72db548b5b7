"""Install an Ollama version from conda-forge, and run it on loopback.

    python -m lab.ollama_server [--version 0.24.0] [--smollm] -- COMMAND...

runs COMMAND with the server's URL in OLLAMA_TEST_URL, then stops the server. --smollm first
imports SmolLM2-1.7B. Binaries and models are kept in $OLLAMA_LAB (default ~/.cache/ollama-lab).
"""

import argparse
import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

NEWEST = "0.24.0"
"""The last version that conda-forge has."""
CURRENT = "0.33.0"
"""This one has to be running already, or be at $OLLAMA_LAB/ollama-0.33.0/bin/ollama."""
HOME = Path(os.environ.get("OLLAMA_LAB", Path.home() / ".cache" / "ollama-lab"))


def can_start(version):
    return version != CURRENT or (HOME / f"ollama-{version}" / "bin" / "ollama").exists()


def version_at(url):
    return httpx.get(f"{url}/api/version").json()["version"].partition("-")[0]


def from_conda(folder, package, program):
    prefix = HOME / folder
    if not (prefix / program).exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if not conda:
            sys.exit(f"{package} comes from conda-forge: install micromamba, mamba or conda first.")
        subprocess.run(
            [conda, "create", "-qy", "-p", prefix, "-c", "conda-forge", package], check=True
        )
    return prefix / program


def install(version):
    return from_conda(f"ollama-{version}", f"ollama={version}=cpu*", "bin/ollama")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def listening(command, url, **options):
    """Run a server process until the block ends."""
    with subprocess.Popen(command, **options) as process:
        try:
            for _ in range(600):
                with contextlib.suppress(httpx.TransportError):
                    httpx.get(url)
                    break
                if process.poll() is not None:
                    raise RuntimeError(f"{command} exited with status {process.returncode}")
                time.sleep(0.05)
            yield url
        finally:
            process.terminate()


def running(version=NEWEST, **variables):
    address = f"127.0.0.1:{free_port()}"
    env = os.environ | {
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(HOME / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_FLASH_ATTENTION": "0",  # several times faster on a CPU
        **variables,
    }
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return listening([install(version), "serve"], f"http://{address}", env=env, **quiet)


def proxy(upstream, *flags, **options):
    """`ollama-fix serve` in a process of its own."""
    port = free_port()
    command = [sys.executable, "-m", "ollama_fix.cli", "serve", "--upstream", upstream]
    options.setdefault("stderr", subprocess.DEVNULL)
    return listening([*command, "--port", str(port), *flags], f"http://127.0.0.1:{port}", **options)


def unload(url, model):
    httpx.post(f"{url}/api/generate", json={"model": model, "keep_alive": 0}, timeout=60)
    time.sleep(0.15)  # before 0.32.4, a look at /api/ps during an unload can crash the server


def loaded(url):
    return httpx.get(f"{url}/api/ps").json()["models"]


def remove(url, model):
    unload(url, model)
    httpx.request("DELETE", f"{url}/api/delete", json={"model": model})


def import_smollm(url):
    if "smollm2-1.7b-native" not in httpx.get(f"{url}/api/tags").text:
        from lab import smollm

        smollm.main(str(install(NEWEST)), url.removeprefix("http://"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", default=NEWEST)
    parser.add_argument("--smollm", action="store_true")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    with running(args.version) as url:
        if args.smollm:
            import_smollm(url)
        return subprocess.run(args.command, env=os.environ | {"OLLAMA_TEST_URL": url}).returncode


if __name__ == "__main__":
    sys.exit(main())
