"""Who may use the proxy."""

import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers

_LOCAL_SUFFIXES = (".localhost", ".local", ".internal")


def is_local_host(header: str) -> bool:
    """Ollama's own test of the Host header, which stops a web page from rebinding its name."""
    try:
        url = urlsplit(f"//{header}")
    except ValueError:
        return False
    name = url.hostname or ""
    if url.netloc != header or "@" in header:
        return False
    try:
        return ipaddress.ip_address(name).is_private
    except ValueError:
        known = ("", "localhost", socket.gethostname().lower())
        return name in known or name.endswith(_LOCAL_SUFFIXES)


def has_key(headers: Headers, key: str) -> bool:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    given = token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
    return hmac.compare_digest(given.encode("latin-1"), key.encode())
