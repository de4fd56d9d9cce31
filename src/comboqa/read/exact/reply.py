"""An attempt as the answer record: the plan in words, and the rows that it covered."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

from comboqa.passages.table_wording import row_text
from comboqa.passages.tables import spanning
from comboqa.read.exact.attempt import Attempt
from comboqa.read.exact.doubts import doubt_about
from comboqa.read.exact.plans.operations import Plan, Result
from comboqa.read.exact.tables.table import Table
from comboqa.read.prompted import UNSCORED_PROBABILITY
from comboqa.read.roles import names_the_holder
from comboqa.records import Answer, Citation, shown_path

_RUNS_NAMED = 6
_ROWS_QUOTED = 3
_QUOTED_CHARACTERS = 300


def reply(question: str, attempt: Attempt) -> Answer | None:
    """None if the plan read the question the wrong way round."""
    table, plan, result = attempt.table, attempt.plan, attempt.result
    if not plan or not result:
        note = (
            f"This takes a calculation over the table in {shown_path(table.source)}, but {attempt.objection}."
        )
        return Answer(question, None, "", 0.0, "none", notes=(note,))
    rows = sorted(result.rows.to_pylist())
    if rows and plan.kind == "list" and names_the_holder(question, table.fields(rows[0])):
        return None
    span = spanning([table.locations[row] for row in ((rows[0], rows[-1]) if rows else (0, -1))])
    citations = [Citation(table.source, span, "table", _working(table, plan, result, rows))]
    for row in rows if len(rows) <= _ROWS_QUOTED else ():
        fields = table.fields(row)
        citations.append(
            Citation(table.source, table.locations[row], "table", _cut(row_text(fields)), fields)
        )
    doubt = doubt_about(attempt)
    measured = _precision()["guesses" if doubt else "answers"]
    return Answer(
        question,
        None if doubt else result.text,
        result.text,
        UNSCORED_PROBABILITY if attempt.is_prompted else measured,
        "sources",
        citations=tuple(citations),
        notes=tuple(_notes(attempt, doubt)),
    )


def _notes(attempt: Attempt, doubt: str) -> Iterator[str]:
    if doubt:
        yield f"This is a guess: the table has no title, and {doubt}. Ask in the table's own words."
    if attempt.is_prompted:
        yield "The language model chose the plan. Check it in the citation."
    elif noun := next((each.text for each in attempt.mentions if each.is_a("noun")), ""):
        yield f"The table does not say what its rows are; they were taken to be “{noun}”."


def _working(table: Table, plan: Plan, result: Result, rows: Sequence[int]) -> str:
    words = str(plan)
    detail = f" ({_cut(result.working)})" if result.working else ""
    sentences = [
        f"{words[0].upper()}{words[1:]}: {_cut(result.text)}{detail}.",
        f"From {len(rows):,} of the table's {len(table):,} rows"
        + (f": {_runs(table, rows)}." if rows else "."),
    ]
    if table.summaries:
        sentences.append(f"Left out as totals: {_named(table.summaries)}.")
    return " ".join(sentences)


def _runs(table: Table, rows: Sequence[int]) -> str:
    """Neighbouring rows are named together: "lines 2-5, line 9"."""
    runs: list[list[int]] = []
    for row in rows:
        if runs and runs[-1][1] == row - 1:
            runs[-1][1] = row
        elif len(runs) > _RUNS_NAMED:
            break
        else:
            runs.append([row, row])
    return _named([spanning([table.locations[first], table.locations[last]]) for first, last in runs])


def _named(places: Sequence[str]) -> str:
    return ", ".join(places[:_RUNS_NAMED]) + (" and more" if len(places) > _RUNS_NAMED else "")


def _cut(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"


@cache
def _precision() -> Mapping[str, float]:
    """How often results were right in `benchmarks/wtq.py`, with one hit and one miss added."""
    counts = json.loads(files(__package__).joinpath("precision.json").read_text())
    return {kind: (each["right"] + 1) / (each["answered"] + 2) for kind, each in counts.items()}
