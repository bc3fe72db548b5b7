"""A temporary copy of Ollama's Go module, in which its own tests and parsers can be run."""

import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from lab import install


def go(folder, *arguments, check=True):
    command = [*install.go(), *arguments]
    return subprocess.run(
        command, cwd=folder, check=check, stdout=subprocess.PIPE, text=True
    ).stdout


@contextlib.contextmanager
def copy_of_module(version=install.MAIN):
    """Go lets nothing overlay its module cache. Build with -trimpath, and its build cache holds."""
    with tempfile.TemporaryDirectory() as folder:
        found = json.loads(go(folder, "mod", "download", "-json", f"{install.MODULE}@v{version}"))
        copy = Path(folder) / "ollama"
        shutil.copytree(found["Dir"], copy, copy_function=shutil.copyfile)
        for directory in copy, *(path for path in copy.rglob("*") if path.is_dir()):
            directory.chmod(0o755)
        yield copy
