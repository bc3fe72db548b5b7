"""The gateway as an HTTP proxy."""

import contextlib
import logging
import socket
from typing import Any
from urllib.parse import urlsplit

from ollama_fix.core import InvalidRequestError, Settings, is_loopback, require, resolve_host

require("serve", starlette="0.47", uvicorn="0.35", prometheus_client="0.20")

import uvicorn  # noqa: E402

from ollama_fix.cli.serve.proxy import Proxy, log  # noqa: E402

_GRACE_SECONDS = 4
_UVICORN_OPTIONS: dict[str, Any] = {
    "log_level": "warning",
    "lifespan": "off",
    "ws": "none",
    "server_header": False,
    "date_header": False,
    "timeout_keep_alive": 75,  # longer than nginx and Node keep an idle connection
}


class Listener(uvicorn.Server):
    """uvicorn would cut open replies off, which some clients take for their end."""

    def __init__(self, proxy: Proxy, grace: float, **options: Any) -> None:
        limit: dict[str, Any] = {"timeout_graceful_shutdown": grace + 1}
        super().__init__(uvicorn.Config(proxy, **_UVICORN_OPTIONS | limit | options))
        self._proxy, self._grace = proxy, grace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._proxy.stop(self._grace)
        await super().shutdown(sockets)


def run(
    upstream: str | None,
    host: str,
    port: int,
    key: str | None,
    settings: Settings,
    spare_model: str | None = None,
) -> None:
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
    app = Proxy(upstream, settings, key=key, check_host=is_loopback(host), spare_model=spare_model)
    log.info("Listening on %s port %d, for Ollama at %s", host, port, app.upstream.server.host)
    with contextlib.suppress(KeyboardInterrupt):
        Listener(app, _GRACE_SECONDS, host=host, port=port).run()
