"""The text of a document that a client sends as base64."""

import base64
import hashlib
import io
import logging
import threading

from cachetools import LRUCache, cached


def text_of(encoded: str, media_type: str) -> str:
    """Empty if it has none that can be read."""
    try:
        data = base64.b64decode(encoded)
    except ValueError:
        return ""
    return _pdf_text(data) if media_type == "application/pdf" else data.decode(errors="replace")


@cached(LRUCache(16), key=lambda data: hashlib.sha256(data).digest(), lock=threading.Lock())
def _pdf_text(data: bytes) -> str:
    """A chat sends its documents again on every turn."""
    import pypdf  # the `serve` extra has it, and only the proxy offers this route

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its warnings quote the document
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except Exception:  # on a damaged file, pypdf raises errors of every kind
        return ""
    # A font can map a glyph to half a surrogate pair.
    return "\n\n".join(pages).strip().encode(errors="replace").decode()
