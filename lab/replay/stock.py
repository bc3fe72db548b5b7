"""Ollama's own parsers, as a program that reads whole replies."""

import json
import re
import shutil
import subprocess
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lab.replay.module import go


@dataclass(frozen=True)
class Input:
    """A model's reply, and what Ollama's parser is told beforehand."""

    chunks: list[str]
    parser: str = ""
    """A built-in parser. Without one, the generic parsers look for `tag` and `thinking`."""
    tag: str = "<tool_call>"
    thinking: list[str] = field(default_factory=list)
    tools: list[dict] = field(default_factory=list)
    last: dict | None = None
    """The request's last message."""
    think: bool | str | None = False
    test: str = ""

    @property
    def text(self):
        return "".join(self.chunks)


class Stock:
    def __init__(self, module):
        for source, package in ("spy.go", "spy"), ("stock.go", "stock"):
            (module / package).mkdir()
            shutil.copy(Path(__file__).with_name(source), module / package)
        self._program = module / "stock" / "stock"
        go(module, "build", "-trimpath", "-o", self._program, "./stock")
        table = (module / "model/parsers/parsers.go").read_text()
        cases = "".join(re.findall(r"^\tcase (.*):$", table, re.MULTILINE))
        self.parsers = re.findall(r'"([^"]+)"', cases)

    def lines(self, inputs):
        """For each input, the lines that /api/chat streams."""
        return [answer["lines"] for answer in self._run(inputs)]

    def names_by_kind(self):
        """The first name of each parser, by what spy.go calls it."""
        answers = self._run([Input([], name) for name in self.parsers])
        pairs = zip(answers, self.parsers, strict=True)
        return {answer["kind"]: name for answer, name in reversed(list(pairs))}

    def _run(self, inputs):
        given = "\n".join(json.dumps(asdict(item)) for item in inputs).encode()
        done = subprocess.run([self._program], input=given, capture_output=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]
