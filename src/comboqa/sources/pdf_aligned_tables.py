"""Tables without lines on a PDF page, known by words that stand in columns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from comboqa.sources.grid import Cell
from comboqa.sources.pdf_layout import Line, Table, Word
from comboqa.sources.typed_text import LIST_MARKER

_COLUMN_GAP = 1.0
"""In font sizes. A space between words is about a third of one."""
_ROW_PITCH = 2.8
_MIN_ROWS = 3
_MAX_WORDS_A_CELL = 5
"""On average. Past it, the columns are columns of text."""


def with_aligned_tables(items: list[Line | Table]) -> Iterator[Line | Table]:
    """The items, with a table in place of each run of lines that share their columns."""
    run: list[tuple[Line, list[Word]]] = []
    for item in items:
        row = _row(item) if isinstance(item, Line) else None
        if run and not (row and _is_next_row(run[-1][0], row[0])):
            yield from _aligned_table(run)
            run = []
        if row:
            run.append(row)
        else:
            yield item
    yield from _aligned_table(run)


def _row(line: Line) -> tuple[Line, list[Word]] | None:
    """The line and its cells, if it has several. The gap after a bullet does not make two."""
    phrases = _phrases(line)
    is_item = len(phrases) == 2 and phrases[0] == line.words[0] and LIST_MARKER.match(line.text)
    return (line, phrases) if len(phrases) > 1 and not is_item else None


def _is_next_row(above: Line, line: Line) -> bool:
    return 0 < line.box.bottom - above.box.bottom <= _ROW_PITCH * line.size


def _phrases(line: Line) -> list[Word]:
    """The line's words, joined wherever only a space parts them."""
    runs, right = [[line.words[0]]], line.words[0].box.right
    for word in line.words[1:]:
        # Accounts set the currency sign at the far left of its column.
        is_apart = word.box.left - right > _COLUMN_GAP * line.size
        if is_apart and not (len(runs[-1]) == 1 and runs[-1][0].text in ("$", "€", "£", "¥")):
            runs.append([word])
            right = word.box.right
        else:
            runs[-1].append(word)
            right = max(right, word.box.right)
    return list(map(_phrase, runs))


def _phrase(words: list[Word]) -> Word:
    right = max([word.box.right for word in words])
    return Word(" ".join([word.text for word in words]), words[0].box._replace(right=right))


def _aligned_table(run: list[tuple[Line, list[Word]]]) -> Sequence[Line | Table]:
    lines = [line for line, _ in run]
    if len(run) < _MIN_ROWS:
        return lines
    # The fullest rows set the columns; a header above them may span several.
    most = max(len(phrases) for _, phrases in run)
    fullest = [phrases for _, phrases in run if len(phrases) == most]
    columns = [
        (min(phrase.box.left for phrase in column), max(phrase.box.right for phrase in column))
        for column in zip(*fullest, strict=True)
    ]
    words_a_cell = sum(len(line.words) for line in lines) / sum(len(phrases) for _, phrases in run)
    overlap = any(left[1] > right[0] for left, right in pairwise(columns))
    if overlap or len(fullest) < 2 or words_a_cell > _MAX_WORDS_A_CELL:
        return lines
    return [Table([_aligned_row(phrases, columns) for _, phrases in run], columns, lines[0].page)]


def _aligned_row(phrases: list[Word], columns: list[tuple[float, float]]) -> list[Cell]:
    texts = [""] * len(columns)
    for text, box in phrases:
        overlaps = [min(box.right, right) - max(box.left, left) for left, right in columns]
        under = [index for index, overlap in enumerate(overlaps) if overlap > 0]
        for index in under or [overlaps.index(max(overlaps))]:
            texts[index] = f"{texts[index]} {text}".lstrip()
    return [Cell(text) for text in texts]
