"""Record what `ollama-fix demo` plays, from a real Ollama."""

import json
from pathlib import Path

from lab import ollama_server, puppet
from lab.loopback import HTTP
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
            reply = HTTP.request("POST" if data else "GET", url + path, content=data)
            answers[key] = reply.status_code, scrub(reply.text)
        return answers[key]

    record("/api/ps", b"")
    with playback.serving(record) as recorder:
        for scene in SCENES:
            # The end of a closing tag is the cue for what it says next.
            second = {"after_tool": scene.says_when_stopped, "cue": ">"}
            puppet.create(url, scene.model, scene.says, **second if scene.says_when_stopped else {})
            for pair in PAIRS.values():
                SHARED_STORE.clear()
                pair.ask(recorder, scene, False)
                pair.ask(recorder, scene, True)
            if scene.messages[1:]:
                true_length(recorder, scene)
            ollama_server.remove(url, scene.model)
    recordings = {
        "about": "Recorded from a real Ollama with scripted models. To renew: nox -s record",
        "version": ollama_server.version_at(url),
        "answers": answers,
    }
    Path(str(playback.RECORDINGS)).write_text(json.dumps(recordings, indent=1) + "\n")
