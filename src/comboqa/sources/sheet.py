"""A sheet of cells to grids: merged cells are resolved, and tables beside each other come apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from comboqa.sources.grid import Cell, Grid, GridRow, PlainCells

LAYOUT_ROWS = 2000
"""Tables beside each other are looked for in this many rows. The rest of a sheet streams."""
_NEAR_COLUMNS = 50
"""How far to the left of an empty column to look, so that a sheet full of them takes linear time."""


@dataclass(slots=True)
class SheetRow:
    texts: list[str]
    first: int
    last: int
    """Rows or lines, counted from 1. A CSV row may take several lines."""
    widths: dict[int, int] = field(default_factory=dict)
    """For each column where a merged cell starts, how many columns it covers."""


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    rows: Iterable[SheetRow]
    """Empty rows may be left out."""
    merges: Sequence[Merge] = ()
    is_hidden: bool = False


def sheet_grids(sheet: Sheet, locate: Callable[[SheetRow], str], heading: str = "") -> Iterator[Grid]:
    """One grid for each part of the sheet. Tables under one another may share a grid."""
    rows: Iterator[SheetRow] = (row for row in sheet.rows if "".join(row.texts).strip())
    if sheet.merges:
        rows = _unmerged(rows, sheet.merges)
    top = list(islice(rows, LAYOUT_ROWS))
    if not top:
        return
    regions: list[Iterable[SheetRow]] = list(parts := _regions(top))
    if len(top) == LAYOUT_ROWS:
        unfinished = [at for at, part in enumerate(parts) if part[-1].first == top[-1].first]
        if len(unfinished) == 1:
            regions[unfinished[0]] = chain(parts[unfinished[0]], rows)
        else:
            regions = [chain(top, rows)]
    for number, region in enumerate(regions, start=1):
        name = f"{sheet.name} part {number}".strip() if len(regions) > 1 else ""
        yield Grid(_grid_rows(region, locate), (heading,) if heading else (), name=name)


def _unmerged(rows: Iterable[SheetRow], merges: Sequence[Merge]) -> Iterator[SheetRow]:
    """Repeat a merged cell in each of its rows."""
    waiting = sorted(merges, reverse=True)
    active: list[tuple[Merge, str]] = []
    for row in rows:
        active = [(merge, text) for merge, text in active if merge.bottom >= row.first]
        while waiting and waiting[-1].top <= row.first:
            merge = waiting.pop()
            if merge.top == row.first and merge.left < len(row.texts) and row.texts[merge.left]:
                active.append((merge, row.texts[merge.left]))
        for merge, text in active:
            row.texts.extend([""] * (merge.left + 1 - len(row.texts)))
            row.texts[merge.left] = text
            if merge.right > merge.left:
                row.widths[merge.left] = merge.right - merge.left + 1
        yield row


def _grid_rows(rows: Iterable[SheetRow], locate: Callable[[SheetRow], str]) -> Iterator[GridRow]:
    previous = None
    for row in rows:
        if previous is not None and row.first > previous + 1:
            yield GridRow((), "")
        previous = row.last
        yield GridRow(list(_cells(row)) if row.widths else PlainCells(row.texts), locate(row))


def _cells(row: SheetRow) -> Iterator[Cell]:
    column = 0
    while column < len(row.texts):
        width = row.widths.get(column, 1)
        yield Cell(row.texts[column], columns=width)
        column += width


def _regions(rows: list[SheetRow]) -> list[list[SheetRow]]:
    """Cut at empty columns that part two tables, over the whole height or between empty rows."""
    columns = _side_by_side(rows, is_whole=True)
    if len(columns) > 1:
        return [region for column in columns for region in _regions(column)]
    regions: list[list[SheetRow]] = []
    cuts = [_side_by_side(band, is_whole=False) for band in _bands(rows)]
    for is_cut, run in groupby(cuts, key=lambda parts: len(parts) > 1):
        parts = list(chain.from_iterable(run))
        regions += parts if is_cut else [list(chain.from_iterable(parts))]
    return regions


def _bands(rows: list[SheetRow]) -> list[list[SheetRow]]:
    starts = [at for at in range(1, len(rows)) if rows[at].first > rows[at - 1].last + 1]
    return [rows[start:end] for start, end in pairwise([0, *starts, len(rows)])]


def _side_by_side(rows: list[SheetRow], *, is_whole: bool) -> list[list[SheetRow]]:
    used = sorted({column for row in rows for column, text in enumerate(row.texts) if text.strip()})
    starts = [used[0]] + [right for left, right in pairwise(used) if right > left + 1]
    ends = [*starts[1:], used[-1] + 1]
    cuts = [0]
    for start, end in zip(starts[1:], ends[1:], strict=True):
        is_far = is_whole and start - 2 not in used
        left = _outline(rows, max(cuts[-1], start - _NEAR_COLUMNS), start)
        if _are_two_tables(left, _outline(rows, start, end), is_far=is_far):
            cuts.append(start)
    if len(cuts) == 1:
        return [rows]
    return [_only_columns(rows, start, end) for start, end in pairwise([*cuts, used[-1] + 1])]


def _outline(rows: Sequence[SheetRow], start: int, end: int) -> list[tuple[int, list[str]]]:
    """The number and the cells of each row that has at least two in these columns."""
    cells = ((row.first, [text for text in row.texts[start:end] if text.strip()]) for row in rows)
    return [(number, texts) for number, texts in cells if len(texts) > 1]


def _are_two_tables(
    left: Sequence[tuple[int, list[str]]], right: Sequence[tuple[int, list[str]]], *, is_far: bool
) -> bool:
    """An empty column is often just spacing, and a cut there would part a row's figures from its name."""
    if len(left) < 2 or len(right) < 2:
        return False
    has_own_names = all(any(map(str.isalpha, texts[0])) for _, texts in right)
    is_level = abs(left[0][0] - right[0][0]) <= 1
    if left[0][1] == right[0][1] or not is_level:
        return left[0][1] == right[0][1] or any(map(str.isalpha, right[0][1][0]))
    is_solid = right[-1][0] - right[0][0] == len(right) - 1
    # A totals row may leave the columns on one side empty, so one row's difference says nothing.
    ends_elsewhere = abs(left[-1][0] - right[-1][0]) > 1
    # "Income, Amount" beside "Expense, Amount": one table seldom has two columns of one name.
    is_twin = len(left[0][1]) == len(right[0][1]) and not set(left[0][1]).isdisjoint(right[0][1])
    return has_own_names and (is_far or is_twin or (is_solid and ends_elsewhere))


def _only_columns(rows: Sequence[SheetRow], start: int, end: int) -> list[SheetRow]:
    return [
        replace(
            row,
            texts=[""] * start + row.texts[start:end],
            widths={at: min(width, end - at) for at, width in row.widths.items() if start <= at < end},
        )
        for row in rows
        if "".join(row.texts[start:end]).strip()
    ]
