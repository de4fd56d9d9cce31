"""Telling a table's titles and headers from its data, by looking at its first rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from comboqa.passages.table_cells import Row, Value, column_values, has_digit, value_of
from comboqa.passages.table_forms import is_key_value, is_value_header

MAX_HEADER_ROWS = 5
MAX_LABEL_WORDS = 15
"""A lone cell that is longer is a note, not the name of a column or a section."""

_UNIT_SIGNS = frozenset("$€£¥%‰°")


@dataclass(frozen=True, slots=True)
class Head:
    """What stands above a table's data."""

    length: int
    """How many rows that is, empty ones included."""
    titles: Sequence[Row] = ()
    headers: Sequence[Row] = ()
    labels: tuple[str, ...] = ()
    """For each column, its stacked headers joined."""
    values: Sequence[Value] = field(default_factory=list)
    """What each column holds."""
    is_key_value: bool = False
    """An infobox or a form: each row is a name and its value."""
    has_sections: bool = False
    """The rows open with a lone cell that names those below it."""
    has_groups: bool = False
    """The first column names a run of rows in the first of them only, as an exported merged cell does."""

    @property
    def indent(self) -> int:
        """How many columns of the sheet lie to the left of the table."""
        columns = zip_longest(self.labels, self.values)
        return next(
            (at for at, (label, value) in enumerate(columns) if label or value not in (None, "blank")), 0
        )

    @property
    def width(self) -> int:
        return max(len(self.labels), len(self.values))


def find_head(rows: Sequence[Row]) -> Head:
    """Find the head of the table that starts at the first of these rows."""
    full = [position for position, row in enumerate(rows) if any(row.texts) and not row.lone_text]
    if not full:
        return _head_of_one_column(rows)
    start = _skip_titles(rows, full)
    titles = [row for row in rows[:start] if any(row.texts)]
    block = _first_block(rows[start:])
    if is_key_value(block):
        values: list[Value] = ["text" if text else "blank" for text in block[0].texts]
        return Head(start + is_value_header(block[0]), titles, values=values, is_key_value=True)
    headers = _headers(block)
    end = next(at + 1 for at, row in enumerate(rows) if row is headers[-1]) if headers else start
    labels, body = _labels(headers), block[len(headers) :]
    has_sections, has_groups = _has_sections(labels, rows[end:]), _has_groups(labels, body)
    return Head(end, titles, headers, labels, _values(body), has_sections=has_sections, has_groups=has_groups)


def continues(head: Head, row: Row) -> bool:
    """Whether a row that follows an empty one plainly belongs to the table above."""
    if row.is_header:
        return False
    as_header, as_data = _votes(row, head.values)
    return as_data > 0 and as_data >= as_header and row.filled[-1] < head.width


def starts_table(head: Head, rows: Sequence[Row]) -> bool:
    """Whether these rows, which follow an empty one, are another table than the one under `head`."""
    found = find_head(rows)
    if not found.headers:
        return found.is_key_value and not head.is_key_value and head.width > 2
    if found.labels == head.labels or found.length == len(rows) or not any(rows[found.length].texts):
        return False
    header = found.headers[-1]
    as_header, as_data = _votes(header, found.values)
    if header.is_header or (as_header and not as_data):
        return True
    if len(found.labels) > head.width or _votes(rows[found.length], head.values)[0] > 0:
        return True
    if _names_codes(header, _first_block(rows[found.length :])):
        return True
    # With nothing but words above and below, only a title tells two tables apart, and it may be a section's.
    is_titled_alike = bool(head.titles) and not head.has_sections
    return bool(found.titles) and (found.width != head.width or is_titled_alike)


def _names_codes(row: Row, below: Sequence[Row]) -> bool:
    """Whether a cell of words stands over a column in which every cell has a digit: "Plate", "AB 12"."""
    columns = zip(row.texts, *(each.texts for each in below), strict=False)
    return len(below) > 1 and any(
        value_of(top) == "text" and not has_digit(top) and all(map(has_digit, rest)) for top, *rest in columns
    )


def _has_groups(labels: Sequence[str], body: Sequence[Row]) -> bool:
    """A column that merely lacks some values has few gaps, or values that come back."""
    if not body or not any(labels) or any(row.lone_text for row in body):
        return False
    column = _label_column(body)
    names = [row.texts[column] for row in body]
    given = [name for name in names if name]
    return (
        bool(names[0])
        and any(labels[: column + 1])
        and len(set(given)) == len(given) <= 0.6 * len(names)
        and sum(bool(name) and not following for name, following in pairwise(names)) > 1
        and all(value_of(name) != "number" for name in given)
    )


def _has_sections(labels: Sequence[str], rows: Sequence[Row]) -> bool:
    """Under a header such as "Name", a single lone cell is more likely a row of which little is known."""
    body = [row for row in rows if any(row.texts)]
    if not body or not body[0].lone_text:
        return False
    is_named = any(labels[: body[0].filled[0] + 1])
    return not is_named or any(row.lone_text for row in body[1:])


def _head_of_one_column(rows: Sequence[Row]) -> Head:
    said = [(at, row) for at, row in enumerate(rows) if any(row.texts)]
    if len(said) < 2:
        return Head(0)
    at, first = said[0]
    text = first.lone_text
    if first.is_header or (value_of(text) == "text" and len(text.split()) <= MAX_LABEL_WORDS):
        return Head(at + 1, headers=[first], labels=_labels([first]))
    return Head(0)


