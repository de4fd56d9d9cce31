"""Which of a row's columns a question asks for."""

from dataclasses import dataclass

from comboqa.passages.table_cells import value_of
from comboqa.passages.table_wording import Fields
from comboqa.retrieve.row_terms import family, terms, with_quarters


@dataclass(frozen=True, slots=True)
class _Column:
    label: str
    text: str
    named: frozenset[str]
    """The question's terms in the header."""
    is_condition: bool
    """The question quotes the cell, so the cell is not what it asks for."""


def _columns(question: str, fields: Fields) -> list[_Column]:
    asked = frozenset(terms(question))
    labels = with_quarters([label for label, _ in fields])
    return [
        _Column(
            label, text, asked.intersection(terms(label)), bool(terms(text)) and asked >= set(terms(text))
        )
        for label, (_, text) in zip(labels, fields, strict=True)
    ]


def column_fit(question: str, fields: Fields) -> dict[str, float]:
    """For each cell, how well the question names its column: 1 for the best-named, 0 for an unnamed one."""
    columns = _columns(question, fields)
    fits = [
        len(each.named) ** 2 / len(set(terms(each.label))) ** 0.5
        if each.named and not each.is_condition
        else 0
        for each in columns
    ]
    best = max(fits, default=0) or 1
    ascending = sorted(zip(fits, columns, strict=True), key=lambda pair: pair[0])
    return {each.text: fit / best for fit, each in ascending}


def without_rivals(question: str, fields: Fields) -> Fields:
    """Drop the figures of columns that are like the one asked for: "Sales 2017", if asked for 2018's.

    Unrelated columns stay, since the question may name the one that it wants by another word.
    """
    columns = _columns(question, fields)
    wanted = [each for each in columns if each.named and not each.is_condition]

    def is_rival(column: _Column) -> bool:
        is_outdone = any(column.named < other.named and _are_alike(column, other) for other in wanted)
        return is_outdone and not column.is_condition and value_of(column.text) != "text"

    return [(each.label, each.text) for each in columns if not is_rival(each)]


def _are_alike(one: _Column, other: _Column) -> bool:
    ones, others = family(one.label), family(other.label)
    return 2 * len(ones & others) >= max(len(ones), len(others))
