"""Tables to passages: UniK-QA's linearisation for search, with labelled rows for the reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Literal

from comboqa.passages.table_cells import laid_out
from comboqa.passages.table_rows import SECTION, Record, Table, tables_in
from comboqa.passages.table_wording import row_text
from comboqa.passages.text import word_count
from comboqa.records import Part, Passage
from comboqa.sources.grid import Grid

Layout = Literal["rows", "paper", "headerless"]
"""`paper` is UniK-QA's chunks alone, `rows` adds each row with its headers, and `headerless` is the
paper's ablation, in which only a table's first chunk has the header."""

CHUNK_WORDS = 100
MAX_ROW_WORDS = 200
"""With its headers. A longer row would be cut short by the models, so it is split by columns."""
_MAX_KEY_CHARACTERS = 200

_PIECE = re.compile(r".{1,600}$|.{200,600}(?:[.!?] |[。！？])|.{200,600} |.{600}")
_CELL_RANGE = re.compile(r"(.*)!([A-Z]+)(\d+)(?::([A-Z]+)\d+)?")
_NUMBERED = re.compile(r"(.*?\b(?:line|row|record|item))s? (\d+)(?:-(\d+))?")


def table_passages(grid: Grid, source: str, layout: Layout = "rows") -> Iterator[Passage]:
    """Stream a grid as chunks of about 100 words: cells joined by commas, a row a line, the header on top."""
    for number, table in enumerate(tables_in(laid_out(grid.rows))):
        title = " > ".join(dict.fromkeys(filter(None, (*grid.headings, grid.caption, *table.titles))))
        name = table.location
        if grid.name:
            name = f"{grid.name}, {table.location}" if number else grid.name
        lead = None
        for position, (header, lines, records) in enumerate(_chunks(table)):
            if header and (layout != "headerless" or not position):
                lines.insert(0, header)
            if table.is_key_value:
                lead = lead or next((record for record in records if record.labels), None)
            parts = tuple([_part(record, lead) for record in records]) if layout == "rows" else ()
            location = spanning([record.location for record in records])
            yield Passage("\n".join(lines), title, source, location, "table", parts=parts, table=name)


def _chunks(table: Table) -> Iterator[tuple[str, list[str], list[Record]]]:
    """Runs of rows under one header. Unlike the paper's, a chunk closes before it gets too long."""
    for header, run in groupby(_lines(table), key=lambda item: item[0]):
        # A long header would otherwise leave room for just one row.
        room = max(CHUNK_WORDS - _size(header), CHUNK_WORDS // 2)
        lines: list[str] = []
        records: list[Record] = []
        used = 0
        for _, line, size, record in run:
            if records and used + size > room:
                yield header, lines, records
                lines, records, used = [], [], 0
            lines.append(line)
            records.append(record)
            used += size
        yield header, lines, records


def _lines(table: Table) -> Iterator[tuple[str, str, int, Record]]:
    """Each row's header, its line, the size of that line, and the row."""
    labels: tuple[str, ...] | None = None
    header, header_size = "", 0
    for record in table.records:
        if record.labels is not labels:
            labels = record.labels
            header = _line(labels or ())
            header_size = _size(header)
        line = _line(record.texts)
        size = _size(line)
        if size + header_size > MAX_ROW_WORDS:
            for piece in _split(record):
                line = _line(piece.texts)
                yield _line(piece.labels or ()), line, _size(line), piece
        elif table.is_key_value and header:
            yield "", f"{header}, {line}", header_size + size, record
        elif line:
            yield header, line, size, record


def _line(texts: Iterable[str]) -> str:
    """Empty cells keep their place, so that the others stay under their headers."""
    return ", ".join(texts).rstrip(", ")


def _size(text: str) -> int:
    """In words. Counting the spaces is much quicker, and nearly always enough."""
    spaces = text.count(" ")
    return spaces + bool(text) if text.isascii() and len(text) < 12 * (spaces + 1) else word_count(text)


def _fields(record: Record) -> list[tuple[str, str]]:
    pairs = zip_longest(record.labels or (), record.texts, fillvalue="")
    return [pair for pair in pairs if pair[1]]


def _split(record: Record) -> Iterator[Record]:
    """A very wide row, or one with a very long cell, as several. Each starts with the row's first cell."""
    fields = _fields(record)
    key_length = 2 if fields and fields[0][0] == SECTION else 1
    key = fields[:key_length]
    if len(fields) <= key_length or sum(len(text) for _, text in key) > _MAX_KEY_CHARACTERS:
        key = []
    group: list[tuple[str, str]] = []
    used = 0
    for label, text in fields[len(key) :]:
        for piece in _PIECE.findall(text):
            size = _size(label) + _size(piece)
            if group and used + size > CHUNK_WORDS:
                yield _with_fields(record, key + group)
                group, used = [], 0
            group.append((label, piece.strip()))
            used += size
    if group:
        yield _with_fields(record, key + group)


def _with_fields(record: Record, fields: Sequence[tuple[str, str]]) -> Record:
    labels, texts = zip(*fields, strict=True)
    return Record(None if record.labels is None else labels, texts, record.location)


def _part(record: Record, lead: Record | None) -> Part:
    """`lead` is the first entry of a form, which usually says what the others are about."""
    if record.labels is None:
        return Part(" ".join(record.texts), record.location)
    fields = _fields(record)
    is_led = lead is not None and lead.location != record.location
    shown = _fields(lead) + fields if lead and is_led else fields
    return Part(row_text(shown), record.location, tuple(fields))


def spanning(locations: Sequence[str]) -> str:
    """The place that holds all of these rows."""
    first, last = locations[0], locations[-1]
    if first == last:
        return first
    if "!" in first and (ranges := [found for each in locations if (found := _CELL_RANGE.fullmatch(each))]):
        letters = {letter for found in ranges for letter in (found[2], found[4]) if letter}
        columns = sorted(letters, key=lambda letter: (len(letter), letter))
        return f"{ranges[0][1]}!{columns[0]}{ranges[0][3]}:{columns[-1]}{ranges[-1][3]}"
    start, end = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if start and end and start[1] == end[1]:
        return f"{start[1]}s {start[2]}-{end[3] or end[2]}"
    return f"{first} to {last}"
