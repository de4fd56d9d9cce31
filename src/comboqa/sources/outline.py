"""A document's paragraphs, each under its path of headings."""

import re
from collections.abc import Iterable, Iterator

from comboqa.sources.blocks import Place, PlaceUnit, Prose

PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d{1,4})?\W*", re.IGNORECASE)
_STATEMENT_WORDS = 4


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
