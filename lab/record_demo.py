"""Record what `ollama-fix demo` plays, from the Ollama at OLLAMA_TEST_URL."""

import json
import os
from pathlib import Path

import httpx

from lab import ollama_server, puppet
from lab.scrub import scrub
from ollama_fix.cli.demo import playback
from ollama_fix.cli.demo.scenes import SCENES
from ollama_fix.cli.demo.sides import PAIRS, true_length
from ollama_fix.core import SHARED_STORE


def main(url):
    answers = {}

    def record(path, data):
        """Repeats get the first answer, as they will in the demo."""
        key = playback.request_key(path, data)
        if key not in answers:
            reply = httpx.request("POST" if data else "GET", url + path, content=data, timeout=60)
            answers[key] = reply.status_code, scrub(reply.text)
        return answers[key]

    for model in ollama_server.loaded(url):
        ollama_server.unload(url, model["name"].partition(":")[0])
    record("/api/ps", b"")
    with playback.serving(record) as recorder:
        for scene in SCENES:
            puppet.create(url, scene.model, scene.says)
            for pair in PAIRS.values():
                SHARED_STORE.clear()
                pair.ask(recorder, scene, False)
                pair.ask(recorder, scene, True)
            if scene.messages[1:]:
                true_length(recorder, scene)
            ollama_server.remove(url, scene.model)
    recordings = {
        "about": "Recorded from a real Ollama with scripted models. To renew: nox -s record",
        "version": httpx.get(f"{url}/api/version").json()["version"],
        "answers": answers,
    }
    Path(str(playback.RECORDINGS)).write_text(json.dumps(recordings, indent=1) + "\n")


if __name__ == "__main__":
    main(os.environ["OLLAMA_TEST_URL"])
