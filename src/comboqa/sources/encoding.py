"""Which encoding a text file was saved in."""

import re
from functools import partial
from typing import BinaryIO

import chardet

from comboqa.errors import UnreadableFileError

# With any further code page to choose from, chardet misreads Western names in short or numeric tables.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")
_NOT_WESTERN = re.compile(rb"[\xc0-\xff]{5}|\xe2[\x80\x82][\x80-\xbf]|[a-z]\xc3[\xa0-\xbf]")
"""Five accented letters in a row are another script, and "â€™" or "Ã©" is UTF-8."""
_BLOCK_BYTES = 1 << 16


def encoding_of(stream: BinaryIO) -> str:
    # Plain ASCII says nothing about the rest of the file.
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    sample = next((each for each in blocks if not each.isascii() or b"\0" in each), b"") + next(blocks, b"")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding=None)
    if not found["encoding"] or (found["encoding"] == "cp1252" and _NOT_WESTERN.search(sample)):
        raise UnreadableFileError(
            "it is not text in UTF-8, UTF-16 or Windows-1252; if it is text, save it as UTF-8"
        )
    return found["encoding"]
