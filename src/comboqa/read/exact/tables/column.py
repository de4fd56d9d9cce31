"""One column of a table, and what it holds: dates, amounts, identifiers or words."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.passages.table_cells import value_of
from comboqa.read.exact.english import vocabulary
from comboqa.read.exact.english.words import header_keys, key
from comboqa.read.exact.tables.dates import YEAR, read_dates
from comboqa.read.exact.tables.numbers import (
    CURRENCY,
    Figures,
    commonest_unit,
    decimal_comma_votes,
    read_figures,
)

SAMPLE = 200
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
        self.sample = [text for text in self.texts[:: len(self.texts) // SAMPLE + 1] if not _is_blank(text)]
        votes = decimal_comma_votes(self.sample)
        self._decimal_comma = votes > 0 if votes else decimal_comma

    def is_about(self, words: Iterable[str]) -> bool:
        return not set(self.words).isdisjoint(words)

    def spread(self, per_text: Sequence[object], kind: pa.DataType) -> pa.Array:
        """From a value for each distinct cell to a value for each row."""
        return pa.array(per_text, kind).take(self.codes)

    def holding(self, phrase: str) -> list[tuple[int, str]]:
        """The distinct cells whose key has the phrase: each one's position, and its key between spaces."""
        if not self._vocabulary.issuperset(phrase.split()):
            return []
        codes = pc.indices_nonzero(pc.match_substring(self._keys, f" {phrase} "))
        return list(zip(codes.to_pylist(), self._keys.take(codes).to_pylist(), strict=True))

    @cached_property
    def _keys(self) -> pa.Array:
        return pa.array((f" {key(text)} " for text in self.texts), pa.string())

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(pc.split_pattern(self._keys, " ").flatten().unique().to_pylist())

    @cached_property
    def filled(self) -> pa.Array:
        return self.spread([not _is_blank(text) for text in self.texts], pa.bool_())

    @cached_property
    def labels(self) -> pa.Array:
        """The cells, with "east" and "East" spelled one way, and null where blank."""
        spellings: dict[str, str] = {}
        tidy = [
            None if _is_blank(text) else spellings.setdefault(text.casefold(), text) for text in self.texts
        ]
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
        is_worded = (
            sum(any(map(str.isdigit, text)) for text in self.sample) == read >= len(self.sample) / 2 > 0
        )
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
        if (
            not self.is_number
            or self.is_identifier
            or self.is_rank
            or self.name.casefold() in vocabulary.SERIAL
        ):
            return False
        counts_rows = self.texts == [str(number) for number in range(1, len(self.cells) + 1)]
        return not counts_rows or len(self.cells) < 4

    @cached_property
    def is_money(self) -> bool:
        is_named = self.is_about(vocabulary.MONEY | vocabulary.PRICE | vocabulary.PAY)
        return self.is_measure and (is_named or bool(re.fullmatch(CURRENCY, self.unit)))

    @property
    def is_unique(self) -> bool:
        return len(self.texts) == len(self.cells)

    @cached_property
    def is_yes_no(self) -> bool:
        return bool(self.sample) and {key(text) for text in self.sample} <= vocabulary.YES | vocabulary.NO

    @cached_property
    def unit(self) -> str:
        return commonest_unit(read_figures(self.sample, self._decimal_comma).units)

    @cached_property
    def unit_words(self) -> set[str]:
        """From the cells, and from what the header has in brackets."""
        return {key(self.unit), *(set(self.all_words) - set(self.words))} - vocabulary.FILLERS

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
    def years(self) -> tuple[int, int] | None:
        """The first and the last, if it holds dates with years."""
        years = (
            [int(each) // YEAR for each in self._dates[0] if each and each >= YEAR] if self.is_date else []
        )
        return (min(years), max(years)) if years else None

    @property
    def has_years(self) -> bool:
        return self.years is not None

    @cached_property
    def has_months(self) -> bool:
        return self.is_date and any(int(each) % YEAR for each in self._dates[0] if each)


def _is_blank(text: str) -> bool:
    return len(text) < 8 and value_of(text) == "blank" and not re.fullmatch(r"#\w+", text)


def _is_most(count: int, sample: Sequence[str]) -> bool:
    return count > 0 and count >= _TYPED_SHARE * len(sample)
