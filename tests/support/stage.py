"""Run a test against a real Ollama, or against a vcrpy recording of one."""

import contextlib
import functools
import json
import re
import zlib

import httpx
import httpx2
import pytest
import vcr

from lab import embedder, install, ollama_server, puppet
from lab.loopback import HTTP
from lab.scrub import scrub
from ollama_fix.core import SHARED_STORE
from ollama_fix.testing import clean_state
from tests.support import cassettes
from tests.support.cassettes import RECORDED_URL
from tests.support.sent import generations

OLD, NEW = pytest.mark.ollama(install.LAST_ON_CONDA), pytest.mark.ollama(install.MAIN)
on_both = pytest.mark.parametrize(
    "version", [pytest.param("0.24", marks=OLD), pytest.param("0.40", marks=NEW)]
)
_RANDOM_ID = re.compile(r"call_[0-9a-z]{8,24}|\b[a-z]+_[0-9a-f]{24}\b")


@functools.lru_cache(maxsize=64)
def _read_body(body):
    return json.loads(_RANDOM_ID.sub("id", body if isinstance(body, str) else body.decode()))


def _same_body(first, second):
    return _read_body(first.body or "{}") == _read_body(second.body or "{}")


def _scrub_response(response):
    body = response["body"]["string"]
    response["body"]["string"] = scrub(body if isinstance(body, str) else body.decode()).encode()
    kept = {k: v for k, v in response["headers"].items() if k.lower() == "content-type"}
    return response | {"headers": kept}


class Stage(contextlib.ExitStack):
    def __init__(self, node, mode, url, monkeypatch):
        super().__init__()
        self.mode, self.url = mode, url or RECORDED_URL
        self.requests = []
        """The paths and bodies sent in this take."""
        self._test = f"{node.path.stem.removeprefix('test_')}/{node.name.removeprefix('test_')}"
        self._models = []
        self._offstage = self._preparing = False
        monkeypatch.setenv("OLLAMA_HOST", self.url)
        for library in httpx, httpx2:
            monkeypatch.setattr(library.Request, "__init__", self._spy(library.Request.__init__))
        self.enter_context(clean_state())  # the requests must not depend on the machine's pace
        if mode != "live":
            self._cassette = self.enter_context(self._open_cassette())
        self.callback(self._remove_models)

    @property
    def sent(self):
        return generations(self.requests)

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def _open_cassette(self):
        path = cassettes.path_of(self._test)
        if self.mode == "record":
            path.unlink(missing_ok=True)
        recorder = vcr.VCR(
            record_mode="all" if self.mode == "record" else "none",
            before_record_request=self._scrub_request,
            before_record_response=_scrub_response,
        )
        recorder.register_persister(cassettes.Persister)
        recorder.register_matcher("json", _same_body)
        return recorder.use_cassette(str(path), match_on=("method", "path", "json"))

    def _scrub_request(self, request):
        if self._offstage or not request.uri.startswith((f"{self.url}/", f"{RECORDED_URL}/")):
            return None
        uri = request.uri.replace(self.url + "/", RECORDED_URL + "/")
        return vcr.request.Request(request.method, uri, request.body, {})

    def _spy(self, init):
        def spy(request, *args, **kwargs):
            init(request, *args, **kwargs)
            ours = str(request.url).startswith(f"{self.url}/api/") and not self._preparing
            if ours and hasattr(request, "_content"):
                self.requests.append((request.url.path, json.loads(request.content or "{}")))

        return spy

    @contextlib.contextmanager
    def _unrecorded(self):
        before, self._offstage, self._preparing = self._offstage, True, True
        try:
            yield
        finally:
            self._offstage, self._preparing = before, False

    def _remove_models(self):
        with self._unrecorded():
            for model in self._models if self.mode != "replay" else ():
                ollama_server.remove(self.url, model)

    def puppet(self, says="Hello.", *, like=None, modelfile=None, **options):
        """A model that recites `says`. `like` replaces an earlier one; `modelfile` amends it."""
        name = like or f"puppet-{zlib.crc32(self._test.encode()):08x}-{len(self._models)}"
        self._models.append(name)
        if self.mode != "replay":
            with self._unrecorded():
                puppet.create(self.url, name, says, **options)
                if modelfile:
                    body = {"model": name, "from": name, "stream": False} | modelfile
                    HTTP.post(f"{self.url}/api/create", json=body).raise_for_status()
        return name

    def embedder(self):
        """all-MiniLM-L6-v2, a real embedding model with a limit of 512 tokens."""
        if self.mode != "replay":
            with self._unrecorded():
                embedder.create(self.url)
            self.unload(embedder.NAME)
        return embedder.NAME

    def takes(self, variants, *, unload=True):
        """Play the same exchange for each variant. Only the first is recorded."""
        for number, variant in enumerate(variants):
            if number:
                SHARED_STORE.clear()
                self.requests.clear()
                self._offstage = self.mode != "replay"
                if self.mode == "replay":
                    self._cassette.rewind()
                for model in self._models if unload else ():
                    self.unload(model)
            yield variant

    def unload(self, model):
        with self._unrecorded():
            if self.mode != "replay":
                ollama_server.unload(self.url, model)

    def post(self, path, **body):
        return httpx.post(self.url + path, json=body, timeout=60)

    def render(self, body=None):
        """The prompt that the server makes of `body`, or of the last one sent."""
        body = body or self.sent[-1]
        if body.get("raw"):
            return body["prompt"]
        answer = self.post("/api/chat", **body | {"_debug_render_only": True})
        self.requests.pop()
        return answer.json()["_debug_info"]["rendered_template"]

    def window(self, model):
        running = httpx.get(f"{self.url}/api/ps").json()["models"]
        return next(m["context_length"] for m in running if m["name"].startswith(f"{model}:"))
