"""A column's cells as numbers, read as the sheet means them, and numbers back as text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9, "trillion": 1e12}
CURRENCY = (
    r"(?:[A-Z]{1,2} ?)?[$€£¥₹₩₽₺₪]|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|BRL|[Kk]r\.?|Rs\.?"
)

_FIGURE = re.compile(
    rf"[~≈=]? ?(?P<open>\()?(?P<sign>[-−–+])? ?(?P<currency>{CURRENCY})? ?(?P<inner>[-−(])? ?"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)(?P<power>[eE][-+]?\d{1,2})?"
    r"(?P<close> ?\)|-$)?\.? ?"
    r"(?P<unit>[%°$€£¥₹₩₽₺₪]?(?:[^\W\d][\w/]{0,11}(?: [^\W\d]\w{0,11})?)?)(?P<rest>.*)"
)
_PLAIN = re.compile(r"([$€£]?)((?:\d+|\d{1,3}(?:,\d{3})+)(?:\.(\d+))?)")
"""Most cells are such, and are read several times as fast this way."""
_REMARK = re.compile(r"[.)]?[ *†‡]*(?:[(\[].*|/ [\d,]+|[+,] ?\d+(?: days)?)?")
_CLOCK = re.compile(r"\d+(?::[0-5]\d){1,2}(?:\.\d+)?")
_POINT_DECIMAL = re.compile(r"(?:\d+|\d{1,3}(?:,\d\d\d?)*,\d{3})?(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_GROUPING = re.compile("[ '’]")
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})


@dataclass(frozen=True, slots=True)
class Figures:
    """What some cells say. Each list has an entry for each cell."""

    values: list[float | None]
    units: list[str]
    decimals: int
    clock_parts: int = 0
    """2 for "7:30" and 3 for "1:07:30", whose values count the last part; 0 for plain numbers."""


def decimal_comma_votes(texts: Sequence[str]) -> int:
    """How many more of the cells can only have a decimal comma than can only have a decimal point."""
    digits = (_GROUPING.sub("", found["digits"]) for text in texts if (found := _FIGURE.match(text)))
    return sum(bool(_COMMA_DECIMAL.fullmatch(each)) - bool(_POINT_DECIMAL.fullmatch(each)) for each in digits)


def read_figures(texts: Sequence[str], decimal_comma: bool) -> Figures:
    clocks = [text for text in texts if ":" in text and _CLOCK.fullmatch(text)]
    if 2 * len(clocks) > len(texts):
        return _read_clocks(texts, max(text.count(":") for text in clocks) + 1)
    read = [read_figure(text, decimal_comma) or (None, "", 0) for text in texts]
    decimals = max((places for _, _, places in read), default=0)
    return Figures([value for value, _, _ in read], [unit for _, unit, _ in read], decimals)


def read_figure(text: str, decimal_comma: bool = False) -> tuple[float, str, int] | None:
    """The value, its unit, and its number of decimals. A remark in brackets may follow the number."""
    if text.isdecimal():
        return float(text), "", 0
    if not decimal_comma and (plain := _PLAIN.fullmatch(text)):
        return float(plain[2].replace(",", "")), plain[1], len(plain[3] or "")
    found = _FIGURE.fullmatch(text)
    if not found or not _REMARK.fullmatch(found["rest"]):
        return None
    digits = _with_point(_GROUPING.sub("", found["digits"]), decimal_comma)
    if digits is None:
        return None
    value, places = float(digits + (found["power"] or "")), len(digits.partition(".")[2])
    places = max(0, places - int((found["power"] or "e0")[1:]))
    word, _, after = found["unit"].partition(" ")
    scale = 1e6 if word in ("m", "M") and found["currency"] else SCALES.get(word.lower())
    unit = after if scale else found["unit"]
    is_bracketed = found["open"] or found["inner"] == "("
    if is_bracketed or found["close"] == "-" or found["inner"] or (found["sign"] or "+") != "+":
        value = -value
    unit = found["currency"] or ("" if unit in _ORDINAL_ENDINGS else unit)
    return (round(value * scale, places) if scale else value), unit, places


def read_clock(text: str) -> float | None:
    if not _CLOCK.fullmatch(text):
        return None
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def commonest_unit(units: Sequence[str]) -> str:
    return next((unit for unit, _ in Counter(units).most_common(2) if unit), "")


def number_text(value: float, decimals: int, clock_parts: int = 0) -> str:
    """Without separators, so that a program can read it. A whole number has no decimals."""
    if clock_parts:
        rest, last = divmod(round(value, decimals), 60)
        leading = divmod(int(rest), 60) if clock_parts == 3 else (int(rest),)
        width = 2 + (decimals and decimals + 1)
        return ":".join(
            [str(leading[0]), *(f"{part:02}" for part in leading[1:]), f"{last:0{width}.{decimals}f}"]
        )
    value = round(float(value), decimals)
    return str(int(value)) if value.is_integer() else f"{value:.{decimals}f}"


def quotient_text(value: float, decimals: int = 0) -> str:
    """An average or a share: to two decimals at least, and to three significant digits."""
    leading_zeros = -int(f"{value:e}".partition("e")[2])
    text = number_text(value, max(decimals, 2, leading_zeros + 2))
    whole, _, fraction = text.partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(min(decimals, 2), '0')}" if fraction else text


def _with_point(digits: str, decimal_comma: bool) -> str | None:
    is_comma, is_point = _COMMA_DECIMAL.fullmatch(digits), _POINT_DECIMAL.fullmatch(digits)
    if is_comma and (decimal_comma or not is_point):
        return digits.replace(".", "").replace(",", ".")
    return digits.replace(",", "") if is_point else None


def _read_clocks(texts: Sequence[str], parts: int) -> Figures:
    values = [read_clock(text) for text in texts]
    places = (len(text.partition(".")[2]) for text, value in zip(texts, values, strict=True) if value)
    return Figures(values, [""] * len(texts), max(places, default=0), parts)
