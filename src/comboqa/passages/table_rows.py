"""A stream of rows to tables whose rows know their headers and their section."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from comboqa.passages.table_cells import Row, value_of
from comboqa.passages.table_headers import MAX_LABEL_WORDS, Head, continues, find_head, starts_table

SAMPLE_ROWS = 40
"""How far ahead to look for a table's header and the kinds of its columns."""
GAP_SAMPLE_ROWS = 10
"""How far past an empty row to look for another table."""
MAX_TITLE_CHARACTERS = 200
SECTION = "Section"


class Record(NamedTuple):
    """A row of data. A note above, inside or under the table has no labels and one text."""

    labels: tuple[str, ...] | None
    texts: Sequence[str]
    location: str


@dataclass(frozen=True, slots=True)
class Table:
    location: str
    """Of its first row."""
    titles: Sequence[str]
    records: Iterator[Record]
    """To be read before the next table."""
    is_key_value: bool = False


class _Lookahead:
    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = iter(rows)
        self._seen: deque[Row] = deque()

    def peek(self, count: int) -> list[Row]:
        self._seen.extend(islice(self._rows, max(0, count - len(self._seen))))
        return list(islice(self._seen, count))

    def take(self) -> Row | None:
        return self._seen.popleft() if self._seen else next(self._rows, None)

    def skip_empty(self) -> Row | None:
        """The next row that says something, which stays in the stream."""
        while (ahead := self.peek(1)) and not any(ahead[0].texts):
            self.take()
        return ahead[0] if ahead else None


def tables_in(rows: Iterable[Row]) -> Iterator[Table]:
    """Usually one table, but a sheet may hold several, one under the other."""
    stream = _Lookahead(rows)
    while first := stream.skip_empty():
        if first.labels:
            records = (Record(row.labels, row.texts, row.location) for row in iter(stream.take, None))
            yield Table(first.location, (), records)
            return
        head = find_head(stream.peek(SAMPLE_ROWS))
        for _ in range(head.length):
            stream.take()
        yield Table(first.location, _titles(head), _records(head, stream), head.is_key_value)


def _titles(head: Head) -> list[str]:
    """The lines above the table that head each of its chunks. The others are kept once, as notes."""
    kept: list[str] = []
    for row in head.titles:
        if row.lone_text and sum(map(len, kept)) + len(row.lone_text) <= MAX_TITLE_CHARACTERS:
            kept.append(row.lone_text)
    return kept


def _as_line(row: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, row.texts)))


def _records(head: Head, stream: _Lookahead) -> Iterator[Record]:
    titles = _titles(head)
    yield from (_note(row) for row in head.titles if _as_line(row) not in titles)
    is_empty = True
    body = _body(head, stream)
    for record in _sectioned(head, _grouped(body, head.indent) if head.has_groups else body):
        is_empty = is_empty and record.labels is None
        yield record
    if is_empty:
        yield from map(_note, [*(row for row in head.titles if _as_line(row) in titles), *head.headers])


def _note(row: Row) -> Record:
    return Record(None, [_as_line(row)], row.location)


def _body(head: Head, stream: _Lookahead) -> Iterator[tuple[Row, bool]]:
    """The table's rows, each with whether an empty row sets it apart. In a double-spaced file none does."""
    repeats = [row.texts for row in head.headers] if head.width > 1 else []
    follows_gap, is_spaced = False, True
    while row := stream.take():
        if any(row.texts):
            if row.texts not in repeats:
                yield row, follows_gap and not is_spaced
            follows_gap, is_spaced = False, follows_gap
            continue
        follows_gap = True
        following = stream.skip_empty()
        if following is None:
            return
        if not continues(head, following) and starts_table(head, stream.peek(GAP_SAMPLE_ROWS)):
            return


def _grouped(body: Iterable[tuple[Row, bool]], column: int) -> Iterator[tuple[Row, bool]]:
    """Repeat a group's name in each of its rows. A gap or a total ends the group."""
    group = ""
    for row, stands_apart in body:
        first = row.filled[0]
        if first == column:
            group = row.texts[column]
        elif stands_apart or "total" in row.texts[first].casefold().split():
            group = ""
        elif first > column and not row.lone_text:
            row.texts[column] = group
        yield row, stands_apart


def _sectioned(head: Head, body: Iterable[tuple[Row, bool]]) -> Iterator[Record]:
    """Carry each section's label down to its rows, as one more column."""
    section: list[str] = []
    waiting: list[Row] = []
    is_wide = sum(value != "blank" for value in head.values) > 1
    indent = head.indent
    labels = head.labels[indent:]
    for row, stands_apart in body:
        lone = row.lone_text if is_wide else ""
        if lone and len(lone.split()) > MAX_LABEL_WORDS and row.filled[0] <= indent:
            yield _note(row)
        elif lone and _is_label(head, row, is_expected=head.has_sections or stands_apart):
            waiting.append(row)
            if len(waiting) > 2:
                yield _note(waiting.pop(0))
        else:
            if waiting:
                # One label replaces the innermost of two.
                section = section[: max(0, len(section) - len(waiting))]
                section += [each.lone_text.rstrip(": ") for each in waiting]
                waiting.clear()
            record = Record(labels, row.texts, row.location)
            if indent:
                is_inside = not any(row.texts[:indent])
                record = (
                    record._replace(texts=row.texts[indent:])
                    if is_inside
                    else record._replace(labels=head.labels)
                )
            yield _entry(row, section) if head.is_key_value and not lone else _in_section(record, section)
            if section and row.texts[row.filled[0]].casefold() == f"total {section[-1].casefold()}":
                section.pop()
    yield from map(_note, waiting)


def _is_label(head: Head, row: Row, *, is_expected: bool) -> bool:
    """Whether a lone cell names the rows below it, or is a row of which only one cell is known."""
    text = row.lone_text
    column, *others = row.filled
    if column > head.indent:
        return False
    if others or row.is_header or text.endswith(":"):
        return True
    expected = head.values[column] if column < len(head.values) else "text"
    if expected != "text":
        return value_of(text) == "text"
    return is_expected and not head.is_key_value


def _in_section(record: Record, section: Sequence[str]) -> Record:
    if not section:
        return record
    return Record((SECTION, *(record.labels or ())), [", ".join(section), *record.texts], record.location)


def _entry(row: Row, section: Sequence[str]) -> Record:
    """A row of an infobox, whose first cell is the header of the rest."""
    name, *values = dict.fromkeys(filter(None, row.texts))
    return Record((" ".join([*section, name.rstrip(": ")]),), [" ".join(values) or name], row.location)
