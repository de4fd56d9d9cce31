"""A whole table as typed Arrow columns, put together from the chunks that the index holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.passages.table_cells import value_of
from comboqa.read.exact import vocabulary
from comboqa.read.exact.dates import YEAR, read_dates
from comboqa.read.exact.numbers import CURRENCY, Figures, commonest_unit, decimal_comma_votes, read_figures
from comboqa.read.exact.totals import summary_rows
from comboqa.read.exact.words import header_keys, key
from comboqa.records import Part, Passage

_SAMPLE = 200
"""So many distinct cells tell what a column holds."""
_TYPED_SHARE = 0.7
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")


class Column:
    """Each distinct cell is read once, and only when a question needs the column."""

    def __init__(self, name: str, cells: pa.Array, decimal_comma: bool = False) -> None:
        self.name = name or "the unnamed column"
        self.words = header_keys(_ASIDE.sub("", name)) or header_keys(name)
        self.all_words = header_keys(name)
        self.cells = cells
        encoded = cells.dictionary_encode()
        self.codes: pa.Array = encoded.indices
        self.texts: list[str] = encoded.dictionary.to_pylist()
        self.sample = [text for text in self.texts[:: len(self.texts) // _SAMPLE + 1] if not _is_blank(text)]
        votes = decimal_comma_votes(self.sample)
        self._decimal_comma = votes > 0 if votes else decimal_comma

    def is_about(self, words: Iterable[str]) -> bool:
        return not set(self.words).isdisjoint(words)

    def spread(self, per_text: Sequence[object], kind: pa.DataType) -> pa.Array:
        """From a value for each distinct cell to a value for each row."""
        return pa.array(per_text, kind).take(self.codes)

    @cached_property
    def keys(self) -> pa.Array:
        """Of the distinct cells, with a space at each end so that whole words can be searched for."""
        return pa.array([f" {key(text)} " for text in self.texts], pa.string())

    @cached_property
    def filled(self) -> pa.Array:
        return self.spread([not _is_blank(text) for text in self.texts], pa.bool_())

    @cached_property
    def labels(self) -> pa.Array:
        """The cells, with "east" and "East" spelled one way, and null where blank."""
        spellings: dict[str, str] = {}
        tidy = [None if _is_blank(text) else spellings.setdefault(text.casefold(), text) for text in self.texts]
        return self.spread(tidy, pa.string())

    @cached_property
    def is_date(self) -> bool:
        dates, _ = read_dates(self.sample)
        found = [each for each in dates if each is not None]
        if not _is_most(len(found), self.sample):
            return False
        are_years = all(each % YEAR == 0 for each in found)
        is_figure = self.is_about(vocabulary.MONEY | vocabulary.PAY | vocabulary.QUANTITY | vocabulary.PRICE)
        is_plausible = all(1700 <= each // YEAR <= 2060 for each in found) and not is_figure
        return not are_years or self.is_about(vocabulary.TIME) or (is_plausible and not self.is_identifier)

    @cached_property
    def is_number(self) -> bool:
        figures = read_figures(self.sample, self._decimal_comma)
        read = sum(value is not None for value in figures.values)
        # "12 High Street" and "3 Mill Lane" are not figures in two units.
        has_one_sense = len(set(figures.units) - {""}) <= max(2, read // 4)
        is_worded = sum(any(map(str.isdigit, text)) for text in self.sample) == read >= len(self.sample) / 2 > 0
        return (_is_most(read, self.sample) or is_worded) and has_one_sense and not self.is_date

    @property
    def is_text(self) -> bool:
        return not self.is_number and not self.is_date

    @property
    def is_identifier(self) -> bool:
        last = self.words[-1] if self.words else "#"
        return last in vocabulary.IDENTIFIER or (last == "number" and len(self.words) > 1)

    @property
    def is_rank(self) -> bool:
        return self.is_number and self.is_about(vocabulary.RANK)

    @cached_property
    def is_measure(self) -> bool:
        """Whether its numbers are amounts, and not names or places in an order."""
        if not self.is_number or self.is_identifier or self.is_rank:
            return False
        counts_rows = self.texts == [str(number) for number in range(1, len(self.cells) + 1)]
        return not counts_rows or len(self.cells) < 4

    @cached_property
    def is_money(self) -> bool:
        is_named = self.is_about(vocabulary.MONEY | vocabulary.PRICE | vocabulary.PAY)
        return self.is_measure and (is_named or bool(re.fullmatch(CURRENCY, self.unit)))

    @cached_property
    def is_yes_no(self) -> bool:
        return bool(self.sample) and {key(text) for text in self.sample} <= vocabulary.YES | vocabulary.NO

    @cached_property
    def unit(self) -> str:
        return commonest_unit(read_figures(self.sample, self._decimal_comma).units)

    @cached_property
    def figures(self) -> Figures:
        return read_figures(self.texts, self._decimal_comma)

    @cached_property
    def _dates(self) -> tuple[list[float | None], bool]:
        return read_dates(self.texts)

    @cached_property
    def values(self) -> pa.Array:
        """Each row's date or number; null where there is none."""
        return self.spread(self._dates[0] if self.is_date else self.figures.values, pa.float64())

    @property
    def has_unclear_dates(self) -> bool:
        return self.is_date and self._dates[1]

    @cached_property
    def has_years(self) -> bool:
        return self.is_date and pc.max(self.values).as_py() >= YEAR

    @cached_property
    def has_months(self) -> bool:
        return self.is_date and any(int(each) % YEAR for each in self._dates[0] if each)


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    title: str
    columns: tuple[Column, ...]
    locations: tuple[str, ...]
    """Of each row."""
    summaries: tuple[Part, ...]
    """The rows of totals, which are not among the others."""

    def __len__(self) -> int:
        return len(self.locations)

    @cached_property
    def title_words(self) -> frozenset[str]:
        return frozenset(header_keys(self.title)) - vocabulary.EMPTY_TITLES

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The words for what the table is about: its title's, and those that its headers imply."""
        implied = subjects_implied({word for column in self.columns for word in column.words})
        identified = [
            column.words[:-1]
            for column in self.columns[:2]
            if column.is_identifier and (column is self.columns[0] or len(column.texts) == len(self))
        ]
        return self.title_words.union(implied, *identified)

    @cached_property
    def name_column(self) -> Column:
        """The column that says which row is which."""

        def fitness(column: Column) -> tuple[bool, bool, bool]:
            is_varied = len(column.texts) >= 0.6 * len(self) and pc.mean(column.filled).as_py() > 0.8
            is_named = column.is_about(vocabulary.NAME | self.title_words) and not column.is_measure
            return is_varied and (column.is_text or is_named), is_named and column.is_text, column.is_text

        return max(self.columns, key=fitness)

    @cached_property
    def measures(self) -> list[Column]:
        return [column for column in self.columns if column.is_measure]

    def fields(self, row: int) -> tuple[tuple[str, str], ...]:
        return tuple((column.name, text) for column in self.columns if (text := column.cells[row].as_py()))


