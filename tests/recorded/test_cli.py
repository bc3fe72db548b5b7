import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from lab import install, puppet
from ollama_fix.cli.commands import app
from tests.forms import MARKED
from tests.recorded.test_templates import TOOLS_LAST
from tests.support.scripted import reply
from tests.support.stage import RECORDED_URL
from tests.support.tools import TOOLS, bare, hermes, user

CALL = hermes("get_weather", city="Paris")
XML = MARKED["qwen-xml"]([("get_weather", {"city": "Paris"})])


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def diagnosis(*arguments):
    result = command("doctor", "--json", *arguments)
    checks = json.loads(result.stdout)["checks"]
    return result.exit_code, {c["name"]: (c["server"], c["ollama_fix"]) for c in checks}


@pytest.mark.parametrize("framework", ["langchain", "openai", "llamaindex", "http"])
def test_the_demo_computes_both_sides_from_its_recordings(framework):
    output = command("demo", "--framework", framework).stdout
    rows = [line.split("|")[2:4] for line in output.splitlines() if line.startswith("| ")]
    stock, fixed = (" ".join(map(str.strip, side)) for side in zip(*rows, strict=True))
    assert f"recordings of a real Ollama {install.MAIN}" in output
    assert ("CALL drop_table" in stock, "CALL get_weather" in stock) == (True, False)
    assert ("CALL drop_table" in fixed, "CALL get_weather" in fixed) == (False, True)
    assert ("<think>" in stock, "<think>" in fixed) == (True, False)
    assert ("Perhaps" in stock, "Perhaps" in fixed, "week has" in fixed) == (True, False, True)
    assert ("no error" in stock, "no error" in fixed) == (framework != "llamaindex", False)


def test_the_live_demo_runs_the_tool_and_prints_text_as_text(stage):
    model = stage.puppet(bare("get_weather", city="Oban"), after_tool="[red]\x1b[2JRain.")
    result = command("demo", "--model", model)
    assert (result.exit_code, result.stdout.count("Tool: get_weather")) == (0, 1)
    assert "[red]\\x1b[2JRain." in result.stdout


KINDS = {
    "healthy": (CALL, {}, "structured call", "not needed"),
    "leak": (bare("get_weather", city="Paris"), {}, "call as text", "repaired"),
    "swallow": (CALL.replace("}}", ",}}"), {}, "swallowed", "repaired"),
    "unknown-tool": (hermes("nope"), {}, "swallowed", "not repaired"),
    "prose": ("It is sunny.", {}, "no attempt", "not repaired"),
    "example": (f"Like `{CALL}`.", {}, "false call", "not repaired"),
    "no-tools": (CALL, {"chat_template": puppet.template(tools=False)}, "refused", "repaired"),
    "parser-error": (
        XML.replace("</function>", "</parameter></function>"),
        {"parser": "qwen3-coder"},
        "swallowed (parser error)",
        "repaired",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_doctor_names_the_failing_step(stage, kind):
    says, options, *expected = KINDS[kind]
    status, checks = diagnosis(stage.puppet(says, **options))
    assert checks["One tool, whole"] == checks["One tool, streamed"] == tuple(expected)
    assert status == (expected[1] == "not repaired")


def test_doctor_sees_template_and_thinking_faults(stage):
    template = puppet.template().replace("{{ json . }}", "{{ .Function }}")
    _, checks = diagnosis(stage.puppet(f"<think>Hm.</think>{CALL}", chat_template=template))
    assert checks["Template: tools"] == ("shown as Go structs", "repaired")
    assert checks["Template: nested schemas"] == ("partly dropped", "repaired")
    assert checks["Template: keeps its prefix"] == ("yes", "not needed")
    assert checks["Thinking off"] == ("thinking in the answer", "repaired")
    assert checks["Window"] == ("4,096 of 32,768 tokens", "repaired")


def test_doctor_sees_a_template_that_defeats_the_prompt_cache(stage):
    _, checks = diagnosis(stage.puppet(bare("get_weather", city="Paris"), chat_template=TOOLS_LAST))
    did, repair = checks["Template: keeps its prefix"]
    assert (did.startswith("no, "), repair) == (True, "repaired")


@pytest.mark.parametrize(
    ("extra", "encoding"), [({"options": {}}, "utf-8-sig"), ({"max_tokens": 99}, "utf-16")]
)
def test_doctor_takes_a_users_request(stage, tmp_path, extra, encoding):
    messages = [user("x" * 5000), {"role": "assistant", "content": "Noted."}, user()]
    body = {"model": stage.puppet(bare()), "messages": messages, "tools": TOOLS} | extra
    (tmp_path / "r.json").write_text(json.dumps(body, indent=1), encoding, newline="\r\n")
    status, checks = diagnosis("--request", tmp_path / "r.json")
    assert (status, checks["Your request"]) == (0, ("call as text", "repaired"))
    assert "cut to a window of 4,096" in checks["Your prompt"][0]


def test_doctor_tests_an_embedding_models_limit(stage):
    status, checks = diagnosis(stage.embedder())
    assert (status, "One tool, whole" in checks) == (0, False)
    assert "repaired" in [verdict for _, verdict in checks.values()]


def test_doctor_without_a_model_loads_nothing(scripted):
    scripted.routes["/api/tags"] = reply(b'{"models": [{"name": "m:latest"}]}')
    result = command("doctor", "--host", scripted.url)
    assert (result.exit_code, "m:latest" in result.stdout) == (0, True)
    assert "not needed" not in result.stdout
    assert set(scripted.paths) == {"/api/version", "/api/tags", "/api/show"}


def test_doctor_names_a_missing_model(stage):
    result = command("doctor", "absent")
    assert (result.exit_code, "ollama pull absent" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["doctor", "m", "--host", RECORDED_URL], "ollama serve"),
        (["doctor", "--host", "ftp://x"], "not a valid address"),
        (["doctor", "--request", __file__], "is not JSON"),
        (["serve", "--host", "0.0.0.0"], "needs an API key"),
        (["serve", "--upstream", "localhost:11435"], "this proxy itself"),
        (["serve", "--host", "http://localhost:11434"], "--upstream"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, cure):
    result = command(*arguments)
    assert (result.exit_code, cure in result.stderr) == (2, True)


def test_help_and_the_core_import_no_framework():
    code = "import sys, ollama_fix.cli.commands, ollama_fix.core; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"langchain_core", "llama_index", "openai", "ollama", "starlette", "httpx"}


@pytest.mark.parametrize("extra", ["langchain", "llamaindex", "ollama", "openai", "serve"])
@pytest.mark.parametrize(
    "version", ['"0.0.1"', 'm.distribution("absent")'], ids=["too-old", "missing"]
)
def test_a_missing_or_old_extra_names_the_install_command(extra, version):
    module = {"openai": "openai_compat", "serve": "cli.serve"}.get(extra, extra)
    script = f"import importlib.metadata as m; m.version = lambda _: {version}"
    script += f"; import ollama_fix.{module}"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.splitlines()[-1].startswith("ImportError: ")
    assert "pip install" in error.splitlines()[-1]
