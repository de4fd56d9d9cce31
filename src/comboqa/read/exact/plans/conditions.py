"""The conditions that a plan can put on rows. Each gives a mask, and says itself in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal, Protocol

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.read.exact.english.vocabulary import NO
from comboqa.read.exact.english.words import key
from comboqa.read.exact.plans.checks import require_comparable, require_readable
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import YEAR, Period, date_text
from comboqa.read.exact.tables.numbers import number_text
from comboqa.read.exact.tables.table import Table

_COMPARISONS = {
    "=": (pc.equal, "is"),
    ">": (pc.greater, "is more than"),
    "<": (pc.less, "is less than"),
    ">=": (pc.greater_equal, "is at least"),
    "<=": (pc.less_equal, "is at most"),
}
_CELLS_NAMED = 4


class Condition(Protocol):
    @property
    def column(self) -> Column: ...

    def mask(self) -> pa.Array:
        """True for the rows that meet it; null where the cell says nothing either way."""
        ...

    def __str__(self) -> str: ...


@dataclass(frozen=True)
class OneOf:
    column: Column
    codes: tuple[int, ...]
    """Positions among the column's distinct cells."""
    match: Literal["whole", "item", "words"] = "whole"
    """What the question gave: "Paris, France", the item "France", or any other words of the cell."""

    @property
    def is_whole(self) -> bool:
        return self.match == "whole"

    def mask(self) -> pa.Array:
        return pc.is_in(self.column.codes, pa.array(self.codes, self.column.codes.type))

    def __str__(self) -> str:
        named = " or ".join(f"“{self.column.texts[code][:60]}”" for code in self.codes[:_CELLS_NAMED])
        others = len(self.codes) - _CELLS_NAMED
        return f"{self.column.name} is {named}" + (f" or one of {others:,} like them" if others > 0 else "")


@dataclass(frozen=True)
class Compared:
    column: Column
    sign: str
    bound: float | Column

    def mask(self) -> pa.Array:
        require_comparable(self.column)
        bound = self.bound.values if isinstance(self.bound, Column) else self.bound
        return _COMPARISONS[self.sign][0](self.column.values, bound)

    def __str__(self) -> str:
        if isinstance(self.bound, Column):
            bound = self.bound.name
        elif self.column.is_date:
            return (
                f"{self.column.name} is {'after' if self.sign == '>' else 'before'} {date_text(self.bound)}"
            )
        else:
            bound = number_text(self.bound, 6, self.column.figures.clock_parts)
            bound = bound.rstrip("0").rstrip(".") if "." in bound else bound
        return f"{self.column.name} {_COMPARISONS[self.sign][1]} {bound}"


@dataclass(frozen=True)
class During:
    column: Column
    period: Period
    side: str = "in"
    """Or "before", "after", "since" or "until"."""

    def mask(self) -> pa.Array:
        if not self.period.is_whole_years:
            require_comparable(self.column)
        days = pc.floor(self.column.values)
        if not self.period.has_year:
            days = pc.subtract(days, pc.multiply(pc.floor(pc.divide(days, YEAR)), YEAR))
        started, unended = pc.greater_equal(days, self.period.start), pc.less_equal(days, self.period.end)
        if self.side == "in":
            wraps = self.period.start > self.period.end and not self.period.has_year
            return (pc.or_ if wraps else pc.and_)(started, unended)
        edge = started if self.side in ("since", "before") else unended
        return pc.invert(edge) if self.side in ("before", "after") else edge

    def __str__(self) -> str:
        start, end = date_text(self.period.start), date_text(self.period.end)
        if self.side != "in":
            return f"{self.column.name} is {self.side} {start if self.side in ('since', 'before') else end}"
        return f"{self.column.name} is " + (f"in {start}" if start == end else f"from {start} to {end}")


@dataclass(frozen=True)
class Present:
    """The row has some: a yes, a number other than zero, or any other cell that is not blank."""

    column: Column

    def mask(self) -> pa.Array:
        if self.column.is_measure:
            return pc.not_equal(self.column.values, 0).fill_null(False)
        denies = self.column.spread([key(text) in NO for text in self.column.texts], pa.bool_())
        return pc.and_not(self.column.filled, denies)

    def __str__(self) -> str:
        state = "is yes" if self.column.is_yes_no else "is not zero" if self.column.is_measure else "is given"
        return f"{self.column.name} {state}"


@dataclass(frozen=True)
class Rows:
    """A stretch of the table, by position."""

    column: Column
    start: int
    stop: int
    words: str

    def mask(self) -> pa.Array:
        return pa.array([self.start <= row < self.stop for row in range(len(self.column.cells))])

    def __str__(self) -> str:
        return f"the row is {self.words}"


@dataclass(frozen=True)
class Not:
    condition: Condition

    @property
    def column(self) -> Column:
        return self.condition.column

    def mask(self) -> pa.Array:
        return pc.invert(self.condition.mask())

    def __str__(self) -> str:
        if isinstance(self.condition, Joined):
            return f"it is not so that {self.condition}"
        subject, _, rest = str(self.condition).partition(" is ")
        return f"{subject} is {rest[4:]}" if rest.startswith("not ") else f"{subject} is not {rest}"


@dataclass(frozen=True)
class Joined:
    conditions: tuple[Condition, ...]
    word: str
    """"and" or "or"."""

    @property
    def column(self) -> Column:
        return self.conditions[0].column

    def mask(self) -> pa.Array:
        return reduce(
            pc.or_kleene if self.word == "or" else pc.and_kleene, (c.mask() for c in self.conditions)
        )

    def __str__(self) -> str:
        return "(" + f" {self.word} ".join(map(str, self.conditions)) + ")"


Where = tuple[Condition, ...]


def rows_meeting(table: Table, conditions: Sequence[Condition]) -> pa.Array:
    """The positions of the rows that meet all the conditions."""
    masks = [condition.mask() for condition in conditions]
    met = reduce(pc.and_kleene, masks, pa.repeat(True, len(table)))
    for condition, mask in zip(conditions, masks, strict=True):
        if mask.null_count and not condition.column.is_text:
            require_readable(
                table, condition.column, pc.indices_nonzero(pc.and_(met.is_null(), mask.is_null()))
            )
    return pc.indices_nonzero(met.fill_null(False))


def in_words(conditions: Sequence[Condition]) -> str:
    return " where " + " and ".join(map(str, conditions)) if conditions else ""


def is_point(condition: Condition) -> bool:
    """Whether it picks out values, as against a range that is open at one end."""
    if isinstance(condition, Joined):
        return condition.word == "or" or all(map(is_point, condition.conditions))
    if isinstance(condition, During):
        return condition.side == "in"
    return isinstance(condition, OneOf) or (isinstance(condition, Compared) and condition.sign == "=")
