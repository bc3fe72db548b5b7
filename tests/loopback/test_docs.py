"""The manual's Python examples run, and its links lead somewhere. The server is scripted."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scripted import line, reply
from tests.support.tools import bare

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
CODE = {
    name: re.findall(r"```python\n(.*?)```", path.read_text(), re.S) for name, path in PAGES.items()
}


def answer(peer):
    """A leaked call where tools are offered and none has run."""
    asked = json.dumps(peer.body)
    calls = "get_weather" in asked and "rain" not in asked
    reply(line(bare("get_weather", city="Oban") if calls else "It is wet."), line(done=True))(peer)


@pytest.mark.parametrize("page", [name for name in PAGES if CODE[name] and name != "testing.md"])
def test_a_pages_examples_run_in_order(scripted, monkeypatch, page):
    """Those of testing.md are tests themselves, and test_testing.py runs them."""
    monkeypatch.setenv("OLLAMA_HOST", scripted.url)
    scripted.chats = [answer]
    scripted.routes["/api/embed"] = reply(b'{"embeddings": [[0.6, 0.8]]}')
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(CODE[page])], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        target = PAGES[page].parent / path if path else PAGES[page]
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ]
