"""Real Ollama servers and scripted models, for tests, recordings and benchmarks."""

import os

_LONGEST_WAIT = 2_000_000  # seconds; httpcore2 overflows on a timeout past 2**31 milliseconds
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > _LONGEST_WAIT:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(_LONGEST_WAIT)
