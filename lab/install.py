"""Install the programs that the live tests run, under $OLLAMA_LAB (default ~/.cache/ollama-lab).

    python -m lab.install [VERSION...]

conda-forge has Ollama up to 0.24.0. A later one is built as a Go module, and runs its models in
conda-forge's llama-server.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from packaging.version import Version

MAIN = "0.40.4"
"""The server of the tests, the benchmarks and the demo, unless they name another."""
LAST_ON_CONDA = "0.24.0"
OLDER = ("0.5.12", "0.9.6", "0.12.11", "0.17.7", LAST_ON_CONDA)
"""Those that some tests name, for what differs there."""
HOME = Path(os.environ.get("OLLAMA_LAB", Path.home() / ".cache" / "ollama-lab"))
MODULE = "github.com/ollama/ollama"
GO = "1.26"
LLAMA_CPP = "llama.cpp=9222=cpu*"

# That llama-server is older than the one that Ollama ships, and has no --load-mode.
_LLAMA_WRAPPER = """#!/usr/bin/env bash
unset GGML_BACKEND_PATH
flags=()
while (($#)); do
  if [[ $1 == --load-mode ]]; then flags+=(--no-mmap); shift 2; else flags+=("$1"); shift; fi
done
exec "${0%/*}/../../../llamacpp/bin/${0##*/}" "${flags[@]}"
"""


def ollama(version=MAIN):
    """The path of that version's program."""
    if Version(version) <= Version(LAST_ON_CONDA):
        return from_conda(f"ollama-{version}", f"ollama={version}=cpu*", "bin/ollama")
    prefix = HOME / f"ollama-{version}"
    with _lock(prefix):
        if not (prefix / "bin/ollama").exists():
            _build(version, prefix)
    return prefix / "bin/ollama"


def from_conda(folder, package, program):
    prefix = HOME / folder
    with _lock(prefix):
        if not (prefix / program).exists():
            create = [_conda(), "create", "-qy", "-p", prefix, "-c", "conda-forge", package]
            subprocess.run(create, check=True)
    return prefix / program


def newest_release():
    return _output(*go(), "list", "-m", "-f", "{{.Version}}", f"{MODULE}@latest").lstrip("v")


def _build(version, prefix):
    from_conda("llamacpp", LLAMA_CPP, "bin/llama-server")
    (prefix / "lib/ollama").mkdir(parents=True, exist_ok=True)
    for name in "llama-server", "llama-quantize":
        wrapper = prefix / "lib/ollama" / name
        wrapper.write_text(_LLAMA_WRAPPER)
        wrapper.chmod(0o755)
    flags = f"-s -X {MODULE}/version.Version={version}"
    command = [*go(), "install", "-ldflags", flags, f"{MODULE}@v{version}"]
    subprocess.run(command, check=True, env=os.environ | {"GOBIN": str(prefix / "bin")})


def go():
    """The command for a Go that is new enough, and has the C compiler that Ollama needs."""
    if shutil.which("go"):
        version, cgo = _output("go", "env", "GOVERSION", "CGO_ENABLED").splitlines()
        if cgo == "1" and Version(version.split()[0].removeprefix("go")) >= Version(GO):
            return ["go"]
    from_conda("go", f"go-cgo>={GO}", "bin/go")
    return [_conda(), "run", "-p", HOME / "go", "go"]


def _conda():
    found = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    return found or sys.exit("This needs conda-forge: install micromamba, mamba or conda first.")


def _lock(prefix):
    """Parallel tests ask for the same program at once."""
    return FileLock(HOME / f"{prefix.name}.lock")


def _output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


if __name__ == "__main__":
    for wanted in sys.argv[1:] or [MAIN, *OLDER]:
        print(ollama(wanted))
