"""Tab-separated triples: a subject, a predicate and an object on each line."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from comboqa.errors import UnreadableFileError
from comboqa.sources import graph_vocabulary as vocabulary
from comboqa.sources.edges import Triple, Value
from comboqa.sources.facts import Fact
from comboqa.sources.files import open_text
from comboqa.sources.graph_facts import facts_of
from comboqa.sources.graph_words import value_words

_COLUMN_NAMES = (
    ("subject", "head", "s"),
    ("predicate", "relation", "property", "p"),
    ("object", "tail", "value", "o"),
)
_TAGGED = re.compile(r'"(.*)"(?:@([A-Za-z-]+)|\^\^(\S+))')
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ADDRESS = re.compile(r"https?://\S+|[^\s<]+_\S+\.[a-z]{2,4}")


def read(path: Path) -> Iterator[Fact]:
    with open_text(path) as lines:
        yield from facts_of(_triples(lines), "line")


def _triples(lines: Iterable[str]) -> Iterator[Triple]:
    order: list[int] = []
    title_line = 0
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if not cells or (line.startswith("#") and len(cells) < 3):
            continue
        if not order and len(cells) == 1:
            title_line = title_line or number
            continue
        # A spreadsheet saves an unknown object as an empty third cell.
        if len(cells) == 2 and line.count("\t") >= 2:
            continue
        if len(cells) != 3 or not all(cells):
            raise _not_a_triple(number, sum(map(bool, cells)))
        if not order and (order := _header_order(cells)):
            continue
        order = order or [0, 1, 2]
        subject, predicate, target = cells[order[0]], _node(cells[order[1]]), cells[order[2]]
        yield _node(subject), predicate, _target(target, predicate), number
    if title_line and not order:
        raise _not_a_triple(title_line, 1)


def _cells(line: str) -> list[str]:
    line = line.rstrip()
    cells = list(map(str.strip, line.split("\t"))) if line else []
    # The Freebase dump ends each line with a full stop, as N-Triples does.
    return cells[:3] if cells[3:] == ["."] else cells


def _header_order(cells: list[str]) -> list[int]:
    """The columns of subject, predicate and object. Empty if the cells are not a header."""
    order = [column for names in _COLUMN_NAMES for column, cell in enumerate(cells) if cell.lower() in names]
    return order if all(any(cell.lower() in names for cell in cells) for names in _COLUMN_NAMES) else []


def _not_a_triple(line: int, fields: int) -> UnreadableFileError:
    return UnreadableFileError(
        f"line {line} has {fields} tab-separated field(s) where subject, predicate and object are expected; "
        "separate them by tabs, or take `.triples` out of the name to read the file as a table"
    )


@lru_cache(maxsize=4096)
def _node(cell: str) -> str:
    if cell.startswith("<") and cell.endswith(">"):
        return cell[1:-1] or cell
    if quoted := _QUOTED.fullmatch(cell):
        return quoted[1].replace('""', '"') or cell
    prefix, _, name = cell.partition(":")
    return vocabulary.PREFIXES[prefix] + name if name and prefix in vocabulary.PREFIXES else cell


def _target(cell: str, predicate: str) -> str | Value:
    if tagged := _TAGGED.fullmatch(cell):
        return Value(value_words(tagged[1].replace('\\"', '"'), _node(tagged[3] or "")), tagged[2] or "")
    # Among plain names, a web address or a file name is a value to be shown as it is.
    is_address = "://" not in predicate and _ADDRESS.fullmatch(cell)
    return Value(_node(cell)) if is_address or vocabulary.name_rank(predicate) is not None else _node(cell)
