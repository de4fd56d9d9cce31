"""From the rows as the index holds them, each with its headers, to columns of cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa

from comboqa.records import Part

_BLOCK_ROWS = 256
"""Only so many rows are Python objects at a time, which take ten times the memory of Arrow's cells."""

_Header = tuple[str, int]
"""A column's name, and which of the columns with that name it is."""


def gathered(parts: Iterable[Part]) -> tuple[list[str], list[tuple[str, pa.Array]]]:
    """Each row's location, and each column's name and cells. A cell that a row lacks is empty."""
    rows = _joined(part for part in parts if part.fields)
    locations: list[str] = []
    blocks: list[tuple[int, dict[_Header, pa.Array]]] = []
    while block := list(islice(rows, _BLOCK_ROWS)):
        locations += [row.location for row in block]
        blocks.append((len(block), _by_column(block)))

    def cells(header: _Header) -> pa.Array:
        return pa.concat_arrays(
            [own[header] if header in own else pa.repeat("", size) for size, own in blocks]
        )

    headers = dict.fromkeys(header for _, own in blocks for header in own)
    return locations, [(header[0], cells(header)) for header in headers]


def _joined(parts: Iterator[Part]) -> Iterator[Part]:
    """A very wide row is stored in pieces, which share their location and begin with the same cell."""
    if not (row := next(parts, None)):
        return
    for part in parts:
        if part.location != row.location:
            yield row
            row = part
            continue
        fields = list(row.fields)
        for name, text in (field for field in part.fields if field not in fields[:2]):
            if name == fields[-1][0]:
                text = f"{fields.pop()[1]} {text}"
            fields.append((name, text))
        row = Part(row.text, part.location, tuple(fields))
    yield row


def _by_column(rows: Sequence[Part]) -> dict[_Header, pa.Array]:
    cells: dict[_Header, list[str]] = defaultdict(lambda: [""] * len(rows))
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for at, row in enumerate(rows):
        names, texts = zip(*row.fields, strict=True)
        if names not in layouts:
            layouts[names] = [cells[name, names[:place].count(name)] for place, name in enumerate(names)]
        for column, text in zip(layouts[names], texts, strict=True):
            column[at] = text
    return {header: pa.array(texts, pa.string()) for header, texts in cells.items()}
