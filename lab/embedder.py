"""Import a real embedding model, all-MiniLM-L6-v2 (512 tokens), into a running Ollama."""

import hashlib
from pathlib import Path

import httpx
from huggingface_hub import hf_hub_download

NAME = "minilm"
_FILES = (
    *("config.json", "model.safetensors", "modules.json", "1_Pooling/config.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
)


def create(url):
    with httpx.Client(base_url=url, timeout=300) as client:
        if client.post("/api/show", json={"model": NAME}).is_success:
            return
        digests = {}
        for name in _FILES:
            blob = Path(
                hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name)
            ).read_bytes()
            digests[name] = "sha256:" + hashlib.sha256(blob).hexdigest()
            client.post(f"/api/blobs/{digests[name]}", content=blob).raise_for_status()
        body = {"model": NAME, "files": digests, "stream": False}
        client.post("/api/create", json=body).raise_for_status()
