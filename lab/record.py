"""Record the cassettes and the demo again, from real Ollama servers.

    python -m lab.record [PYTEST ARGUMENTS]

With arguments, such as `-k NAME` or `--lf`, only those tests are recorded, and not the demo.
"""

import shutil
import subprocess
import sys

from lab import ollama_server, record_demo
from tests.support import cassettes


def main(arguments):
    if not arguments:
        shutil.rmtree(cassettes.FOLDER, ignore_errors=True)  # with those of tests that are gone
        with ollama_server.running() as url:
            record_demo.main(url)
    workers = [] if arguments else ["-n", "auto"]
    command = [sys.executable, "-m", "pytest", "--record", "-o", "testpaths=tests/recorded"]
    status = subprocess.run([*command, *workers, *arguments]).returncode
    cassettes.remove_unused_probes()
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
