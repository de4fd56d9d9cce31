"""A spreadsheet's value as its number format shows it (ECMA-376, part 1, 18.8.31)."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|[#0?.][#0?,.]*(?:e[-+]0+)?|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_DIGITS = re.compile(r"[#0?,.]*[#0?][#0?,.]*(e[-+]0+)?", re.IGNORECASE)
# Each computer shows these in its own regional order, so they are written as ISO 8601.
_REGIONAL = re.compile(r"general|mm-dd-yy|m/d/yy( h:mm)?|\[\$-(f800|x-sysdate)\].*", re.IGNORECASE)
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WIDE_ENOUGH = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    """Colours, padding and conditions are left out; a fraction is written as a decimal."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _general(value) if number_format in ("General", "@", "") else _number(value, number_format)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        text = f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}"
        return f"{text}:{seconds:02}" if "s" in number_format.lower() else text
    if isinstance(value, time):
        return _moment(datetime.combine(date(1900, 1, 1), value), number_format)
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return _moment(moment, number_format)
    return str(value)


def _general(value: float) -> str:
    """A spreadsheet keeps 15 digits, which hides the error in 0.1 + 0.2."""
    return str(value) if isinstance(value, int) else f"{Decimal(f'{value:.15g}'):f}"


@lru_cache(maxsize=1024)
def _sections(number_format: str) -> list[list[str]]:
    """The tokens for positive numbers, then for negative ones and for zero, if those differ."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _number(value: float, number_format: str) -> str:
    sections = _sections(number_format)
    has_condition = any(token[:2] in ("[<", "[>", "[=") for token in sections[0])
    if has_condition or "?/" in number_format or "#/" in number_format:
        return _general(value)
    index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens = sections[index]
    size = Decimal(_general(abs(value))) * 100 ** tokens.count("%")
    runs = [at for at, token in enumerate(tokens) if _DIGITS.fullmatch(token)]
    pieces = [
        _general(abs(value)) if token.lower() in ("general", "@") else _literal(token) for token in tokens
    ]
    if len(runs) == 1 and tokens[runs[0]].count(".") <= 1:
        pieces[runs[0]] = _digits(size, tokens[runs[0]])
    elif runs:
        _fill(pieces, runs, f"{size:.0f}")
    text = "".join(pieces).strip()
    # Where only the colour red says that a number is negative, the text needs a sign.
    is_unsigned = index == 0 or (bool(runs) and not {"-", "(", "−"} & set(text) and _is_coloured(tokens))
    return f"-{text}" if value < 0 and is_unsigned else text


def _is_coloured(tokens: Sequence[str]) -> bool:
    return any(token[0] == "[" and token[1:2].isalpha() for token in tokens)


def _digits(size: Decimal, pattern: str) -> str:
    mantissa, is_scientific, _ = pattern.upper().partition("E")
    whole, _, fraction = mantissa.rstrip(",").partition(".")
    if is_scientific:
        return f"{float(size):.{len(fraction)}E}"
    # Each comma after the digits divides by a thousand.
    size = size.scaleb(-3 * (len(mantissa) - len(mantissa.rstrip(","))))
    size = _WIDE_ENOUGH.quantize(size, Decimal(1).scaleb(-len(fraction)))
    before, _, after = format(size, ",f" if "," in whole else "f").partition(".")
    before = before.lstrip("0").zfill(whole.count("0"))
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{before}.{after}" if after else before or ("0" if "#" in whole else "")


def _fill(pieces: list[str], runs: Sequence[int], digits: str) -> None:
    """Deal the digits, from the right, into a pattern such as 000-00-0000."""
    for at in reversed(runs):
        filled = ""
        for mark in reversed(pieces[at]):
            if mark in "#0?":
                filled = (digits[-1:] or ("0" if mark == "0" else "")) + filled
                digits = digits[:-1]
            else:
                filled = mark + filled
        pieces[at] = digits + filled if at == runs[0] else filled


def _moment(moment: datetime, number_format: str) -> str:
    moment = (moment + timedelta(milliseconds=500)).replace(microsecond=0) if moment.year < 9999 else moment
    if _REGIONAL.fullmatch(number_format):
        return moment.isoformat(" ", "minutes") if "h" in number_format else moment.date().isoformat()
    tokens = _sections(number_format)[0]
    codes = [token.lower() for token in tokens]
    is_twelve_hour = "am/pm" in codes or "a/p" in codes
    fields = [at for at, code in enumerate(codes) if code[0] in "ymdhs"]
    pieces = [_literal(token) for token in tokens]
    for before, at, after in zip([None, *fields], fields, [*fields[1:], None], strict=False):
        is_minute = (before is not None and codes[before][0] == "h") or (
            after is not None and codes[after][0] == "s"
        )
        pieces[at] = _date_field(moment, codes[at], is_minute=is_minute, is_twelve_hour=is_twelve_hour)
    for at, code in enumerate(codes):
        if code in ("am/pm", "a/p"):
            pieces[at] = "AM" if moment.hour < 12 else "PM"
        elif _DIGITS.fullmatch(code):
            pieces[at] = ""
    return "".join(pieces).strip()


def _date_field(moment: datetime, code: str, *, is_minute: bool, is_twelve_hour: bool) -> str:
    if code[0] == "y":
        return str(moment.year)[-2 if len(code) <= 2 else 0 :]
    if code[0] in "md" and len(code) > 2:
        name = MONTHS[moment.month - 1] if code[0] == "m" else _DAYS[moment.weekday()]
        return name if len(code) == 4 else name[:3]
    number = {
        "m": moment.minute if is_minute else moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if is_twelve_hour else moment.hour,
        "s": moment.second,
    }[code[0]]
    return str(number).zfill(min(len(code), 2))
