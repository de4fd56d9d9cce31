"""Words about all of a thing's rows: customers who "never", "only" or "both" ordered something.

A plan tests one row at a time. It stands only where that comes to the same.
"""

import pyarrow.compute as pc

from comboqa.read.exact.errors import AmbiguousError
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.plans.conditions import Not, rows_meeting
from comboqa.read.exact.tables.column import Column


def require_row_by_row(phrase: Phrase, subject: Column) -> None:
    """`subject` holds the things that are counted or listed."""
    if subject.is_unique:
        return
    met = subject.labels.take(rows_meeting(phrase.table, phrase.conditions))
    says_only = any(not each.follows({"the"}) for each in phrase.all("only"))
    for mention in phrase.all("condition"):
        if not mention.condition or mention.condition.column is subject:
            continue
        is_of_all_rows = says_only or isinstance(mention.condition, Not)
        failed = subject.labels.take(rows_meeting(phrase.table, [Not(mention.condition)])).drop_null()
        if mention.follows({"both"}) or (is_of_all_rows and pc.any(pc.is_in(met, failed)).as_py()):
            raise AmbiguousError(
                f"“{mention.text}” may be about all the rows of each {subject.name}, not single ones"
            )
