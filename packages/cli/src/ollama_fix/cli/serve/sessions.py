"""Label a conversation by the session that its agent names, so that it stays on one host."""

import hashlib

from starlette.datastructures import Headers

from ollama_fix.cli.serve.upstream import Pairs
from ollama_fix.core import CONVERSATION_HEADER

# Claude Code's, opencode's and pi's, and Codex's.
_SESSION_HEADERS = ("x-claude-code-session-id", "x-session-affinity", "session-id", "session_id")


def label_of(headers: Headers) -> Pairs:
    """The header to add, if any. Our own label changes when an agent compacts its chat."""
    session = next(filter(None, map(headers.get, _SESSION_HEADERS)), None)
    if session is None or CONVERSATION_HEADER in headers:
        return []
    label = hashlib.sha256(session.encode("latin-1")).hexdigest()[:8]
    return [(CONVERSATION_HEADER.encode(), label.encode())]
