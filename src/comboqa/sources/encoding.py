"""Which encoding a text file was saved in."""

import re
from functools import partial
from typing import BinaryIO

import chardet

from comboqa.errors import UnreadableFileError

# With any further code page to choose from, chardet misreads Western names in short or numeric tables.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
_ANOTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{5}")
"""No Western word has five accented letters in a row."""
_BLOCK_BYTES = 1 << 16


def encoding_of(stream: BinaryIO) -> str:
    # Plain ASCII says nothing about the rest of the file.
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    sample = next((each for each in blocks if not each.isascii() or b"\0" in each), b"") + next(blocks, b"")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None)
    if not found["encoding"] or (found["encoding"] == "cp1252" and _ANOTHER_SCRIPT.search(sample)):
        raise UnreadableFileError(
            "it is not text in UTF-8, UTF-16 or Windows-1252; if it is text, save it as UTF-8"
        )
    return found["encoding"]
