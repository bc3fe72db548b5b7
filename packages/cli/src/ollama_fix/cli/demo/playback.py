"""Serve the bundled recordings on loopback, so that real clients can talk to them."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources

from ollama_fix.core import Json

RECORDINGS = resources.files(__package__) / "recordings.json"
Answer = Callable[[str, bytes], tuple[int, str]]


def request_key(path: str, data: bytes) -> str:
    """What decides the server's answer, without what varies between framework versions."""
    body = json.loads(data or "{}")
    facts = {
        "messages": len(body.get("messages") or ()),
        "tools": len(body.get("tools") or ()),
        "num_ctx": (body.get("options") or {}).get("num_ctx"),
        "stream": body.get("stream"),
        "render": body.get("_debug_render_only"),
        "probe": b"marked_system" in data,
        "no_truncate": body.get("truncate") is False,
    }
    details = (f"{name}={value}" for name, value in facts.items() if value)
    return " ".join([path, body.get("model", ""), *details]).strip()


def load() -> Json:
    return dict(json.loads(RECORDINGS.read_bytes()))


def replay(recordings: Json) -> Answer:
    def answer(path: str, data: bytes) -> tuple[int, str]:
        key = request_key(path, data)
        missing = 501, json.dumps({"error": f"there is no recording of: {key}"})
        status, text = recordings["answers"].get(key, missing)
        return status, text

    return answer


@contextlib.contextmanager
def serving(answer: Answer) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            data = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, text = answer(self.path, data)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(text.encode())

        do_GET = do_POST

        def log_message(self, *_: object, **__: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
