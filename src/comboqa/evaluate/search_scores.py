"""From rankings to nDCG, MRR and recall."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import ir_measures
import numpy as np

from comboqa.errors import ComboQAError, UsageError
from comboqa.evaluate.bootstrap import Values
from comboqa.evaluate.collection import Qrels
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.results import Results, rows_of, subsets_by
from comboqa.evaluate.searching import Ranking
from comboqa.evaluate.tasks import Task
from comboqa.evaluate.variants import Run
from comboqa.options import MAX_RESULTS

_USUAL_MEASURES = ("nDCG@10", "RR@10", "R@100")
_RECALL_CUTOFFS = (100, 20, 5, 1)
_RECALL_DEPTH = 20


def measures_of(experiment: Experiment, qrels: Qrels) -> dict[str, Any]:
    """ir_measures' measures, under the names that they were given. There are none without judgements."""
    if not qrels:
        return {}
    measures = {name: _measure(name) for name in experiment.measures or _USUAL_MEASURES}
    depth = experiment.depth or MAX_RESULTS
    too_deep = [name for name, measure in measures.items() if measure.params.get("cutoff", 0) > depth]
    if too_deep and (experiment.measures or len(too_deep) == len(measures)):
        raise UsageError(
            f"{too_deep[0]} looks past the {depth:,} results kept. Give a lower cutoff as --measure, "
            f"or a --depth of up to {MAX_RESULTS:,}."
        )
    return {name: measure for name, measure in measures.items() if name not in too_deep}


def depth_of(experiment: Experiment, measures: Mapping[str, Any]) -> int:
    cutoffs = [int(measure.params.get("cutoff", MAX_RESULTS)) for measure in measures.values()]
    return experiment.depth or max(cutoffs, default=_RECALL_DEPTH)


def check_ids(tasks: Sequence[Task]) -> None:
    (dataset, identifier), uses = Counter((t.dataset, t.example.id) for t in tasks).most_common(1)[0]
    if uses > 1:
        raise ComboQAError(f"{uses} queries of {dataset} have the id {identifier!r}. Give each its own.")


def score_search(
    tasks: Sequence[Task],
    rankings: Mapping[Run, Sequence[Ranking]],
    qrels: Qrels,
    measures: Mapping[str, Any],
) -> Results:
    """By the judgements if there are any; else by where the answer, and its file, first appear."""
    datasets = list(dict.fromkeys(task.dataset for task in tasks))
    kept = [position for position, task in enumerate(tasks) if qrels or task.example.answers]
    if not kept:
        return Results(datasets, 0, "answer recall", [])
    scored = [tasks[position] for position in kept]
    scores = {}
    for run, found in rankings.items():
        found, depth = [found[position] for position in kept], run.variant.passages
        if qrels:
            scores[run.variant] = _judged(scored, found, qrels, measures)
            continue
        scores[run.variant] = _recalls("answer", "answer_rank", found, (depth, *_RECALL_CUTOFFS), depth)
        if all(task.example.source for task in scored):
            scores[run.variant] |= _recalls("source", "source_rank", found, (depth,), depth)
    metric = next(iter(next(iter(scores.values()))))
    subsets = [
        *subsets_by([task.dataset for task in scored], scores, metric),
        *subsets_by([task.example.type for task in scored], scores, metric),
    ]
    return Results(datasets, len(kept), metric, rows_of(scores, metric), subsets)


def _measure(name: str) -> Any:
    try:
        measure = ir_measures.parse_measure(name)
        supported = ir_measures.DefaultPipeline.supports(measure)  # type: ignore[no-untyped-call]
        if supported and measure.params.get("cutoff", 1) >= 1:
            return measure
    except (ValueError, NameError, AssertionError, TypeError, LookupError):
        pass
    raise UsageError(
        f"{name!r} is not a measure that ir_measures can compute. "
        "Give one such as nDCG@10, RR@10, R@1000 or 'AP(rel=2)'."
    )


def _judged(
    tasks: Sequence[Task], rankings: Sequence[Ranking], qrels: Qrels, measures: Mapping[str, Any]
) -> dict[str, Values]:
    ids = [task.example.id for task in tasks]
    run = {query: each["documents"] for query, each in zip(ids, rankings, strict=True) if each["documents"]}
    metrics = ir_measures.iter_calc(list(measures.values()), {query: qrels[query] for query in ids}, run)
    values = {(metric.measure, metric.query_id): metric.value for metric in metrics}
    return {name: np.array([[values[measure, query] for query in ids]]) for name, measure in measures.items()}


def _recalls(
    what: str,
    key: Literal["answer_rank", "source_rank"],
    rankings: Sequence[Ranking],
    cutoffs: Sequence[int],
    depth: int,
) -> dict[str, Values]:
    ranks = np.array([[ranking[key] or np.inf for ranking in rankings]])
    return {f"{what} recall@{k}": (ranks <= k).astype(float) for k in cutoffs if k <= depth}
