"""Make a model on a running Ollama out of a GGUF that we write."""

import hashlib
import tempfile
from pathlib import Path

from lab.loopback import HTTP


def exists(url, name):
    return HTTP.post(f"{url}/api/show", json={"model": name}).is_success


def weights(url, writer):
    """Upload what a `gguf.GGUFWriter` holds. Returns the `files` for `create`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.gguf")
        writer.write_header_to_file(path)
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        with path.open("rb") as file:
            digest = "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            HTTP.post(f"{url}/api/blobs/{digest}", content=file, timeout=None).raise_for_status()
    return {path.name: digest}


def create(url, name, files, **fields):
    body = {"model": name, "files": files, "stream": False} | fields
    HTTP.post(f"{url}/api/create", json=body, timeout=None).raise_for_status()
