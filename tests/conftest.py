import contextlib
import functools
import logging
import os
import ssl

import pytest
from hypothesis import HealthCheck, settings

from lab import install, ollama_server, real_models
from ollama_fix.core import SHARED_STORE, resolve_host
from tests.support.scripted import Scripted
from tests.support.stage import Stage

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PROPERTY_EXAMPLES", 25)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="use real Ollama servers, not cassettes")
    parser.addoption("--record", action="store_true", help="record the cassettes again")
    parser.addoption("--real-model", action="store_true", help="also run SmolLM2-1.7B")
    parser.addoption(
        "--ollama",
        metavar="VERSION",
        default=install.MAIN,
        type=lambda given: install.newest_release() if given == "newest" else given,
        help="with --live, the release that stands in for the main one; it may be `newest`",
    )
    parser.addoption(
        "--server",
        metavar="URL",
        help="a running Ollama, for the tests of its version; with --live, also for those of none",
    )


def pytest_report_header(config):
    return f"Ollama {config.getoption('--ollama')}" if config.getoption("--live") else []


def pytest_xdist_auto_num_workers(config):
    """A worker that has a real server waits for it about half of the time."""
    waits = config.getoption("--live") or config.getoption("--record")
    return min((os.cpu_count() or 1) * (2 if waits else 1), 8)


def pytest_collection_modifyitems(config, items):
    for item in items:
        for marker, option in ("live", "--live"), ("real_model", "--real-model"):
            if item.get_closest_marker(marker) and not config.getoption(option):
                item.add_marker(pytest.mark.skip(reason=f"needs {option}"))


@pytest.fixture(autouse=True)
def clean_slate(monkeypatch):
    SHARED_STORE.clear()
    logging.getLogger("ollama_fix").setLevel(logging.NOTSET)  # the commands quieten it
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "OLLAMA_HOST", "OLLAMA_API", "LANGSMITH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


@pytest.fixture(scope="session", autouse=True)
def certificates_are_read_once():
    """Each stock client reads them all from disk, which takes longer than most tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", functools.cache(ssl.create_default_context))
        yield


@pytest.fixture(scope="session")
def servers(pytestconfig):
    """Returns the URL of a real Ollama, which is started on first use."""
    urls = {}
    if given := pytestconfig.getoption("--server"):
        given = resolve_host(given)
        urls[ollama_server.version_at(given),] = given
    with contextlib.ExitStack() as stack:

        def url_of(version=None, **environment):
            if given and not (version or environment or pytestconfig.getoption("--record")):
                return given
            is_main = version in (None, install.MAIN)
            key = (pytestconfig.getoption("--ollama") if is_main else version, *environment.items())
            if key not in urls:
                urls[key] = stack.enter_context(ollama_server.running(key[0], **environment))
            return urls[key]

        yield url_of


@pytest.fixture
def stage(request, servers, monkeypatch):
    """A real Ollama with scripted models: replayed from a cassette, recorded, or live."""
    option = request.config.getoption
    mode = "record" if option("--record") else "live" if option("--live") else "replay"
    marker = request.node.get_closest_marker("ollama") or pytest.mark.ollama().mark
    url = None if mode == "replay" else servers(*marker.args, **marker.kwargs)
    with Stage(request.node, mode, url, monkeypatch) as result:
        yield result


@pytest.fixture
def scripted():
    """A loopback server whose answers are made up by the test."""
    with Scripted() as server:
        yield server


@pytest.fixture
def thinker(scripted):
    """The same, with a model that thinks."""
    scripted.use_parser("qwen3-thinking", "0.40.4")
    scripted.show["capabilities"].append("thinking")
    scripted.show["model_info"] |= {
        "tokenizer.ggml.tokens": ["a"],
        "tokenizer.ggml.token_type": [1],
    }
    return scripted


@pytest.fixture(scope="session")
def smollm_server(servers):
    url = servers(models=ollama_server.KEPT_MODELS)
    real_models.ensure(url, "smollm2-1.7b-go")
    return url


@pytest.fixture
def smollm(smollm_server, monkeypatch):
    """The name of a real model that calls tools, on the server in OLLAMA_HOST."""
    monkeypatch.setenv("OLLAMA_HOST", smollm_server)
    return "smollm2-1.7b-go"
