"""The typed plans that a question can become. Each runs on Arrow's kernels, and says itself in words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.plans.checks import checked_values, require_comparable
from comboqa.read.exact.plans.conditions import During, Where, in_words, rows_meeting
from comboqa.read.exact.plans.measures import Measure
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import MONTH, YEAR, date_text
from comboqa.read.exact.tables.table import Table

MAX_LISTED = 5_000


@dataclass(frozen=True)
class Result:
    text: str
    rows: pa.Array
    """The positions of the rows that the answer rests on."""
    working: str = ""
    """The figures on the way to it."""


class Plan(Protocol):
    @property
    def kind(self) -> str:
        """Such as "count" or "list"."""
        ...

    def run(self, table: Table) -> Result: ...

    def __str__(self) -> str: ...


@dataclass(frozen=True)
class Shown:
    """A column as it is to be shown or grouped: dates may be cut to their year, quarter or month."""

    column: Column
    grain: str = ""

    def __str__(self) -> str:
        return f"the {self.grain} of {self.column.name}" if self.grain else self.column.name

    def labels(self) -> pa.Array:
        if not self.grain:
            return self.column.labels
        if self.grain != "year":
            require_comparable(self.column)
        days = pc.floor(self.column.values).dictionary_encode()
        return pa.array([self._cut(int(day)) for day in days.dictionary.to_pylist()]).take(days.indices)

    def of(self, rows: pa.Array) -> str:
        return _listed(self.labels().take(rows).drop_null().unique().to_pylist())

    def _cut(self, day: int) -> str:
        year, month = divmod(day // MONTH, MONTH)
        if self.grain == "quarter":
            return f"Q{(month + 2) // 3} {year or ''}".strip()
        return date_text(year * YEAR + month * MONTH * (self.grain == "month"))


@dataclass(frozen=True)
class Figure:
    measure: Measure
    where: Where

    @property
    def kind(self) -> str:
        return "count" if self.measure.is_count else "figure"

    def __str__(self) -> str:
        return f"{self.measure}{in_words(self.where)}"

    def run(self, table: Table) -> Result:
        rows, column = rows_meeting(table, self.where), self.measure.column
        if not len(rows):
            self._require_nought_to_be_known()
        value = self.measure.of(table, rows)
        if not column or self.measure.is_count:
            return Result(self.measure.text(value), rows)
        values = column.values.take(rows)
        working = [f"in {column.unit}"] if column.is_number and column.unit not in ("", "%") else []
        working += [f"{values.null_count:,} without a figure left out"] if values.null_count else []
        return Result(self.measure.text(value), rows, ", ".join(working))

    def _require_nought_to_be_known(self) -> None:
        """No rows are a count of nought, but no total, and say nothing of a time outside the table."""
        if not self.measure.is_count:
            raise DeclinedError(f"there is no row{in_words(self.where)}")
        for period in (each for each in self.where if isinstance(each, During) and each.side == "in"):
            if any(pc.all(replace(period, side=side).mask()).as_py() for side in ("before", "after")):
                raise DeclinedError(f"it does not reach the time when {period}")


@dataclass(frozen=True)
class Listing:
    shown: Shown
    where: Where
    kind = "list"

    def __str__(self) -> str:
        return f"every value of {self.shown}{in_words(self.where)}"

    def run(self, table: Table) -> Result:
        rows = rows_meeting(table, self.where)
        return Result(self.shown.of(rows), rows)


@dataclass(frozen=True)
class Extreme:
    """The rows from the `start`-th to the `stop`-th highest or lowest figure, with all that tie."""

    shown: Shown
    by: Column
    is_high: bool
    where: Where
    start: int = 0
    stop: int = 1
    kind = "extreme"

    def __str__(self) -> str:
        ends = ("earliest", "latest") if self.by.is_date else ("lowest", "highest")
        place = f"the {_places(self.start, self.stop)}{ends[self.is_high]} {self.by.name}"
        subject = "" if self.shown == Shown(self.by) else f"{self.shown} of the row with "
        return f"{subject}{place}{in_words(self.where)}"

    def run(self, table: Table) -> Result:
        rows = rows_meeting(table, self.where)
        values = checked_values(table, self.by, rows)
        order = pc.array_sort_indices(values, "descending" if self.is_high else "ascending")
        ranked = values.take(order).drop_null()
        chosen = rows.take(order).filter(pc.is_in(values.take(order), ranked[self.start : self.stop]))
        text = self.shown.of(chosen)
        if self.shown.column is self.by and self.by.is_measure and not self.by.unit[:1].isalpha():
            figures = ranked[self.start : self.stop].to_pylist()
            text = _listed(map(Measure("max", self.by).text, figures))
        return Result(text, chosen, f"{len(rows):,} rows compared")


@dataclass(frozen=True)
class Position:
    """The rows from the `start`-th to the `stop`-th among those that meet the conditions, from either end."""

    shown: Shown
    from_end: bool
    where: Where
    start: int = 0
    stop: int = 1
    kind = "position"

    def __str__(self) -> str:
        end = "bottom" if self.from_end else "top"
        places = _places(self.start, self.stop) or "1st "
        rows = "rows" if self.stop - self.start > 1 else "row"
        return f"{self.shown} of the {places}{rows} from the {end}{in_words(self.where)}"

    def run(self, table: Table) -> Result:
        rows = rows_meeting(table, self.where)
        chosen = (rows[::-1] if self.from_end else rows)[self.start : self.stop]
        return Result(self.shown.of(chosen), chosen)


@dataclass(frozen=True)
class Grouped:
    """The groups with the highest or lowest figure; or, with `is_high` None, every group's figure."""

    group: Shown
    measure: Measure
    is_high: bool | None
    where: Where
    start: int = 0
    stop: int = 1
    kind = "group"

    def __str__(self) -> str:
        if self.is_high is None:
            return f"{self.measure} for each value of {self.group}{in_words(self.where)}"
        place = f"{_places(self.start, self.stop)}{'highest' if self.is_high else 'lowest'}"
        return f"{self.group} with the {place} {str(self.measure).removeprefix('the ')}{in_words(self.where)}"

    def run(self, table: Table) -> Result:
        rows, labels = rows_meeting(table, self.where), self.group.labels()
        if self.is_high is None and self.group.grain:
            rows = rows.take(pc.array_sort_indices(self.group.column.values.take(rows)))
        figures = self.measure.by_group(table, rows, labels)
        if self.is_high is None:
            return Result(_listed(self._with_figures(figures, figures)), rows)
        ranked = sorted(figures, key=figures.__getitem__, reverse=self.is_high)
        wanted = {figures[name] for name in ranked[self.start : self.stop]}
        chosen = [name for name in ranked if figures[name] in wanted]
        if len(chosen) == len(ranked) > self.stop:
            raise DeclinedError(f"{self.measure} is the same for every value of {self.group}")
        return Result(_listed(chosen), rows, ", ".join(self._with_figures(ranked[: self.stop + 2], figures)))

    def _with_figures(self, names: Iterable[str], figures: dict[str, float]) -> list[str]:
        return [f"{name}: {self.measure.text(figures[name])}" for name in names]


def _listed(texts: Iterable[str]) -> str:
    found = list(texts)
    if not found:
        raise DeclinedError("no row meets the conditions")
    if len(found) > MAX_LISTED:
        raise DeclinedError(
            f"the list has {len(found):,} entries, and the limit is {MAX_LISTED:,}. Add a condition"
        )
    return ", ".join(found)


def _places(start: int, stop: int) -> str:
    if stop - start > 1:
        return f"{stop} "
    return f"{stop}{'nd' if stop == 2 else 'rd' if stop == 3 else 'th'} " if start else ""
