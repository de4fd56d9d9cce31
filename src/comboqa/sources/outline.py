"""What the document readers share: the path of headings, clean text, and paragraphs put together."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import is_normalized, normalize

from comboqa.sources.blocks import Place, PlaceUnit, Prose

LIST_MARKER = re.compile(
    r"(?:(?P<bullet>[-*+–]\s|[•◦▪■●○‣∙·\uf0a7\uf0b7\uf0d8])|\(?(?:\d{1,3}|[a-z])[.)]\s)\s*(?=\S)"
)
PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d{1,4})?\W*", re.IGNORECASE)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_LIGATURE = re.compile("[ﬀﬁﬂﬃﬄ]")
_UNSPACED_END = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_STATEMENT_WORDS = 4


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


def joined(
    runs: Iterable[tuple[int, str]], unit: PlaceUnit, headings: tuple[str, ...], *, is_list: bool = False
) -> Prose:
    """One block from runs of text, each given with the number of its line or page."""
    texts: list[str] = []
    starts: list[tuple[int, int]] = []
    offset = 0
    for number, text in runs:
        if not starts or starts[-1][1] != number:
            starts.append((offset, number))
        texts.append(text)
        offset += len(text)
    return Prose("".join(texts), Place(unit, starts[0][1], starts[-1][1]), headings, is_list, tuple(starts))


class Outline:
    """The headings in force while a document is read from top to bottom."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []
        self._bare: Prose | None = None
        """The last heading, until some block stands under it."""
        self._bare_says_something = False
        self._has_content = False

    def headings(self) -> tuple[str, ...]:
        """The path for a block that stands here."""
        self._bare = None
        self._has_content = True
        return self._path()

    def enter(self, level: int, text: str, place: Place, *, is_guess: bool = False) -> list[Prose]:
        """Begin a section, and return what `close` does for a section that this one ends.

        A heading that was guessed from its type may as well be a name or a total, so it is never dropped.
        """
        ended = self.close() if self._open and self._open[-1][0] >= level else []
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        self._bare = Prose(text, place, self._path())
        self._bare_says_something = is_guess or len(text.split()) >= _STATEMENT_WORDS
        self._open.append((level, text))
        return ended

    def close(self) -> list[Prose]:
        """A heading with nothing under it is in no passage's title. If it says something, keep it as text."""
        bare, self._bare = self._bare, None
        if bare and (self._bare_says_something or not self._has_content):
            self._has_content = True
            return [bare]
        return []

    def _path(self) -> tuple[str, ...]:
        return tuple(text for _, text in self._open)


def margin_notes(lines: Iterable[tuple[int, str]]) -> Iterator[Prose]:
    """Headers and footers, with their pages. They can name a date or a version, so each is read once."""
    seen = set()
    for page, text in lines:
        form = re.sub(r"\d+", "", text)
        if form not in seen and not PAGE_NUMBER.fullmatch(text):
            seen.add(form)
            yield Prose(text, Place("page", page, page), ("Header and footer",))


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
