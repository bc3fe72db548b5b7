"""A stand-in for Ollama on loopback, so that every client and the proxy can reach it."""

import contextlib
import os
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from ollama_fix.core import InvalidRequestError, Json, OllamaFixError, decode_object, encode
from ollama_fix.testing import answers
from ollama_fix.testing.answers import Scripted

_GENERATING = ("/api/chat", "/api/generate")
_POLL_SECONDS = 0.01  # leaving the block waits this long


class ScriptedOllama:
    """Answers for a model of any name with `replies`, in turn. Use it in a `with` block.

    A reply is the model's text, a `ToolCall`, a `Reply`, or a `ServerError` to fail with. It goes
    through all of ollama-fix, like a real one. Inside the block, `OLLAMA_HOST` is `url`.
    """

    def __init__(self, *replies: Scripted) -> None:
        self.url = ""
        self.replies: deque[Scripted] = deque()
        """Those that have not been asked for yet."""
        self.requests: list[Json] = []
        """The body of each request for a reply."""
        self._lock = threading.Lock()
        self._exits = contextlib.ExitStack()
        self.add(*replies)

    def add(self, *replies: Scripted) -> None:
        for reply in replies:
            if not isinstance(reply, Scripted):
                raise InvalidRequestError(
                    f"A {type(reply).__name__} cannot be scripted. Give each reply as an argument "
                    "of its own: a str, or a ToolCall, Reply or ServerError of ollama_fix.core."
                )
        self.replies.extend(replies)

    def __enter__(self) -> Self:
        http = self._exits.enter_context(_Http(self))
        threading.Thread(target=http.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        self._exits.callback(http.shutdown)
        self.url = f"http://127.0.0.1:{http.server_port}"
        self._exits.callback(_set_host, os.environ.get("OLLAMA_HOST"))
        _set_host(self.url)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def _answer(self, path: str, body: Json) -> tuple[int, list[Json]]:
        if path in answers.FACTS:
            return 200, [answers.FACTS[path]]
        if path not in _GENERATING:
            return 501, [{"error": f"ScriptedOllama serves chat and generate, and not {path}"}]
        if body.get("_debug_render_only"):
            return 200, [answers.rendered(body)]
        if not (body.get("messages") or body.get("prompt")):  # it only loads the model
            return 200, [{"model": body.get("model"), "done": True, "done_reason": "load"}]
        with self._lock:
            self.requests.append(body)
            reply = self.replies.popleft() if self.replies else self._ran_out()
        if isinstance(reply, OllamaFixError):
            return reply.status, [{"error": str(reply)}]
        return 200, answers.lines(answers.as_reply(reply), body)

    def _ran_out(self) -> OllamaFixError:
        return InvalidRequestError(
            f"ScriptedOllama has no reply left for request {len(self.requests)}. Add one: a flawed "
            "reply is followed up, which takes another."
        )


def _set_host(url: str | None) -> None:
    if url is None:
        os.environ.pop("OLLAMA_HOST", None)
    else:
        os.environ["OLLAMA_HOST"] = url


class _Http(ThreadingHTTPServer):
    request_queue_size = 128  # a batch connects all at once

    def __init__(self, script: ScriptedOllama) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script


class _Handler(BaseHTTPRequestHandler):
    server: _Http

    def do_POST(self) -> None:
        body = decode_object(self.rfile.read(int(self.headers.get("content-length", 0)))) or {}
        status, lines = self.server.script._answer(self.path.partition("?")[0], body)
        with contextlib.suppress(ConnectionError):  # a client may hang up in mid-reply
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(b"".join(encode(line) + b"\n" for line in lines))

    do_GET = do_POST

    def log_message(self, *_: object, **__: object) -> None:
        pass