def _skip_titles(rows: Sequence[Row], full: Sequence[int]) -> int:
    """Where the header, or else the data, begins."""
    start = full[0]
    for above, below in pairwise(full):
        if not _is_preamble(rows[above], rows[below], is_apart=below > above + 1):
            break
        start = below
    # A lone cell over some of the columns, and not the first, is the top of a stacked header.
    while start and rows[start - 1].lone_text and rows[start - 1].filled[0] > _label_column(rows[start:]):
        start -= 1
    if start and _is_lone_header(rows[start - 1], rows[start]):
        start -= 1
    return start


def _is_preamble(row: Row, following: Row, *, is_apart: bool) -> bool:
    """A line such as "Exported:, 3 May" above a wider table."""
    filled, wider = row.filled, following.filled
    if row.is_header or row.has_span or len(filled) >= len(wider) or filled[-1] - filled[0] >= len(filled):
        return False
    opening = row.texts[filled[0]]
    stands_out = (
        is_apart or 2 * len(filled) <= len(wider) or opening.endswith(":") or opening.startswith("# ")
    )
    return stands_out and filled[0] <= wider[0] and "number" not in map(value_of, following.texts)


def _is_lone_header(row: Row, following: Row) -> bool:
    """A marked header row in which only the first column has a name."""
    return row.is_header and not row.has_span and len(row.texts) > 1 and not following.is_header


def _label_column(rows: Sequence[Row]) -> int:
    return min(row.filled[0] for row in rows if any(row.texts))


def _first_block(rows: Sequence[Row]) -> list[Row]:
    """The rows that say something, up to a gap after which another table may follow."""
    block: list[Row] = []
    for row in rows:
        if any(row.texts):
            block.append(row)
        elif sum(not each.lone_text for each in block) >= 2 and not block[-1].is_header:
            break
    return block


def _headers(block: Sequence[Row]) -> list[Row]:
    count = next((at for at, row in enumerate(block) if not row.is_header), len(block))
    if count == len(block):
        count = 1
    while count > 1 and block[count - 1].lone_text and block[count - 1].texts[0]:
        count -= 1  # The label of the first section is marked like a header.
    if not count:
        if _is_data(block[0], block[1:]):
            return []
        count = 1
    while count < min(MAX_HEADER_ROWS, len(block) - 1) and _is_subheader(block, count):
        count += 1
    return list(block[:count])


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a table's first row is like the others. When nothing says so, it is the header."""
    if not below or row.filled[0] > _label_column(below):
        return not below
    as_header, as_data = _votes(row, _values(below))
    if as_header or as_data:
        return as_data > as_header and not _is_counting(row)
    # Categories come back further down their column. A header does too, but then as a whole.
    recurring = (
        {
            column
            for column, (own, other) in enumerate(zip(row.texts, each.texts, strict=False))
            if own == other != ""
        }
        for each in below[1:]
    )
    return sum(0 < len(columns) < len(row.filled) for columns in recurring) > 1 and not row.has_span


def _is_counting(row: Row) -> bool:
    """Columns named 1, 2, 3 and so on."""
    numbers = [int(text) for text in row.texts if text.isdecimal() and len(text) <= 4]
    return len(numbers) > 2 and all(later - earlier == 1 for earlier, later in pairwise(numbers))


def _is_subheader(block: Sequence[Row], at: int) -> bool:
    above, row, below = block[at - 1], block[at], block[at + 1 :]
    first = _label_column(block)
    if row.has_stub or (row.lone_text and row.filled[0] == first):
        return False
    as_header, as_data = _votes(row, _values(below))
    if as_data > as_header or (as_data and not _is_counting(row)):
        return False
    pairs = list(zip_longest(above.texts, row.texts, fillvalue=""))
    divides = any(
        top == next_top != "" and "" != low != next_low != ""
        for (top, low), (next_top, next_low) in pairwise(pairs)
    )
    fills_gap = any(low and not top for top, low in pairs[first + 1 :])
    lacks_name = pairs[first][1] in ("", pairs[first][0])
    if as_header:
        return divides or fills_gap or lacks_name
    return lacks_name and (divides or fills_gap)


def _values(rows: Sequence[Row]) -> list[Value]:
    return column_values([row for row in rows if not row.lone_text] or rows)


def _votes(row: Row, values: Sequence[Value]) -> tuple[int, int]:
    """How many of the row's cells look like the name of a column of figures, and how many like a figure."""
    as_header = as_data = 0
    for text, expected in zip(row.texts, values, strict=False):
        found = "text" if text in _UNIT_SIGNS else value_of(text)
        if expected in ("blank", "text") or found == "blank":
            continue
        if found in (expected, "number"):
            as_data += 1
        else:
            as_header += 1
    return as_header, as_data


def _labels(headers: Sequence[Row]) -> tuple[str, ...]:
    levels = [_widened(row, lower) for row, lower in pairwise(headers)] + [row.texts for row in headers[-1:]]
    # Search and the reader both take `unit_price` for one unknown word.
    return tuple(
        " ".join(" ".join(dict.fromkeys(column)).replace("_", " ").split())
        for column in zip_longest(*levels, fillvalue="")
    )


def _widened(row: Row, lower: Row) -> list[str]:
    """A format without merged cells writes a group's name over the first of its columns only."""
    if row.has_span or row.is_header:
        return row.texts
    texts, group = [], ""
    for top, low in zip_longest(row.texts, lower.texts, fillvalue=""):
        group = (top or group) if low else ""
        texts.append(top or group)
    return texts
