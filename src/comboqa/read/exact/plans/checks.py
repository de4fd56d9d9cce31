"""Cells that would make a result wrong without a sign: unreadable ones, mixed units, unclear dates."""

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table


def checked_values(table: Table, column: Column, rows: pa.Array) -> pa.Array:
    """The rows' numbers or dates, unless one cannot be read or they are in several units."""
    require_comparable(column)
    require_readable(table, column, rows)
    if column.is_number:
        codes = column.codes.take(rows).unique().to_pylist()
        _require_one(column, {column.figures.units[code].casefold().removesuffix("s") for code in codes})
    # A header such as "Amount (EUR)" settles the currency, whatever another column says.
    if column.is_money and column.words == column.all_words:
        for currency in (each for each in table.columns if each.words == ("currency",)):
            _require_one(column, set(currency.labels.take(rows).drop_null().unique().to_pylist()))
    return column.values.take(rows)


def require_comparable(column: Column) -> None:
    if column.is_text:
        raise DeclinedError(f"{column.name} does not hold numbers or dates")
    if column.has_unclear_dates:
        raise DeclinedError(
            f"the dates under {column.name}, such as {column.sample[0]}, could have the day or the month "
            "first. Write them as YYYY-MM-DD"
        )


def require_readable(table: Table, column: Column, rows: pa.Array) -> None:
    """A word such as "pending" is a gap. A cell such as "10-12" is a figure, which must not be lost."""
    unread = rows.filter(pc.and_(column.values.take(rows).is_null(), column.filled.take(rows)))
    with_digits = unread.filter(pc.match_substring_regex(column.cells.take(unread), r"\d"))
    if len(with_digits):
        row, kind = with_digits[0].as_py(), "date" if column.is_date else "number"
        cell = column.cells[row].as_py()[:60]
        raise DeclinedError(f"“{cell}” under {column.name} ({table.locations[row]}) is not one {kind}")


def _require_one(column: Column, units: set[str]) -> None:
    if len(named := sorted(units - {""})) > 1:
        raise DeclinedError(
            f"{column.name} mixes {named[0]} and {named[1]}. Ask about one of them, or convert them"
        )
