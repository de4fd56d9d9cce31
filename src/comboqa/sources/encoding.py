"""Which encoding a text file was saved in."""

import logging
from functools import partial
from itertools import islice
from typing import BinaryIO

from comboqa.errors import UnreadableFileError

logger = logging.getLogger(__name__)

# Unicode, and the code pages in which Windows saves text. Given DOS's and Mac's too, chardet errs more.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5hkscs"),
)
_WESTERN = "cp1252"
# A few accented names fit several code pages about equally, and the Western one is by far the commonest.
_BETTER_FIT = 2.0
"""Another is taken if it fits this many times as well."""
_DOUBTFUL_FIT = (1.5, 4.0)
_BLOCK_BYTES = 1 << 16
_SAMPLE_BLOCKS = 3


def encoding_of(stream: BinaryIO, name: str) -> str:
    # Plain ASCII says nothing about the rest of the file.
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    sample = b"".join(
        islice((each for each in blocks if not each.isascii() or b"\0" in each), _SAMPLE_BLOCKS)
    )
    if b"\0" not in sample and _is_mostly_utf8(sample):
        return "utf-8-sig"
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False
    )
    best, fit = guesses[0]["encoding"], guesses[0]["confidence"]
    if best is None:
        raise UnreadableFileError("it holds binary data, such as NUL bytes; if it is text, save it as UTF-8")
    western_fit = sum(guess["confidence"] for guess in guesses if guess["encoding"] == _WESTERN)
    encoding = _WESTERN if fit < _BETTER_FIT * western_fit else best
    if _DOUBTFUL_FIT[0] * western_fit < fit < _DOUBTFUL_FIT[1] * western_fit:
        logger.warning(
            "%s is read as %s, its likeliest encoding; to be sure, save it as UTF-8", name, encoding
        )
    return encoding


def _is_mostly_utf8(sample: bytes) -> bool:
    """For one stray byte chardet would read every "€" as "â‚¬". Such a file is refused instead."""
    text = sample.decode(errors="ignore")
    valid_bytes = len(text.encode())
    return valid_bytes - len(text) >= len(sample) - valid_bytes
