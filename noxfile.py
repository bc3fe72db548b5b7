"""Run `nox --list` for the sessions. Plain `nox` runs lint, types and tests."""

import tempfile

import nox

nox.options.sessions = ["lint", "types", "tests"]
nox.options.reuse_venv = "yes"
nox.options.default_venv_backend = "uv"  # it links packages from one cache, in seconds

EXTRAS = nox.project.load_toml("pyproject.toml")["project"]["optional-dependencies"]
EVERYTHING = ("-e", ".[all,test,agents]")
IN_PARALLEL = ("-n", "auto")
LIVE = ("--live", "-o", "testpaths=tests/recorded tests/live", *IN_PARALLEL)
REPLAYS = ("replies", "renderers", "routes")
FRAMEWORKS = {
    "langchain": "langchain_ollama",
    "llamaindex": "llama_index",
    "ollama": "ollama",
    "openai": "openai",
    "serve": "uvicorn",
}
OWN_MODULES = {"ollama": "ollama_fix.ollama", "serve": "ollama_fix.cli.serve"}  # not in the demo


@nox.session
def tests(session):
    """The tests, from recordings, with the newest frameworks. No server is needed."""
    session.install("--upgrade", *EVERYTHING)
    session.run("pytest", *IN_PARALLEL, *session.posargs)


@nox.session
def lint(session):
    """Ruff on all code, and the layers of the source."""
    session.install("-e", ".", "ruff", "import-linter")
    session.run("lint-imports", "--no-cache")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")


@nox.session
def types(session):
    """Strict mypy on the source."""
    session.install("-e", ".[all]", "mypy", "types-cachetools", "types-jsonschema", "types-regex")
    session.run("mypy")


@nox.session
def live(session):
    """The recorded tests and more, against real Ollama servers that it installs and starts."""
    session.install(*EVERYTHING)
    session.run("pytest", *LIVE, *session.posargs)


@nox.session
def newest(session):
    """The same, with Ollama's newest release in place of the main one."""
    session.install(*EVERYTHING)
    session.run("pytest", *LIVE, "--ollama", "newest", *session.posargs)


@nox.session
def servers(session):
    """Install the Ollama versions that `live` needs, ahead of time. Or name some after `--`."""
    session.install("filelock", "packaging")
    session.run("python", "-m", "lab.install", *session.posargs)


@nox.session
def replay(session):
    """The inputs of Ollama's own Go tests, through Ollama's code and through ours."""
    session.install("-e", ".[all,test]")
    for part in REPLAYS:
        session.run("python", "-m", f"lab.replay.{part}")


@nox.session
def real_model(session):
    """Agents and LangChain's standard suite on SmolLM2-1.7B (a 3.4 GB download)."""
    session.install(*EVERYTHING)
    session.run("pytest", "--real-model", "-m", "real_model", *session.posargs)


@nox.session
def agents(session):
    """Real coding agents from npm, through the proxy. It needs Linux, and takes 7 minutes."""
    session.install("-e", ".[all,test]")
    session.run("python", "-m", "lab.agent_sessions", *session.posargs)


@nox.session
def record(session):
    """Record the cassettes and the demo again, from real Ollama servers."""
    session.install(*EVERYTHING)
    session.run("python", "-m", "lab.record", *session.posargs)


@nox.session
def lowest(session):
    """The tests with the lowest supported version of each framework."""
    pins = [item.partition(",")[0].replace(">=", "==") for e in FRAMEWORKS for item in EXTRAS[e]]
    # Later releases of langgraph-prebuilt accept the langgraph of that time, but fail to import.
    agents = "langchain", "langchain-tests", "langgraph-prebuilt<1.0.8"
    session.install("-e", ".[all,test]", *agents, *pins)
    # The Agents SDK and Pydantic AI need a newer `openai` than we do.
    skipped = ("tests/recorded/test_agents.py", "tests/live", "tests/parsing")
    # Old stock classes send other requests than were recorded, and the old SDK takes no httpx2.
    others = "default_index or (returned_attribute and langchain) or (users_client and httpx2)"
    ignored = [f"--ignore={path}" for path in skipped]
    session.run("pytest", *IN_PARALLEL, *ignored, "-k", f"not ({others})", *session.posargs)


@nox.session(reuse_venv=False)
@nox.parametrize("extra", list(FRAMEWORKS), ids=list(FRAMEWORKS))
def alone(session, extra):
    """One extra from a built wheel, outside the checkout: it works, and brings no other."""
    session.install(f".[{extra}]")
    found = f"[m for m in {list(FRAMEWORKS.values())} if importlib.util.find_spec(m)]"
    with tempfile.TemporaryDirectory() as elsewhere, session.chdir(elsewhere):
        expected = [FRAMEWORKS[extra], *["ollama"] * (extra in ("langchain", "llamaindex"))]
        check = f"import importlib.util; assert {found} == {expected}"
        session.run("python", "-c", check)
        session.run("ollama-fix", "demo", "--framework", "http" if extra in OWN_MODULES else extra)
        if extra in OWN_MODULES:
            session.run("python", "-c", f"import {OWN_MODULES[extra]}")


@nox.session
def bench(session):
    """Stock and fixed side by side. Name parts after `--`, such as `-- scanner overhead`."""
    session.install("-e", ".[all,test]")
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session
def fuzz(session):
    """Fuzz the scanner and the literal readers for ten minutes."""
    session.install("-e", ".", "atheris")
    flags = "-max_total_time=600", "-max_len=96", "-artifact_prefix=tests/data/fuzz-"
    session.run("python", "-m", "fuzz.scanner", *flags, *session.posargs)
