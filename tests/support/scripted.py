"""A loopback server for faults, pace and hang-ups. Everything that it answers is made up."""

import contextlib
import json
import select
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lab import puppet
from tests.support.sent import generations

PATIENCE = 10  # seconds after which a wait counts as a failure


def line(content="", *, done=False, token=None, **fields):
    """One line of a reply. `token` is what its logprobs show."""
    message = {"role": "assistant", "content": content} | fields.pop("message", {})
    body = {"model": "m", "message": message, "done": done}
    if done:
        body |= {"done_reason": "stop", "prompt_eval_count": 10, "eval_count": 2}
    if token is not None:
        body["logprobs"] = [{"token": token, "logprob": 0}]
    return json.dumps(body | fields, ensure_ascii=False).encode() + b"\n"


def calls_line(*calls, **fields):
    functions = [
        {"id": f"server{n}", "function": {"name": name, "arguments": given}}
        for n, (name, given) in enumerate(calls)
    ]
    return line(message={"tool_calls": functions}, **fields)


def reply(*steps, status=200):
    """An answer made of bytes to write, and of functions to call with the connection."""

    def play(peer):
        peer.send_response(status)
        peer.send_header("transfer-encoding", "chunked")
        peer.end_headers()
        for step in steps:
            if callable(step):
                step(peer)
            else:
                peer.wfile.write(b"%x\r\n%b\r\n" % (len(step), step))
        peer.wfile.write(b"0\r\n\r\n")

    return play


def says(*tokens):
    return reply(*[line(token) for token in tokens], line(done=True))


def refuses(status, message):
    return reply(json.dumps({"error": message}).encode(), status=status)


def reset(peer):
    peer.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    peer.connection.shutdown(socket.SHUT_RDWR)
    raise ConnectionResetError


def stall(peer):
    """Send nothing until the client hangs up."""
    peer.server.stalled.set()
    if select.select([peer.connection], [], [], PATIENCE)[0]:
        peer.server.hung_up.set()
    raise ConnectionResetError


class _Peer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with self.server.changed:
            self.server.connections += 1
        try:
            with contextlib.suppress(OSError):
                super().handle()
        finally:
            with self.server.changed:
                self.server.connections -= 1
                self.server.changed.notify_all()

    def do_POST(self):
        self.data = self.rfile.read(int(self.headers.get("content-length", 0)))
        is_json = self.data.startswith(b"{")
        self.body = json.loads(self.data) if is_json else {}
        self.server.requests.append((self.path, self.headers, self.body))
        self.server.answer(self.path.partition("?")[0].removeprefix(self.server.prefix), self)

    do_GET = do_HEAD = do_DELETE = do_OPTIONS = do_POST

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    """`chats` answers each generation in turn, and its last entry repeats."""

    request_queue_size = 512

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Peer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.prefix = ""
        self.chats = [says("Hello.")]
        self.routes = {}
        self.version = "0.24.0"
        self.show = {
            "template": puppet.template(),
            "capabilities": ["completion", "tools"],
            "model_info": {"general.architecture": "x", "x.context_length": 131072},
        }
        self.running = [{"name": "m:latest", "digest": "1", "context_length": 4096}]
        self.requests = []
        self.connections = 0
        self.changed = threading.Condition()
        self.stalled, self.hung_up = threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def sent(self):
        return generations((path, body) for path, _, body in self.requests)

    @property
    def paths(self):
        return [path for path, _, _ in self.requests]

    def use_parser(self, name, version="0.33.0"):
        self.version, self.show["modelfile"] = version, f"PARSER {name}"

    def answer(self, path, peer):
        facts = {
            "/api/version": {"version": self.version},
            "/api/show": self.show,
            "/api/ps": {"models": self.running},
            "/api/generate": {"done": True},
            "/api/chat": {"done": True},
        }
        if path in self.routes:
            self.routes[path](peer)
        elif peer.body.get("_debug_render_only"):
            shown = json.dumps([peer.body.get(key) for key in ("tools", "messages", "prompt")])
            reply(json.dumps({"_debug_info": {"rendered_template": shown}}).encode())(peer)
        elif (
            path in ("/api/chat", "/api/generate")
            and peer.body.keys() & {"messages", "prompt"}
            and peer.body.get("messages") != []
        ):
            (self.chats.pop(0) if self.chats[1:] else self.chats[0])(peer)
        elif path in facts:
            reply(json.dumps(facts[path]).encode())(peer)
        else:
            reply(b"404 page not found", status=404)(peer)
