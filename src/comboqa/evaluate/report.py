"""Results as one HTML file, which loads nothing and runs nothing."""

from collections.abc import Mapping
from typing import TypeVar

from jinja2 import Environment, PackageLoader

from comboqa.evaluate import plots
from comboqa.evaluate.plots import Axis
from comboqa.evaluate.results import Results
from comboqa.evaluate.tables import tables_of
from comboqa.merge.arrange import ABLATIONS

Series = TypeVar("Series")

_MOST_LINES = 7


def html_report(results: Results) -> str:
    templates = Environment(
        loader=PackageLoader("comboqa.evaluate", ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    drawn = _plots(results) if results.rows else {}
    return templates.get_template("report.html").render(
        results=results, tables=tables_of(results), plots=drawn
    )


def _plots(results: Results) -> dict[str, str]:
    """By the key of the table that each belongs to."""
    metric, colours = results.metric, {row.name: number for number, row in enumerate(results.rows)}
    scores = {row.name: row.scores[metric] for row in results.rows}
    drawn = {"scores": plots.intervals(scores, f"{metric}, with its 95% interval", colours)}
    gains = {}
    for row in results.rows:
        if row.difference:
            # Rows may have different baselines, and a dot means nothing without its own.
            label = f"{row.name} − {row.against}"
            gains[label], colours[label] = row.difference, colours[row.name]
    if gains:
        drawn["differences"] = plots.intervals(gains, f"difference in {metric}", colours, signed=True)
    if results.conflict:
        series: dict[str, list[plots.Point]] = {}
        # One or two questions would make the highest peak of the plot.
        fewest = sum(each.questions for each in results.conflict) / 100
        for position, subset in enumerate(results.conflict):
            for row in subset.rows if subset.questions >= fewest else ():
                series.setdefault(row.name, []).append((position, row.scores[metric].mean))
        labels = [f"{each.name}\nn = {each.questions:,}" for each in results.conflict]
        axis = Axis.of_labels(labels, "conflict rate (a bin with under 1% of the questions is not drawn)")
        drawn["conflict"] = plots.lines(_legible(series), axis, metric, colours)
    if results.scaling:
        counts = [str(count) for count in next(iter(results.scaling.values()))]
        series = {
            name: [(position, each.mean) for position, each in enumerate(by_count.values())]
            for name, by_count in results.scaling.items()
        }
        own = {name: number for number, name in enumerate(series)}
        drawn["scaling"] = plots.lines(series, Axis.of_labels(counts, "retrieved passages"), metric, own)
    if results.coverage:
        axis = Axis.around((0, 100), "% of questions, the most confident first")
        drawn["coverage"] = plots.lines(_legible(results.coverage), axis, metric, colours)
    return drawn


def _legible(series: Mapping[str, Series]) -> Mapping[str, Series]:
    """Too many lines hide one another: ablations go first, then the earlier settings. The table has all."""
    if len(series) <= _MOST_LINES:
        return series
    methods = [name for name in series if name.partition(",")[0] not in ABLATIONS] or list(series)
    return {name: series[name] for name in methods[-_MOST_LINES:]}
