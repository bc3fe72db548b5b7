"""Keep the recording machine's paths out of recordings."""

import re

_BLOB_FOLDER = re.compile(r"/[^\s\"]*/blobs/")


def scrub(text):
    return _BLOB_FOLDER.sub("blobs/", text)
