"""Telling an infobox or a form, whose rows are names and their values, from a table of two columns."""

from collections.abc import Sequence

from comboqa.passages.table_cells import Row, has_digit, value_of

_KEY_HEADERS = frozenset({"key", "field", "property", "attribute", "setting", "parameter", "option"})
_VALUE_HEADERS = frozenset({"value", "values", "detail", "details"})


def is_key_value(block: Sequence[Row]) -> bool:
    pairs = [row for row in block if not row.lone_text]
    if len(pairs) < 2 or len({tuple(row.filled) for row in pairs}) > 1 or len(pairs[0].filled) != 2:
        return False
    if is_value_header(pairs[0]):
        return len({row.texts[row.filled[0]] for row in pairs}) == len(pairs)
    if block[0].is_header or block[0].lone_text:
        return False
    names, values = ([row.texts[column] for row in pairs] for column in pairs[0].filled)
    if all(row.has_stub for row in pairs) or all(name.endswith(":") for name in names):
        return True
    # A column holds one kind of value, with the odd exception. A form holds all kinds.
    kinds = {value_of(value) for value in values[1:]} - {"blank"}
    is_named = len(set(names)) == len(names) and all(value_of(name) == "text" for name in names)
    commonest = max(sum(value_of(value) == kind for value in values[1:]) for kind in kinds) if kinds else 0
    is_odd_pair = (
        len(kinds) == 2 and kinds != {"year", "number"} and ("date" in kinds or has_digit(values[0]))
    )
    is_mixed = is_odd_pair or (len(kinds) >= 3 and "text" in kinds)
    return is_named and is_mixed and commonest <= 0.7 * (len(values) - 1)


def is_value_header(row: Row) -> bool:
    names = [text.casefold() for text in row.texts if text]
    return names[0] in _KEY_HEADERS and names[-1] in _VALUE_HEADERS
