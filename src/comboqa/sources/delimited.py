"""CSV and TSV, whichever separator they really use, and DPR's passage files."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from comboqa.errors import UnreadableFileError
from comboqa.sources import files
from comboqa.sources.blocks import Block, Entry, Place
from comboqa.sources.sheet import Sheet, SheetRow, sheet_grids

MAX_CELL_CHARACTERS = 10_000_000

# In the order that breaks a tie: text and numbers are full of commas, but seldom hold the others.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 100
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_DPR_HEADER = re.compile(r'[" ]*id[" ]*\t[" ]*text[" ]*\t[" ]*title["\s]*', re.IGNORECASE)


def read(path: Path) -> Iterator[Block]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    with files.open_text(path) as stream:
        sample = list(islice(stream, _SAMPLE_LINES))
        if not sample:
            return
        if _DPR_HEADER.fullmatch(sample[0]):
            yield from _entries(_rows(chain(["\n"], sample[1:], stream), "\t"))
            return
        if declared := _DECLARATION.fullmatch(sample[0]):
            separator, sample[0] = declared[1], "\n"
        else:
            separator = _separator(sample, "\t" if files.suffix(path) == ".tsv" else ",")
        rows = (row for row in _rows(chain(sample, stream), separator) if not _is_fence(row.texts))
        yield from sheet_grids(Sheet("", rows), _locate)


def _locate(row: SheetRow) -> str:
    return str(Place("line", row.first, row.last))


def _is_fence(texts: Sequence[str]) -> bool:
    """A table that was copied from a chat or a Markdown page may keep the backticks around it."""
    return len(texts) == 1 and _FENCE.fullmatch(texts[0]) is not None


def _separator(sample: Sequence[str], usual: str) -> str:
    """The separator that gives the most rows the same number of cells.

    `csv.Sniffer` gives up on a title line or ragged rows, and takes decimal commas for separators.
    """

    def regular_rows(separator: str) -> int:
        widths = [len(row) for row in csv.reader(sample, delimiter=separator, skipinitialspace=True) if row]
        counts = Counter(width for width in widths if width > 1)
        # One stray semicolon does not make two columns of a list.
        if separator != usual and 2 * counts.total() <= len(widths) and 1 in widths[-2:]:
            return 0
        # Rows of another width count a little, since a file may leave out empty cells at the end.
        return max(counts.values(), default=0) + counts.total()

    scores = {separator: regular_rows(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else usual


def _rows(lines: Iterable[str], separator: str) -> Iterator[SheetRow]:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for line in lines:
            latest = line
            yield line

    # A lenient reader would take the rest of the file for one cell after a quote that is never closed.
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        try:
            texts = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise UnreadableFileError(
                    f"line {first} has a cell of more than {MAX_CELL_CHARACTERS:,} characters; "
                    "close its quotation mark, or shorten it"
                ) from error
            if reader.line_num > first:
                raise UnreadableFileError(
                    f"line {first} opens a quotation mark that does not close at the end of a cell; "
                    'close it, and write a quotation mark inside a cell as ""'
                ) from error
            texts = next(csv.reader([latest], delimiter=separator, skipinitialspace=True))
        yield SheetRow(texts, first, reader.line_num)


def _entries(rows: Iterable[SheetRow]) -> Iterator[Entry]:
    for row in rows:
        if not any(row.texts):
            continue
        if len(row.texts) == 1 or any(row.texts[3:]):
            raise UnreadableFileError(
                f"line {row.first} has {len(row.texts)} cells, but the header names an id, a text and a "
                "title; put a text that holds a tab in quotation marks"
            )
        identifier, text, *title = row.texts
        yield Entry(identifier, "".join(title), text, Place("line", row.first, row.last))
