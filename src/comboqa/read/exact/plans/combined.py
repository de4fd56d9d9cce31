"""Plans that are made of two others."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.plans.checks import checked_values
from comboqa.read.exact.plans.conditions import rows_meeting
from comboqa.read.exact.plans.operations import Figure, Plan, Result
from comboqa.read.exact.tables.dates import YEAR, date_text
from comboqa.read.exact.tables.numbers import quotient_text
from comboqa.read.exact.tables.table import Table


@dataclass(frozen=True)
class Contrast:
    """Two figures set against each other."""

    first: Figure
    second: Figure
    outcomes: tuple[str, str, str] | None
    """The answer if the first is higher, equal or lower; None asks for the difference."""
    kind = "comparison"

    def __str__(self) -> str:
        if self.outcomes:
            return f"{self.first}, compared with {self.second}"
        return f"the difference between {self.first} and {self.second}"

    def run(self, table: Table) -> Result:
        sides: Sequence[Figure] = (self.first, self.second)
        rows = [rows_meeting(table, side.where) for side in sides]
        one, other = (side.measure.of(table, each) for side, each in zip(sides, rows, strict=True))
        covered = pa.concat_arrays(rows).unique().sort()
        measure, column = self.first.measure, self.first.measure.column
        is_dated = bool(column and column.is_date and not measure.is_count)
        if column and not measure.is_count:
            checked_values(table, column, covered)
        working = " against ".join(
            date_text(each) if is_dated else measure.text(each) for each in (one, other)
        )
        if self.outcomes:
            text = self.outcomes[0 if one > other else 1 if one == other else 2]
        elif is_dated:
            text = "" if one % YEAR or other % YEAR else str(int(abs(one - other)) // YEAR)
        else:
            text = measure.text(abs(one - other))
        if not text:
            raise DeclinedError(f"the comparison gives {working}, which does not settle it")
        return Result(text, covered, working)


@dataclass(frozen=True)
class Share:
    part: Figure
    whole: Figure
    kind = "figure"

    def __str__(self) -> str:
        return f"{self.part}, as a share of {self.whole}"

    def run(self, table: Table) -> Result:
        rows, all_rows = rows_meeting(table, self.part.where), rows_meeting(table, self.whole.where)
        measure = self.part.measure
        part, whole = measure.of(table, rows), measure.of(table, all_rows)
        if not whole:
            raise DeclinedError(f"{self.whole} is zero")
        working = f"{measure.text(part)} of {measure.text(whole)}"
        return Result(f"{quotient_text(100 * part / whole)}%", rows, working)


@dataclass(frozen=True)
class Agreed:
    """A question that can be read in two ways. It has an answer if both give the same one."""

    likelier: Plan
    other: Plan

    @property
    def kind(self) -> str:
        return self.likelier.kind

    def __str__(self) -> str:
        return str(self.likelier)

    def run(self, table: Table) -> Result:
        result = self.likelier.run(table)
        if result.text != self.other.run(table).text:
            raise DeclinedError(f"it could mean {self.likelier}, or {self.other}, and those differ")
        return result
