"""One client for the lab's own requests, since making one takes longer than most of them."""

import httpx

HTTP = httpx.Client(timeout=120, trust_env=False, headers={"connection": "close"})
