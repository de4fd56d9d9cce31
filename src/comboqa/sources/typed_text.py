"""Text as people and programs type it, made plain: spaces, line breaks, bullets and superscripts."""

import re
from collections.abc import Iterable
from unicodedata import is_normalized, normalize

LIST_MARKER = re.compile(
    r"(?:(?P<bullet>[-*+–]\s|[•◦▪■●○‣∙·\uf0a7\uf0b7\uf0d8])|\(?(?:\d{1,3}|[a-z])[.)]\s)\s*(?=\S)"
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_LIGATURE = re.compile("[ﬀﬁﬂﬃﬄ]")
_UNSPACED_END = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def tidy(text: str) -> str:
    """One line with single spaces, and without colour codes or unseen characters that would hide a word."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = " ".join(_INVISIBLE.sub("", line).split())
    if is_normalized("NFKC", line):
        return line
    return normalize("NFC", _LIGATURE.sub(lambda joint: normalize("NFKC", joint[0]), line))


def wrap_gap(line: str, next_line: str) -> str:
    """What a wrapped line's break stands for: a space, but nothing in Chinese or Japanese."""
    return "" if _UNSPACED_END.match(line[-1:]) and _UNSPACED_END.match(next_line) else " "


def as_item(line: str) -> str:
    """A list item that was typed with its marker, with every kind of bullet written as "-"."""
    marker = LIST_MARKER.match(line)
    return f"- {line[marker.end() :]}" if marker and marker["bullet"] else line


def one_line(lines: Iterable[str], *, is_header: bool = False) -> str:
    """A cell's lines as one. In a body cell they are usually several values, which must stay apart."""
    text = ""
    for line in filter(None, map(tidy, lines)):
        runs_on = is_header or text.endswith(tuple(".,;:!?&-–/")) or line[0].islower() or line[0] == "("
        text += line if not text else f" {line}" if runs_on else f"; {line}"
    return text


def raised(before: str, superscript: str) -> str:
    """A superscript as plain text, such that 10 to the 6th does not read as 106."""
    return f"^{superscript}" if before[-1:].isdigit() and re.match(r"[-−+]?\d", superscript) else superscript
