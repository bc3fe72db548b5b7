"""`ollama-fix serve`: the core behind Ollama's and OpenAI's HTTP APIs."""

import logging
from urllib.parse import urlsplit

from ollama_fix.core import InvalidRequestError, Settings
from ollama_fix.core.errors import missing_extra
from ollama_fix.core.server.hosts import is_loopback, resolve_host, without_credentials

try:
    import starlette  # noqa: F401
    import uvicorn
except ModuleNotFoundError:
    raise missing_extra("serve") from None

from ollama_fix.cli.serve.proxy import Proxy, log


def run(upstream: str | None, host: str, port: int, key: str | None, settings: Settings) -> None:
    upstream, key, host = resolve_host(upstream), (key or "").strip() or None, host.strip("[]")
    if "/" in host or host.count(":") == 1:
        raise InvalidRequestError(
            "--host is the address to listen on, such as 127.0.0.1. Give the port with --port, "
            "and Ollama's URL with --upstream."
        )
    if not (key or is_loopback(host)):
        raise InvalidRequestError(
            "Listening beyond loopback needs an API key. Set OLLAMA_FIX_API_KEY, or --api-key."
        )
    target = urlsplit(upstream)
    if target.port == port and (is_loopback(target.hostname or "") or target.hostname == host):
        raise InvalidRequestError(
            "The upstream is this proxy itself. Pass Ollama's own address with --upstream."
        )
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("ollama_fix").setLevel(logging.ERROR)  # the request's line names the fixes
    log.setLevel(logging.INFO)
    log.info("Listening on %s port %d, for Ollama at %s", host, port, without_credentials(upstream))
    app = Proxy(upstream, settings, key=key, check_host=is_loopback(host))
    uvicorn.run(
        app,
        host=host,
        port=port,
        log_level="warning",
        lifespan="off",
        ws="none",
        server_header=False,
        date_header=False,
        timeout_graceful_shutdown=5,
    )
