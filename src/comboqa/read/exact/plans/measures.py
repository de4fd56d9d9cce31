"""One figure from some rows: a count, a sum, an average."""

from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.plans.checks import checked_values
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.numbers import number_text, quotient_text
from comboqa.read.exact.tables.table import Table

Function = Literal["count", "count_distinct", "sum", "mean", "median", "min", "max"]

_WORDS = {
    "count_distinct": "the number of different values of",
    "sum": "the sum of",
    "mean": "the average of",
    "median": "the median of",
    "min": "the lowest",
    "max": "the highest",
}
# Floats that differ by less than this are one number, summed in two orders.
_DECIMALS = 7


@dataclass(frozen=True)
class Measure:
    function: Function
    column: Column | None = None
    """None for a count of rows."""

    def __str__(self) -> str:
        return f"{_WORDS[self.function]} {self.column.name}" if self.column else "the number of rows"

    @property
    def is_count(self) -> bool:
        return self.function in ("count", "count_distinct")

    def of(self, table: Table, rows: pa.Array) -> float:
        values = self._inputs(table, rows)
        if self.function == "median":
            found = pc.quantile(values, 0.5)[0].as_py()
        else:
            found = pc.call_function(self.function, [values]).as_py()
        if found is None and (self.function != "sum" or len(rows)):
            raise DeclinedError(f"no row that meets the conditions has a figure for {self}")
        return round(float(found or 0), _DECIMALS)

    def by_group(self, table: Table, rows: pa.Array, groups: pa.Array) -> dict[str, float]:
        """In the order in which the groups first appear."""
        grouped = pa.table({"group": groups.take(rows), "value": self._inputs(table, rows)}).drop_null()
        function = "list" if self.function == "median" else self.function
        found = grouped.group_by("group", use_threads=False).aggregate([("value", function)])
        values = found[f"value_{function}"].to_pylist()
        if self.function == "median":
            values = [pc.quantile(each, 0.5)[0].as_py() for each in values]
        figures = (round(float(value), _DECIMALS) for value in values)
        return dict(zip(found["group"].to_pylist(), figures, strict=True))

    def text(self, value: float) -> str:
        if self.is_count or not self.column:
            return number_text(value, 0)
        figures = self.column.figures
        if self.function in ("mean", "median") and not figures.clock_parts:
            text = quotient_text(value, figures.decimals)
        else:
            text = number_text(value, figures.decimals, figures.clock_parts)
        return f"{text}%" if self.column.unit == "%" else text

    def _inputs(self, table: Table, rows: pa.Array) -> pa.Array:
        if not self.column:
            return rows
        if self.is_count:
            return self.column.labels.take(rows)
        if self.column.is_date and self.function not in ("min", "max"):
            raise DeclinedError(f"{self.column.name} holds dates, which cannot be added")
        return checked_values(table, self.column, rows)
