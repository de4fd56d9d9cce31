"""Who is what to whom in a row or a fact.

"Name: Anna; Manager: Tomas" has every word of "Who does Anna manage?", and the reader does not tell the two
directions apart. The columns do.
"""

import re
from collections.abc import Sequence

from comboqa.merge.aliases import keys, same_answer
from comboqa.passages.table_wording import Fields
from comboqa.read.question import analyse, missing

_HOLDER = re.compile(r"(er|or| by)$", re.IGNORECASE)
_NESTED = re.compile(
    r"(?:\bthe (\w+(?: \w+)?) of .+?['’]s (\w+(?: \w+)?)|['’]s (\w+)['’]s (\w+(?: \w+)?))\W*$"
)
_OFFERS_CHOICE = re.compile(r"\b(or|and|vs|versus)\b")


def misreads(question: str, answer: str, fields: Fields, title: str, neighbours: Sequence[Fields]) -> bool:
    """Whether this row or fact answers another question in the same words. `neighbours` share its table."""
    plain = question.strip().lower()
    named = [(header, cell) for header, cell in fields if keys(cell) and set(keys(cell)) <= set(keys(plain))]
    if not named:
        return False
    answering = [header for header, cell in fields if same_answer(answer, cell)]
    repeats = set(keys(answer)) <= set(keys(plain)) and not _OFFERS_CHOICE.search(plain)
    return (
        (repeats and not analyse(question).is_yes_or_no(answer))
        or names_the_holder(question, named)
        or (len(named) == 1 and _has_its_own_row(plain, *named[0], neighbours))
        or any(_asks_whom_it_holds(plain, header) for header in answering)
        or _stops_halfway(plain, answering, f"{title} {' '.join(cell for _, cell in fields)}")
    )


def names_the_holder(question: str, fields: Fields) -> bool:
    """Asked for Tomas's manager, a row in which Tomas is the manager is the wrong way round."""
    plain = question.strip().lower()
    for header, cell in fields:
        role, name = re.escape(header.lower()), re.escape(cell.lower())
        owned = rf"^(who|what)( is| was|['’]s) the {role} of {name}\b|\b{name}['’]s {role}\b"
        if header and cell and re.search(rf"{owned}|^(is|was) .+ the {role} of {name}\b", plain):
            return True
    return False


def _has_its_own_row(question: str, header: str, name: str, neighbours: Sequence[Fields]) -> bool:
    """Anna's salary is in the row that Anna heads, not in one where she is only the manager."""
    role = frozenset(keys(header))
    heads = any(row[0][1] == name and row[0][0] != header for row in neighbours if row)
    return heads and missing(role, question) == role


def _asks_whom_it_holds(question: str, header: str) -> bool:
    """ "Whose manager is Tomas?" and "Who does Tomas manage?" are not answered from the Manager column."""
    asked = re.match(r"whose (.+?) (?:is|was)\b", question)
    if not asked and _HOLDER.search(header):
        asked = re.match(r"whom? (?:does|did) .+ (\w+)\W*$", question)
    return bool(asked and keys(header) and not missing(frozenset(keys(header)), asked[1]))


def _stops_halfway(question: str, answering: Sequence[str], cells: str) -> bool:
    """The salary of Anna's manager is not in Anna's row. The price of Acme's drill may be in Acme's."""
    if not (nested := _NESTED.search(question)):
        return False
    outer, inner = (frozenset(keys(each)) for each in (nested[1] or nested[4], nested[2] or nested[3]))
    is_outer = any(missing(outer, header) != outer for header in answering)
    return is_outer and missing(inner, cells) == inner
