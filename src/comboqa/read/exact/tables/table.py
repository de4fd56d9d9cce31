"""A whole table as typed Arrow columns, put together from the chunks that the index holds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from comboqa.read.exact.english import vocabulary
from comboqa.read.exact.english.words import header_keys
from comboqa.read.exact.tables.column import SAMPLE, Column
from comboqa.read.exact.tables.gathering import gathered
from comboqa.read.exact.tables.numbers import decimal_comma_votes
from comboqa.read.exact.tables.totals import summary_rows
from comboqa.records import Passage


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    title: str
    columns: tuple[Column, ...]
    locations: tuple[str, ...]
    """Of each row."""
    summaries: tuple[str, ...]
    """The locations of the rows of totals, which are not among the others."""

    def __len__(self) -> int:
        return len(self.locations)

    @cached_property
    def title_words(self) -> frozenset[str]:
        return frozenset(header_keys(self.title)) - vocabulary.EMPTY_TITLES

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The words for what the table is about: its title's, and those that its headers imply."""
        implied = vocabulary.subjects_implied({word for column in self.columns for word in column.words})
        identified = [
            column.words[:-1]
            for column in self.columns[:2]
            if column.is_identifier and (column is self.columns[0] or column.is_unique)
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

    @cached_property
    def rank_column(self) -> Column | None:
        """The column of places, if there is just one."""
        ranks = [column for column in self.columns if column.is_rank]
        return ranks[0] if len(ranks) == 1 else None

    @property
    def has_subject(self) -> bool:
        return any(word.isalpha() for word in self.subjects)

    @property
    def is_titled(self) -> bool:
        """Whether its caption, sheet or file name says what it is about."""
        return any(word.isalpha() for word in self.title_words)

    def fields(self, row: int) -> tuple[tuple[str, str], ...]:
        return tuple((column.name, text) for column in self.columns if (text := column.cells[row].as_py()))


def whole_table(chunks: Iterable[Passage]) -> Table | None:
    """None for a form or an infobox, whose rows have nothing in common, and for a table without rows."""
    remaining = iter(chunks)
    first = next(remaining, Passage(""))
    locations, arrays = gathered(part for chunk in chain([first], remaining) for part in chunk.parts)
    if not locations or _is_form([array for _, array in arrays]):
        return None
    decimal_comma = sum(decimal_comma_votes(array[:SAMPLE].to_pylist()) for _, array in arrays) > 0
    columns = [Column(name, array, decimal_comma) for name, array in arrays]
    summaries = summary_rows(
        [column.cells for column in columns if not column.is_measure],
        [column.values for column in columns if column.is_measure],
    )
    kept = [at for at in range(len(locations)) if at not in summaries]
    if not kept:
        return None
    if summaries:
        columns = [Column(name, array.take(kept), decimal_comma) for name, array in arrays]
    return Table(
        first.source,
        first.title,
        tuple(columns),
        tuple(locations[at] for at in kept),
        tuple(locations[at] for at in sorted(summaries)),
    )


def _is_form(columns: Sequence[pa.Array]) -> bool:
    """Each row has one cell, or each column has."""
    filled = np.array([pc.not_equal(column, "").to_numpy(zero_copy_only=False) for column in columns])
    return min(filled.shape) > 1 and bool(filled.sum(axis=0).max() == 1 or filled.sum() == len(columns))
