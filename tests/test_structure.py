"""import-linter keeps the layers. This keeps each package to the others' listed names."""

import ast
import importlib
from pathlib import Path

import pytest

SOURCES = sorted((Path(__file__).parents[1] / "packages").glob("*/src/ollama_fix/*"))


@pytest.mark.parametrize("package", SOURCES, ids=lambda path: path.name)
def test_a_package_uses_only_the_listed_names_of_the_others(package):
    used = set()
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("ollama_fix."):
                used |= {(node.module, alias.name) for alias in node.names}
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "core":
                used.add(("ollama_fix.core", node.attr))
    foreign = [(module, name) for module, name in used if module.split(".")[1] != package.name]
    assert used
    assert [module for module, _ in foreign if module.count(".") > 1] == []
    assert [n for module, n in foreign if n not in importlib.import_module(module).__all__] == []
