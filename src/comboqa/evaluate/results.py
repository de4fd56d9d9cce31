"""What an evaluation found. The terminal, the JSON and the report all show this one record."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from comboqa.evaluate.bootstrap import Estimate, Values, estimate, points
from comboqa.evaluate.variants import Variant

Scores = Mapping[Variant, Mapping[str, Values]]
"""For each variant and metric, a row for each seed and a column for each question."""


@dataclass(frozen=True)
class Row:
    name: str
    scores: Mapping[str, Estimate]
    against: str = ""
    difference: Estimate | None = None
    """In the main metric, from the row named by `against`, question by question."""
    seeds: Sequence[float] = ()
    """The main metric under each seed, where there were several."""


@dataclass(frozen=True)
class Subset:
    """Some of the questions, with the main metric of each row on them."""

    name: str
    questions: int
    rows: Sequence[Row]


@dataclass(frozen=True)
class Results:
    """Figures are points out of 100."""

    datasets: Sequence[str]
    questions: int
    """Those that were scored."""
    metric: str
    """The main one, which differences and subsets are in."""
    rows: Sequence[Row]
    subsets: Sequence[Subset] = ()
    conflict: Sequence[Subset] = ()
    scaling: Mapping[str, Mapping[int, Estimate]] = field(default_factory=dict)
    answered: Mapping[str, tuple[float, float | None]] = field(default_factory=dict)
    """The share of questions that were given an `answer`, and the share of those that were right."""
    coverage: Mapping[str, Sequence[tuple[float, float]]] = field(default_factory=dict)
    """The most confident share of the questions, and the main metric on them."""
    right_by_kind: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def rows_of(scores: Scores, metric: str) -> list[Row]:
    """Seeds are averaged for each question first, so an interval is for the choice of questions."""
    main = {variant.name: metrics[metric].mean(axis=0) for variant, metrics in scores.items()}
    rows = []
    for variant, metrics in scores.items():
        compared = variant.against in main
        rows.append(
            Row(
                variant.name,
                {name: estimate(values.mean(axis=0)) for name, values in metrics.items()},
                variant.against if compared else "",
                estimate(main[variant.name] - main[variant.against]) if compared else None,
                [points(each) for each in metrics[metric].mean(axis=1)] if variant.seeds > 1 else (),
            )
        )
    return rows


def subset(name: str, members: Sequence[bool], scores: Scores, metric: str) -> Subset:
    chosen = np.flatnonzero(members)
    part = {variant: {metric: metrics[metric][:, chosen]} for variant, metrics in scores.items()}
    return Subset(name, len(chosen), rows_of(part, metric) if len(chosen) else ())


def subsets_by(labels: Sequence[str], scores: Scores, metric: str, most: int = 12) -> list[Subset]:
    """A subset for each label, if the labels divide the questions into a few."""
    names = [name for name in dict.fromkeys(labels) if name]
    if len(set(labels)) < 2 or len(names) > most:
        return []
    return [subset(name, [label == name for label in labels], scores, metric) for name in names]
