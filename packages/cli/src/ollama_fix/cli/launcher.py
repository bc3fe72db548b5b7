"""`ollama launch` writes the proxy's address into some agents' settings, where it would outlive us.

Which files those are is the launcher's business, so they are found by the address in them.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

_SUFFIXES = (".json", ".jsonc", ".toml", ".yaml", ".yml", ".env")
_NOT_SETTINGS = {".cache", ".npm", ".git", "node_modules", "backup"}
_DEEPEST = 3  # as in .cline/data/settings
_LARGEST_BYTES = 4_000_000
_CLOCK_SLACK = 2  # seconds; some file systems round their times


def point_back(proxy: str, ollama: str, since: float) -> list[Path]:
    """Put Ollama's address for the proxy's, in the settings that were written `since`."""
    address = re.compile(re.escape(proxy.encode()) + rb"(?!\d)")
    mended = []
    for path in _settings():
        with contextlib.suppress(OSError):
            facts = path.stat()
            if facts.st_mtime < since - _CLOCK_SLACK or facts.st_size > _LARGEST_BYTES:
                continue
            text, count = address.subn(lambda _: ollama.encode(), path.read_bytes())
            if count:
                path.write_bytes(text)  # in place, which keeps its mode and any link to it
                mended.append(path)
    return mended


def _settings() -> Iterator[Path]:
    home = Path.home()
    # Variables such as CODEX_HOME and XDG_CONFIG_HOME move an agent's folder.
    moved = [
        Path(v) for name, v in os.environ.items() if name.endswith(("_HOME", "_DIR", "APPDATA"))
    ]
    for folder in {*home.glob(".*"), home / "Library" / "Application Support", *moved}:
        if folder.is_absolute() and folder.name not in _NOT_SETTINGS:
            yield from _files_in(folder, _DEEPEST)


def _files_in(folder: Path, depth: int) -> Iterator[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                if entry.name.endswith(_SUFFIXES):
                    yield Path(entry)
            elif depth > 1 and entry.name not in _NOT_SETTINGS:
                yield from _files_in(Path(entry), depth - 1)
