"""JSON values to blocks. Records become table rows, and their long texts prose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from comboqa.sources import files
from comboqa.sources.blocks import Block, Place, Prose
from comboqa.sources.grid import Grid, GridRow, PlainCells

PROSE_CHARACTERS = 300
"""A longer string is read as a paragraph, not as a cell."""

_BATCH = 200
_NAMING_KEYS = ("title", "name", "label", "subject", "id")
_MAX_NAME_CHARACTERS = 120

_Fields = dict[str, str]


def document_blocks(document: Any) -> Iterator[Block]:
    """A list of records, an object of them, or one."""
    items = document if isinstance(document, list) else [document]
    if _is_keyed_records(document):
        items = _with_keys(document)
    numbered = ((Place("record", number, number), item) for number, item in enumerate(items, start=1))
    return record_blocks(numbered, is_alone=len(items) == 1)


def record_blocks(values: Iterable[tuple[Place, Any]], *, is_alone: bool = False) -> Iterator[Block]:
    """Records are taken in batches, each of which adds a piece to every table."""
    values = iter(values)
    first = list(islice(values, 2))
    if len(first) == 2 and all(_is_row(value) for _, value in first):
        yield Grid(GridRow(PlainCells(_as_cells(value)), str(place)) for place, value in chain(first, values))
        return
    values = chain(first, values)
    while batch := list(islice(values, _BATCH)):
        found = _Findings()
        for place, value in batch:
            found.add(value, _Position(place, "" if is_alone else str(place)), depth=1)
        for table, rows in found.tables.items():
            yield Grid(_grid_rows(rows), table, name=" > ".join(("records", *table)))
        yield from found.prose


@dataclass(frozen=True, slots=True)
class _Position:
    place: Place
    """Of the outermost record."""
    location: str
    table: tuple[str, ...] = ()
    """The keys that lead to the record's list."""
    owner: tuple[tuple[str, str], ...] = ()
    """The field that names the record around this one."""


@dataclass(slots=True)
class _Findings:
    tables: dict[tuple[str, ...], list[tuple[_Fields, str]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    prose: list[Prose] = field(default_factory=list)

    def add(self, record: Any, at: _Position, depth: int) -> None:
        """Add a record's row, its paragraphs, and the rows of the lists of records inside it."""
        leaves = list(_leaves(record, (), depth))
        texts = [
            (_label(keys), value) for keys, value, _ in leaves if isinstance(value, str) and value.strip()
        ]
        name = _name(texts)
        fields = dict(at.owner)
        for label, text in texts:
            if len(text) > PROSE_CHARACTERS:
                headings = (*at.table, *(value for _, value in name), label)
                self.prose.append(Prose(text, at.place, tuple(filter(None, headings))))
            else:
                fields[label] = f"{fields[label]}, {text}" if label in fields else text
        if len(fields) > len(at.owner):
            self.tables[at.table].append((fields, at.location or str(at.place)))
        owner = tuple((f"{at.table[-1] if at.table else 'parent'} {label}", text) for label, text in name)
        for keys, value, level in leaves:
            if isinstance(value, list):
                path = f"{at.location}, {'.'.join(keys)}".strip(", ")
                table = (*at.table, _label(keys)) if keys else at.table
                for number, item in enumerate(value, start=1):
                    self.add(
                        item, _Position(at.place, f"{path} item {number}".strip(), table, owner), level + 1
                    )


def _leaves(value: Any, keys: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], Any, int]]:
    """The strings and the lists of records under a value, each with the keys that lead to it."""
    files.check_nesting(depth)
    if keys and _is_keyed_records(value):
        yield keys, _with_keys(value), depth
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*keys, key), depth + 1)
    elif isinstance(value, list) and not _is_row(value):
        yield keys, value, depth
    else:
        yield keys, _text(value), depth


def _is_keyed_records(value: Any) -> bool:
    """An object used as a table: each of its values is a record, and they share their fields."""
    if (
        not isinstance(value, dict)
        or len(value) < 2
        or not all(isinstance(item, dict) for item in value.values())
    ):
        return False
    first, second = islice(value.values(), 2)
    return 2 * len(first.keys() & second.keys()) > max(len(first), len(second))


def _with_keys(records: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, **record} for key, record in records.items()]


def _is_row(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)


def _as_cells(value: Any) -> list[str]:
    return [_text(item) for item in value] if isinstance(value, list) else [_text(value)]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _text([f"{key}: {_text(item)}" for key, item in value.items()])
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else value
    return _without_surrogates(text)


def _without_surrogates(text: str) -> str:
    """JSON can spell half of an emoji, which no index can store."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@lru_cache(maxsize=4096)
def _label(keys: tuple[str, ...]) -> str:
    return _without_surrogates(" ".join(" ".join(keys).replace("_", " ").split()))


def _name(texts: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The field that says what the record is about: a title, a name or the like, else the first."""
    short = [(label, text) for label, text in texts if len(text) <= _MAX_NAME_CHARACTERS]
    named = [pair for pair in short if pair[0].casefold() in _NAMING_KEYS]
    return (sorted(named, key=lambda pair: _NAMING_KEYS.index(pair[0].casefold())) or short)[:1]


def _grid_rows(rows: list[tuple[_Fields, str]]) -> Iterator[GridRow]:
    shared = tuple(dict.fromkeys(label for fields, _ in rows for label in fields))
    # Records with little in common would be rows of mostly empty cells under one header.
    is_table = len(shared) * len(rows) <= 3 * sum(len(fields) for fields, _ in rows)
    for fields, location in rows:
        labels = shared if is_table else tuple(fields)
        yield GridRow(PlainCells([fields.get(label, "") for label in labels]), location, labels)
