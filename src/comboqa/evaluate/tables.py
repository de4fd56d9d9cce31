"""Results as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import stdev

from comboqa.evaluate.bootstrap import Estimate
from comboqa.evaluate.results import Results, Row, Subset
from comboqa.records import KINDS

_NOTHING = "–"


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """The first cell names the row."""
    note: str = ""


def tables_of(results: Results) -> Iterator[Table]:
    if not results.rows:
        return
    yield _scores(results)
    if compared := [row for row in results.rows if row.difference]:
        yield _differences(results.metric, compared)
    if results.subsets:
        yield _subsets("subsets", f"{results.metric} by set of questions", results.subsets, results.metric)
    if results.conflict:
        note = "The share of pairs in which only the retrieved passage holds the answer."
        yield _subsets("conflict", "EM by conflict rate", results.conflict, results.metric, note)
    if results.scaling:
        counts = list(next(iter(results.scaling.values())))
        rows = [[name, *(_number(by[n].mean) for n in counts)] for name, by in results.scaling.items()]
        yield Table("scaling", "EM by number of retrieved passages", ["", *map(str, counts)], rows)
    if results.answered:
        rows = [[name, *map(_number, shares)] for name, shares in results.answered.items()]
        note = "Coverage is how often the best guess is given as an answer; accuracy is EM on those."
        yield Table("coverage", "Accuracy against coverage", ["", "coverage", "accuracy"], rows, note)
    by_kind = results.right_by_kind
    if kinds := [kind for kind in (*KINDS, "model", "none") if any(kind in row for row in by_kind.values())]:
        rows = [[name, *(_number(shares.get(kind)) for kind in kinds)] for name, shares in by_kind.items()]
        note = "Shares in %, by the passage that is cited or else the first that states the answer."
        yield Table("kinds", "Right answers by kind of source", ["", *kinds], rows, note)


def _scores(results: Results) -> Table:
    main, seeded = results.metric, any(row.seeds for row in results.rows)
    others = list(dict.fromkeys(name for row in results.rows for name in row.scores if name != main))
    rows = [
        [
            row.name,
            _number(row.scores[main].mean),
            _interval(row.scores[main]),
            *([_number(stdev(row.seeds) if row.seeds else None)] if seeded else []),
            *(_number(row.scores[name].mean if name in row.scores else None) for name in others),
        ]
        for row in results.rows
    ]
    header = ["", main, "95% interval", *(["SD of seeds"] if seeded else []), *others]
    return Table("scores", "Scores", header, rows)


def _differences(metric: str, compared: Sequence[Row]) -> Table:
    rows = [
        [
            row.name,
            row.against,
            _number(gain.mean, "+"),
            _interval(gain, "+"),
            "better" if gain.low > 0 else "worse" if gain.high < 0 else "unclear",
        ]
        for row in compared
        if (gain := row.difference)
    ]
    header = ["", "against", metric, "95% interval", ""]
    return Table("differences", "Differences", header, rows, "Paired bootstrap over questions.")


def _subsets(key: str, title: str, subsets: Sequence[Subset], metric: str, note: str = "") -> Table:
    means = [{row.name: row.scores[metric].mean for row in each.rows} for each in subsets]
    names = dict.fromkeys(name for column in means for name in column)
    rows = [[name, *(_number(column.get(name)) for column in means)] for name in names]
    counts = ["questions", *(f"{each.questions:,}" for each in subsets)]
    return Table(key, title, ["", *(each.name for each in subsets)], [*rows, counts], note)


def _number(value: float | None, sign: str = "") -> str:
    return _NOTHING if value is None else f"{value:{sign}z.1f}"


def _interval(estimate: Estimate, sign: str = "") -> str:
    return f"{_number(estimate.low, sign)} to {_number(estimate.high, sign)}"
