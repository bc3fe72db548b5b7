"""Ask a gateway's routes in this process, as the proxy would, without its server."""

import contextlib
import json

from ollama_fix.core import Client, Settings
from ollama_fix.gateway import Gateway, route_for


def events(text):
    """The objects of a stream in lines or in events."""
    lines = (line.removeprefix("data: ") for line in text.splitlines())
    return [json.loads(line) for line in lines if line.startswith("{")]


class _Asker:
    def __init__(self, client, gateway):
        self._client, self._gateway = client, gateway

    def __call__(self, path, **body):
        """The answer, or a list of its objects if it is a stream."""
        return self.send(path, json.dumps({"model": "m", "stream": False} | body).encode())

    def send(self, path, data):
        route = route_for("POST", path).read(data, self._gateway)
        if route.passes_through:
            return None
        parts = events(b"".join(map(route.encode, self._client.drive(route.answer()))).decode())
        return parts if route.stream else parts[0]


@contextlib.contextmanager
def asker(scripted, settings=None, **options):
    with Client(scripted.url) as client:
        gateway = Gateway(client.server, settings or Settings(), is_proxy=True, **options)
        yield _Asker(client, gateway)
