"""Give a reader's answer back the spelling that its tokenizer lost."""

import re
from collections.abc import Iterable

_UNKNOWN = "<unk>"
# What T5's vocabulary cannot write: most characters beyond ASCII, and a few symbols within it.
_UNWRITABLE = r"(?:[^\x00-\x7f]|[<\\^`{}~])+"


def as_spelled_in(answer: str, texts: Iterable[str]) -> str:
    """The stretch of a text that the answer copies, so that "<unk>ód<unk>" becomes "Łódź" again."""
    pieces = ["".join(piece.split()) for piece in answer.split(_UNKNOWN)]
    if any(pieces) or len(pieces) > 1:
        body = rf"\s*{_UNWRITABLE}\s*".join(r"\s*".join(map(re.escape, piece)) for piece in pieces)
        copied = re.compile(rf"(?<![A-Za-z0-9]){body}(?![A-Za-z0-9])")
        for text in texts:
            if match := copied.search(text):
                answer = match.group()
                break
    return " ".join(answer.replace(_UNKNOWN, "").split())
