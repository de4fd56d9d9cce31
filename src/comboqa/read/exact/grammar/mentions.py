"""What a stretch of a question may stand for: a column, some cells, a number, a date, or a cue word."""

from collections.abc import Iterable
from dataclasses import dataclass

from comboqa.read.exact.english.cues import Degree
from comboqa.read.exact.english.words import is_plural, key
from comboqa.read.exact.plans.conditions import Condition, OneOf
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import Period


@dataclass(frozen=True, eq=False)
class Mention:
    role: str
    """"column", "value", "number", "date", "rows", "condition", "unknown", or the role of a cue."""
    text: str
    meaning: str = ""
    columns: tuple[Column, ...] = ()
    """The columns that it may name; for "rows", the one that identifies them."""
    cells: tuple[OneOf, ...] = ()
    number: float = 0.0
    period: Period | None = None
    degree: Degree | None = None
    condition: Condition | None = None
    is_loose: bool = False
    """Whether it is only a part or a paraphrase of the header or the cells."""
    lead: tuple[str, ...] = ()
    """The filler words just before it."""

    def is_a(self, roles: str) -> bool:
        """Whether it has one of these roles, such as "rows|noun"."""
        return self.role in roles.split("|")

    def follows(self, words: Iterable[str]) -> bool:
        return not set(self.lead).isdisjoint(words)

    @property
    def key(self) -> str:
        return key(self.text)

    @property
    def is_plural(self) -> bool:
        return is_plural(self.text)

    @property
    def is_attached(self) -> bool:
        """Whether it comes straight after the mention before, as "orders" does in "late orders"."""
        return bool(self.role) and not self.lead

    @property
    def names_numbers(self) -> bool:
        return any(column.is_number for column in self.columns)

    @property
    def names_amounts(self) -> bool:
        return any(column.is_measure for column in self.columns)

    def __bool__(self) -> bool:
        return bool(self.role)


ABSENT = Mention("", "")
"""Stands for a mention that is not there. It is false."""
