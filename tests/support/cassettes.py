"""How vcrpy's cassettes are kept: one exchange to a line, and each probe only once.

Nearly every test starts by asking about the server and its model. Those exchanges differ only in
names, digests, times, sizes and a few tokens. So they are kept in `probes/` with these values taken
out, and a cassette holds the probe's name and its own values. It loads just as it was recorded.
"""

import functools
import hashlib
import json
import re
from itertools import takewhile
from pathlib import Path

from vcr.persisters.filesystem import CassetteNotFoundError
from vcr.request import Request

FOLDER = Path(__file__).parents[1] / "cassettes"
RECORDED_URL = "http://127.0.0.1:1"  # nothing listens here, so a replay cannot reach a server
_PROBE_PATHS = ("/api/version", "/api/show", "/api/ps")
_PARTICULAR = re.compile(
    r"""puppet-[0-9a-f]{8}-\d+ | \b[0-9a-f]{64}\b | \d{4}-\d\d-\d\dT[\d:.]+ | \b\d{3,}K?\b
    | (?:num_thread|num_predict|temperature)[ ]+\d+  # these come in any order
    | (?<=puppet_end\|\\\\u003e\\",).*?(?=\][,}]) | ,3(?:,[13])+(?=\])  # a puppet's own tokens
    """,
    re.VERBOSE,
)
_LARGEST_ANSWER = 1_000_000
_SLOT = re.compile("‹(\\d+)›")  # the text is ASCII, so these marks are never part of it


def path_of(test):
    file, _, name = test.partition("/")
    return FOLDER / file / (re.sub(r"[^\w.]+", "-", name).strip("-") + ".jsonl")


class Persister:
    @staticmethod
    def load_cassette(path, serializer):
        if not Path(path).is_file():
            raise CassetteNotFoundError
        exchanges = [
            _with_probe(entry) if "probe" in entry else _unpacked(entry)
            for entry in _entries(Path(path))
        ]
        return list(map(_request, exchanges)), list(map(_response, exchanges))

    @staticmethod
    def save_cassette(path, cassette, serializer):
        exchanges = map(_exchange, cassette["requests"], cassette["responses"], strict=True)
        lines = [
            json.dumps(_shared(each) if _is_probe(each) else _packed(each)) for each in exchanges
        ]
        _write(Path(path), "\n".join(lines))


def remove_unused_probes():
    used = {entry.get("probe") for path in FOLDER.glob("*/*.jsonl") for entry in _entries(path)}
    for path in FOLDER.glob("probes/*"):
        if path.stem not in used:
            path.unlink()


def _exchange(request, response):
    if len(response["body"]["string"]) > _LARGEST_ANSWER:
        raise ValueError(f"{request.path} answers too much to keep. Mark the test `live`.")
    return {
        "method": request.method,
        "path": request.uri.removeprefix(RECORDED_URL),
        "sent": _text(request.body),
        "status": str(response["status"]["code"]),
        "headers": response["headers"],
        "received": _text(response["body"]["string"]),
    }


def _request(exchange):
    return Request(exchange["method"], RECORDED_URL + exchange["path"], exchange["sent"], {})


def _response(exchange):
    return {
        "status": {"code": int(exchange["status"]), "message": ""},
        "headers": exchange["headers"],
        "body": {"string": exchange["received"].encode()},
    }


def _is_probe(exchange):
    renders_a_probe = all(mark in exchange["sent"] for mark in ("_debug_render_only", "marked_"))
    return renders_a_probe or exchange["path"] in _PROBE_PATHS


def _shared(exchange):
    values = {}

    def slot(found):
        return f"‹{values.setdefault(found[0], len(values))}›"

    text = _PARTICULAR.sub(slot, json.dumps(exchange, indent=1))
    digest = hashlib.sha256(text.encode()).hexdigest()[:10]
    name = f"{exchange['path'].rpartition('/')[2]}-{digest}"
    _write(FOLDER / "probes" / f"{name}.json", text)
    return {"probe": name, "values": list(values)}


def _with_probe(entry):
    return json.loads(_SLOT.sub(lambda slot: entry["values"][int(slot[1])], _probe(entry["probe"])))


@functools.cache
def _probe(name):
    return (FOLDER / "probes" / f"{name}.json").read_text("utf-8")


def _packed(exchange):
    """The lines of a stream share all but their time and their token, so that is kept once."""
    *lines, closing = re.split(r"(?<=\n)(?=.)", exchange["received"])
    if len(lines) < 3:
        return exchange
    start = _common_start(lines)
    rests = [line.removeprefix(start) for line in lines]
    end = _common_start([rest[::-1] for rest in rests])[::-1]
    middles = [rest.removesuffix(end) for rest in rests]
    return exchange | {"received": [start, end, middles, closing]}


def _common_start(texts):
    columns = map(set, zip(*texts, strict=False))
    return "".join(column.pop() for column in takewhile(lambda column: len(column) == 1, columns))


def _unpacked(entry):
    if isinstance(entry["received"], str):
        return entry
    start, end, middles, closing = entry["received"]
    return entry | {"received": "".join(start + middle + end for middle in middles) + closing}


def _entries(path):
    return map(json.loads, path.read_bytes().splitlines())


def _text(body):
    return body.decode() if isinstance(body, bytes) else body or ""


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", "utf-8")
