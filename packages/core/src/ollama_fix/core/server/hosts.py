"""Where Ollama is, and which key may go there."""

import base64
import ipaddress
import os
from urllib.parse import unquote, urlsplit, urlunsplit

from ollama_fix.core.types.errors import InvalidRequestError

_DEFAULT_PORT = 11434


def resolve_host(host: str | None = None) -> str:
    """The server's root URL from `host` or `OLLAMA_HOST`, with or without a scheme or `/v1`."""
    given = (host or os.environ.get("OLLAMA_HOST") or "").strip().strip("\"'")
    has_scheme = "://" in given
    if not has_scheme and given.count(":") > 1 and not set("[@") & set(given):
        given = f"[{given}]"
    try:
        url = urlsplit(given if has_scheme else f"http://{given}")
        port = url.port or (None if has_scheme else _DEFAULT_PORT)
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or " " in url.netloc:
        raise InvalidRequestError(
            "The Ollama host is not a valid address. Write it as http://127.0.0.1:11434, "
            "in the argument or in OLLAMA_HOST."
        )
    name = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(url.hostname or "")
    name = name or url.hostname or ""
    credentials, at, _ = url.netloc.rpartition("@")
    address = (f"[{name}]" if ":" in name else name) + (f":{port}" if port else "")
    path = url.path.rstrip("/")
    if path.lower().endswith("/v1"):
        path = path[:-3]
    return urlunsplit((url.scheme, credentials + at + address, path, "", ""))


def without_credentials(host: str) -> str:
    url = urlsplit(host)
    return urlunsplit(url._replace(netloc=url.netloc.rpartition("@")[2]))


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def environment_key(host: str) -> str | None:
    """`OLLAMA_API_KEY`, unless it would cross a network unencrypted."""
    url = urlsplit(host)
    safe = url.scheme == "https" or is_loopback(url.hostname or "")
    return (os.environ.get("OLLAMA_API_KEY", "").strip() or None) if safe else None


def authorization_for(host: str) -> str | None:
    """The header for a password in the URL, where it would reach the logs, or else for the key."""
    url = urlsplit(host)
    if url.username:
        pair = unquote(f"{url.username}:{url.password or ''}")
        return f"Basic {base64.b64encode(pair.encode()).decode()}"
    return f"Bearer {key}" if (key := environment_key(host)) else None
