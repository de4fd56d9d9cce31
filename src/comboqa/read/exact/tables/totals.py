"""Telling the rows that sum up others from the rows of data."""

import math
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

_TOTAL = r"(grand |sub[- ]?)?totals?|sum|summe|gesamt|totaal|totale"
_EXACTLY = rf"^\W*({_TOTAL}|average|avg|mean|median|overall|career|combined)\W*(\(.*\))?$"
_PARTLY = rf"^({_TOTAL}|all)\b|\b({_TOTAL})\W*$"


def summary_rows(labels: Sequence[pa.Array], figures: Sequence[pa.Array]) -> set[int]:
    """The positions of totals, subtotals and averages, given the columns of words and of figures.

    A word alone does not decide, since Total is also a company. The row must add up the rows above it, or
    leave empty the other columns of words.
    """
    if not labels:
        return set()
    exactly, partly = _matching(labels, _EXACTLY), _matching(labels, _PARTLY)
    last = len(labels[0]) - 1
    is_unlabelled = not any(column[last].as_py() for column in labels)
    named = exactly | partly | ({last} if is_unlabelled and last > 1 else set())
    # Running sums make each test cheap, however many rows are called "Total".
    values = [column.fill_null(0.0).to_numpy() for column in figures]
    running = [column.cumsum() - column for column in values]
    set_aside, start = [0.0] * len(values), 0
    found: set[int] = set()
    for row in sorted(named | {last}):
        cells = [column[row].as_py() for column in labels]
        is_bare = len(set(cells) - {"", "-", "–", "—"}) == 1 and (len(cells) > 1 or row in exactly)
        sums = [
            (own[row], (above[row] - above[start], above[row] - aside))
            for own, above, aside in zip(values, running, set_aside, strict=True)
            if own[row]
        ]
        matches = sum(any(math.isclose(own, each, rel_tol=2e-3) for each in both) for own, both in sums)
        adds_up = 2 * matches >= len(sums) > 0 and (row > 1 or row in exactly)
        # Under any other label, the last row must add up in several columns, since one may be chance.
        if (is_bare or adds_up) if row in named else (adds_up and matches > 1 and row > 2):
            found.add(row)
            set_aside = [aside + own[row] for aside, own in zip(set_aside, values, strict=True)]
            start = row + 1
    return found


def _matching(columns: Sequence[pa.Array], pattern: str) -> set[int]:
    masks = (pc.match_substring_regex(column, pattern, ignore_case=True) for column in columns)
    return {row for mask in masks for row in pc.indices_nonzero(mask).to_pylist()}
