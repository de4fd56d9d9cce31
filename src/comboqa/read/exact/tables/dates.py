"""Dates in cells and in questions. A date is the number YYYYMMDD, with zeros for what is not given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from comboqa.sources.number_formats import MONTHS

YEAR, MONTH = 10_000, 100

_MONTHS = {name[:size].lower(): at for at, name in enumerate(MONTHS, 1) for size in (None, 3)} | {"sept": 9}
_M = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_D = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|\.)?"
_Y = r"(?P<year>[12]\d{3})"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_Y}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_Y}-(?P<month>0[1-9]|1[0-2])",
        rf"(?P<month>\d\d?)/{_Y}",
        rf"{_D}(?: of)?[ -]{_M}(?:,?[ -](?P<year>\d{{4}}|\d\d))?",
        rf"{_M} {_D}(?:(?:, ?| ){_Y})?",
        rf"{_M}-(?P<year>\d\d)",
        rf"{_M}(?:(?:,| of)?[ -]{_Y})?",
        _Y,
    )
]
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_SEASON = re.compile(rf"{_Y} ?[-–—/] ?(?:\d{{4}}|\d\d|present)?")
_TRIMMINGS = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?:,? |(?<=\d)t)\d\d?:\d\d.*| ?[(\[*†].*"
)
_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([ap]m)?")
_QUARTER = re.compile(
    r"(?:(?P<before>\d{4})[ -])?(?:(?P<letter>[qh])(?P<number>[1-4])|(?P<nth>first|second|third|fourth|last|"
    r"1st|2nd|3rd|4th) (?P<part>quarter|half))(?:(?: of| in|,)?[ -](?P<after>\d{4}))?"
)
_NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_DECADE = re.compile(r"([12]\d\d0)'?s")
_YEARS = re.compile(r"([12]\d{3})[-–]([12]\d{3})")
_RELATIVE = re.compile(r"(this|last|next) (year|quarter|month|week)|today|yesterday")


@dataclass(frozen=True, slots=True)
class Period:
    """From one date to another, both included. Without years, it comes back every year."""

    start: int
    end: int

    @property
    def has_year(self) -> bool:
        return self.start >= YEAR

    @property
    def is_whole_years(self) -> bool:
        return self.start % YEAR == 0


def read_dates(texts: Sequence[str]) -> tuple[list[float | None], bool]:
    """The cells' dates, with the time as a fraction; and whether days and months cannot be told apart."""
    plain = [_TRIMMINGS.sub("", text.casefold()) for text in texts]
    numeric = [found for text in plain if (found := _NUMERIC.fullmatch(text))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric)
    month_first = any(int(found[3]) > 12 for found in numeric)
    # "2010-11" is a season among "2014-15" and the like, and otherwise a month.
    has_seasons = any(_SEASON.fullmatch(text) and not read_date(text, day_first) for text in plain)
    dates: list[float | None] = []
    for text, whole in zip(plain, texts, strict=True):
        season = _SEASON.fullmatch(text) if has_seasons else None
        day = int(season["year"]) * YEAR if season else read_date(text, day_first) or _quarter_start(text)
        dates.append(day + _time_of_day(whole) if day else None)
    return dates, day_first == month_first and any(found[1] != found[3] for found in numeric)


def read_date(text: str, day_first: bool) -> int | None:
    if numeric := _NUMERIC.fullmatch(text):
        first, second = int(numeric[1]), int(numeric[3])
        day, month = (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
        return _date(numeric[4], month, day)
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            parts = found.groupdict()
            month = _MONTHS[parts["name"]] if "name" in parts else int(parts.get("month") or 0)
            return _date(parts.get("year") or "", month, int(parts.get("day") or 0))
    return None


def read_period(text: str, today: date) -> Period | None:
    """The stretch of time that some words of a question name. "3/4/2024" names none, being two."""
    if relative := _RELATIVE.fullmatch(text):
        return _relative(relative[1] or text, relative[2] or "day", today)
    if decade := _DECADE.fullmatch(text):
        return Period(int(decade[1]) * YEAR, (int(decade[1]) + 10) * YEAR - 1)
    if (years := _YEARS.fullmatch(text)) and int(years[2]) > int(years[1]) + 1:
        return Period(int(years[1]) * YEAR, (int(years[2]) + 1) * YEAR - 1)
    if quarter := _quarter(text):
        return quarter
    found = read_date(text, day_first=True)
    if not found or (found != read_date(text, day_first=False) and "." not in text):
        return None
    return Period(found, found + (0 if found % MONTH else MONTH - 1 if found % YEAR else YEAR - 1))


def date_text(value: float) -> str:
    """ "2024", "March 2024" or "5 March 2024". A period's end, such as 20240399, reads as its month."""
    year, rest = divmod(int(value), YEAR)
    month, day = divmod(rest, MONTH)
    parts = (day if day <= 31 else 0, MONTHS[month - 1] if 1 <= month <= 12 else "", year)
    return " ".join(str(part) for part in parts if part)


def _date(year: str, month: int, day: int) -> int | None:
    if month > 12 or day > 31:
        return None
    # Two digits are read as spreadsheets read them.
    number = int(year or 0) + ((2000 if int(year) < 50 else 1900) if len(year) == 2 else 0)
    return number * YEAR + month * MONTH + day


def _time_of_day(text: str) -> float:
    found = _TIME.search(text.casefold()) if ":" in text else None
    if not found:
        return 0.0
    hour = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1]) % 24
    return (hour * 3600 + int(found[2]) % 60 * 60 + int(found[3] or 0) % 60) / 86_400


def _quarter(text: str) -> Period | None:
    found = _QUARTER.fullmatch(text)
    if not found:
        return None
    months = 6 if found["letter"] == "h" or found["part"] == "half" else 3
    number = int(found["number"] or _NTH.get(found["nth"], 12 // months))
    year = int(found["before"] or found["after"] or 0)
    return _months(year, number * months - months + 1, months) if number * months <= 12 else None


def _quarter_start(text: str) -> int | None:
    quarter = _quarter(text)
    return quarter.start if quarter else None


def _months(year: int, first: int, count: int) -> Period:
    return Period(year * YEAR + first * MONTH, year * YEAR + (first + count) * MONTH - 1)


def _relative(which: str, unit: str, today: date) -> Period:
    step = {"last": -1, "yesterday": -1, "next": 1}.get(which, 0)
    if unit == "year":
        return Period((today.year + step) * YEAR, (today.year + step + 1) * YEAR - 1)
    if unit in ("quarter", "month"):
        months = 3 if unit == "quarter" else 1
        year, first = divmod(((today.year * 12 + today.month - 1) // months + step) * months, 12)
        return _months(year, first + 1, months)
    days = 7 if unit == "week" else 1
    start = today + timedelta(step * days - today.weekday() % days)
    return Period(*(int(f"{day:%Y%m%d}") for day in (start, start + timedelta(days - 1))))
