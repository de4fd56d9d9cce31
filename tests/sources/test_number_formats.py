from datetime import date, datetime, time, timedelta

import pytest

from comboqa.sources.number_formats import shown

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (12.0, "General", "12"),
        (4006381333931.0, "General", "4006381333931"),
        (True, "General", "TRUE"),
        (0.15, "0%", "15%"),
        (-0.0725, "0.0%", "-7.3%"),
        (420, "00000", "00420"),
        (78051120, "000-00-0000", "078-05-1120"),
        (7, '"INV-"0000', "INV-0007"),
        (2.675, "0.00", "2.68"),
        (0, "#,##0", "0"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (1234567, '0.0,,"M"', "1.2M"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1234.5, ACCOUNTING, "$1,234.50"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (-5, "0;[Red]0", "-5"),
        (12345, "0.00E+00", "1.23E+04"),
        (2.5, "# ?/?", "2.5"),
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
        (date(2024, 3, 5), "dddd, mmmm d, yyyy", "Tuesday, March 5, 2024"),
        (date(2024, 3, 5), "[$-409]mmm\\-yy;@", "Mar-24"),
        (datetime(2024, 3, 5, 14, 6, 59, 999_000), "yyyy-mm-dd hh:mm", "2024-03-05 14:07"),
        (time(14, 7), "h:mm AM/PM", "2:07 PM"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30"),
    ],
)
def test_a_value_reads_as_its_format_shows_it(value, number_format, expected):
    assert shown(value, number_format) == expected
