"""What stands on a PDF page, and where."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from comboqa.sources.grid import Cell

RULE_THICKNESS = 3.0
"""In points. A filled shape no thicker than this is a line."""


class Box(NamedTuple):
    """In points, on the page as it is shown, with y growing downwards."""

    left: float
    top: float
    right: float
    bottom: float


ToScreen = Callable[[float, float], tuple[float, float]]
"""From a PDF's own coordinates to those of a `Box`."""


def around(*points: tuple[float, float]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def between(corner: tuple[float, float], opposite: tuple[float, float]) -> Box:
    """`around` for two points, which is quicker: every word needs one."""
    (left, top), (right, bottom) = corner, opposite
    if right < left:
        left, right = right, left
    return Box(left, top, right, bottom) if top <= bottom else Box(left, bottom, right, top)


class Word(NamedTuple):
    text: str
    box: Box


@dataclass(frozen=True)
class Line:
    words: tuple[Word, ...]
    size: float
    is_bold: bool
    page: int

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def box(self) -> Box:
        first, last = self.words[0].box, self.words[-1].box
        # The longest word is not a superscript.
        longest = max(self.words, key=lambda word: len(word.text)).box
        return Box(min(first.left, last.left), longest.top, max(first.right, last.right), longest.bottom)


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    width: float
    height: float
    lines: list[Line]
    rules: list[Box]
    """The straight horizontal and vertical strokes."""
    is_pictured: bool
    """It has much picture and little text, as a scanned page has."""
    fields: list[str]
    """The form fields that are filled in, as "label: value"."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[Cell]]
    columns: list[tuple[float, float]]
    """The left and right edge of each."""
    page: int
