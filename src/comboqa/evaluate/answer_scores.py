"""From predictions to COMBO's and UniK-QA's tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from comboqa.evaluate.answering import Prediction
from comboqa.evaluate.bootstrap import Estimate, Values, points
from comboqa.evaluate.datasets import Example
from comboqa.evaluate.results import Results, Scores, Subset, rows_of, subset, subsets_by
from comboqa.evaluate.tasks import Task
from comboqa.evaluate.variants import Run, Variant

Predictions = Mapping[Run, Sequence[Prediction]]

CONFLICT_BINS = ("0–0.1", "0.1–0.2", "0.2–0.3", "0.3–0.4", "0.4–0.5", "0.5–1")
_COVERAGE_STEPS = 20


def _first_item_is_right(example: Example, made: Prediction) -> bool:
    """A graph may answer with a list. Its items are joined by commas, which a name may also hold."""
    guess = made["said"]["best_guess"]
    pieces = guess.split(", ") if made["supplier"] == "fact" else [guess]
    return any(example.is_right(", ".join(pieces[:count])) for count in range(1, len(pieces) + 1))


_METRICS: dict[str, Callable[[Example, Prediction], float]] = {
    "EM": lambda example, made: example.is_right(made["said"]["best_guess"]),
    "F1": lambda example, made: example.f1(made["said"]["best_guess"]),
    "hits@1": _first_item_is_right,
    "answer recall": lambda example, made: any(made["retrieved_has_answer"]),
}


def score_answers(tasks: Sequence[Task], predictions: Predictions) -> Results:
    """Questions whose answers are withheld are left out."""
    datasets = list(dict.fromkeys(task.dataset for task in tasks))
    kept = [position for position, task in enumerate(tasks) if task.example.answers]
    if not kept:
        return Results(datasets, 0, "EM", [])
    examples = [tasks[position].example for position in kept]
    by_seed: dict[Variant, list[list[Prediction]]] = {}
    for run, made in predictions.items():
        by_seed.setdefault(run.variant, []).append([made[position] for position in kept])
    scores = {
        variant: {
            name: np.array([list(map(metric, examples, made)) for made in seeds], float)
            for name, metric in _METRICS.items()
            if name != "answer recall" or variant.method != "generated"
        }
        for variant, seeds in by_seed.items()
    }
    if all(np.array_equal(each["hits@1"], each["EM"]) for each in scores.values()):
        for each in scores.values():
            del each["hits@1"]
    rows = rows_of(scores, "EM")
    pooled = {
        variant.name: ([each for made in seeds for each in made], scores[variant]["EM"].ravel())
        for variant, seeds in by_seed.items()
    }
    scaling: dict[str, dict[int, Estimate]] = {}
    if len({variant.passages for variant in scores}) > 1:
        for variant, row in zip(scores, rows, strict=True):
            scaling.setdefault(variant.series, {})[variant.passages] = row.scores["EM"]
    return Results(
        datasets,
        len(kept),
        "EM",
        rows,
        subsets=[
            *subsets_by([tasks[position].dataset for position in kept], scores, "EM"),
            *subsets_by([example.type for example in examples], scores, "EM"),
        ],
        conflict=_by_conflict({variant: seeds[0] for variant, seeds in by_seed.items()}, scores),
        scaling=scaling,
        answered={name: _answered(*both) for name, both in pooled.items()},
        coverage={
            name: coverage_curve(np.array([each["said"]["confidence"] for each in made]), right)
            for name, (made, right) in pooled.items()
        },
        right_by_kind={name: _suppliers(*both) for name, both in pooled.items()},
    )


def prediction_records(tasks: Sequence[Task], predictions: Predictions) -> Iterator[dict[str, Any]]:
    for run, made in predictions.items():
        for task, each in zip(tasks, made, strict=True):
            example, guess = task.example, each["said"]["best_guess"]
            scored = {"em": example.is_right(guess), "f1": round(example.f1(guess), 4)}
            yield {
                "dataset": task.dataset,
                "id": example.id,
                "method": run.variant.name,
                "seed": run.seed,
                **each["said"],
                **({"answers": example.answers, **scored} if example.answers else {}),
                **{key: value for key, value in each.items() if key != "said"},
            }


def conflict_bin(retrieved: Sequence[bool], generated: Sequence[bool]) -> int | None:
    """The bin of N_A (M - M_A) / (N M), from which passages hold the answer. A bin has its lower edge."""
    if not retrieved or not generated:
        return None
    conflicting = sum(retrieved) * (len(generated) - sum(generated))
    return min(10 * conflicting // (len(retrieved) * len(generated)), len(CONFLICT_BINS) - 1)


def coverage_curve(confidence: Values, right: Values) -> list[tuple[float, float]]:
    """Accuracy as the threshold falls. Equally confident answers come in together, as they would in use."""
    thresholds = np.quantile(confidence, np.linspace(1, 0, _COVERAGE_STEPS + 1)[1:], method="higher")
    kept = (confidence >= threshold for threshold in dict.fromkeys(thresholds))
    return [(points(chosen.mean()), points(right[chosen].mean())) for chosen in kept]


def _by_conflict(predictions: Mapping[Variant, Sequence[Prediction]], scores: Scores) -> list[Subset]:
    """For the last setting. Every method is binned by the passages of one that merges both kinds."""
    last = list(predictions)[-1]
    alike = [each for each in predictions if (each.kinds, each.passages) == (last.kinds, last.passages)]
    candidates = [
        [conflict_bin(each["retrieved_has_answer"], each["generated_has_answer"]) for each in made]
        for made in map(predictions.__getitem__, alike)
    ]
    bins = min(candidates, key=lambda found: found.count(None))
    if bins.count(None) == len(bins):
        return []
    part = {variant: scores[variant] for variant in alike}
    return [
        subset(name, [each == number for each in bins], part, "EM")
        for number, name in enumerate(CONFLICT_BINS)
    ]


def _answered(made: Sequence[Prediction], right: Values) -> tuple[float, float | None]:
    stood = np.array([each["said"]["answer"] is not None for each in made])
    return points(stood.mean()), points(right[stood].mean()) if stood.any() else None


def _suppliers(made: Sequence[Prediction], right: Values) -> dict[str, float]:
    counts = Counter(each["supplier"] for each, is_right in zip(made, right, strict=True) if is_right)
    return {kind: points(count / counts.total()) for kind, count in counts.most_common()}