def subjects_implied(headers: set[str]) -> set[str]:
    return {word for signs, words in vocabulary.SUBJECTS if headers & signs for word in words}


def whole_table(chunks: Sequence[Passage]) -> Table | None:
    """None for a form or an infobox, whose rows have nothing in common, and for a table without rows."""
    rows = _joined(part for chunk in chunks for part in chunk.parts if part.fields)
    cells = _by_column(rows)
    if not rows or (len(cells) > 1 and all(len(row.fields) == 1 for row in rows)):
        return None
    arrays = [(name, pa.array(texts, pa.string())) for (name, _), texts in cells.items()]
    decimal_comma = sum(decimal_comma_votes(texts[:_SAMPLE]) for texts in cells.values()) > 0
    columns = [Column(name, array, decimal_comma) for name, array in arrays]
    summaries = summary_rows(
        [column.cells for column in columns if not column.is_measure],
        lambda: [column.values for column in columns if column.is_measure],
    )
    kept = [at for at in range(len(rows)) if at not in summaries]
    if not kept:
        return None
    if summaries:
        columns = [Column(name, array.take(kept), decimal_comma) for name, array in arrays]
    return Table(
        chunks[0].source,
        chunks[0].title,
        tuple(columns),
        tuple(rows[at].location for at in kept),
        tuple(rows[at] for at in sorted(summaries)),
    )


def _joined(parts: Iterable[Part]) -> list[Part]:
    """A very wide row is stored in pieces, which share their location and begin with the same cell."""
    rows: list[Part] = []
    for part in parts:
        if not rows or rows[-1].location != part.location:
            rows.append(part)
            continue
        fields = list(rows[-1].fields)
        for name, text in (field for field in part.fields if field not in fields[:2]):
            if name == fields[-1][0]:
                text = f"{fields.pop()[1]} {text}"
            fields.append((name, text))
        rows[-1] = Part(rows[-1].text, part.location, tuple(fields))
    return rows


def _by_column(rows: Sequence[Part]) -> Mapping[tuple[str, int], list[str]]:
    """Each column's cells, by its header and which of the columns with that header it is."""
    cells: dict[tuple[str, int], list[str]] = defaultdict(lambda: [""] * len(rows))
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for at, row in enumerate(rows):
        names, texts = zip(*row.fields, strict=True)
        if names not in layouts:
            layouts[names] = [cells[name, names[:place].count(name)] for place, name in enumerate(names)]
        for column, text in zip(layouts[names], texts, strict=True):
            column[at] = text
    return cells


def _is_blank(text: str) -> bool:
    return len(text) < 8 and value_of(text) == "blank" and not re.fullmatch(r"#\w+", text)


def _is_most(count: int, sample: Sequence[str]) -> bool:
    return count > 0 and count >= _TYPED_SHARE * len(sample)
