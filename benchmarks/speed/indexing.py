"""The row in which both sides index SciFact."""

import sys
from collections.abc import Sequence

import ir_measures

from comboqa.evaluate.collection import Qrels, read_qrels

from .figures import Result, accuracy, costs, raw_timings, speed
from .questions import read_lines, write_lines
from .sides import Both, in_groups, our_side, peer_side, take_turns
from .workspace import Workspace

_ROUNDS = 2


def indexing(space: Workspace, count: int) -> Result:
    """Indexes `count` abstracts, the judged ones first, in two rounds. The few left over are the warm-up."""
    folder = space.data / "scifact"
    qrels = read_qrels(folder / "qrels/test.tsv")
    judged = {key for grades in qrels.values() for key in grades}
    corpus = sorted(read_lines(folder / "corpus.jsonl"), key=lambda each: each["_id"] not in judged)[:count]
    each, present = (len(corpus) - 1) // _ROUNDS, {record["_id"] for record in corpus}
    if not each:
        sys.exit(f"Indexing needs at least {_ROUNDS + 1} abstracts.")
    qrels = {query: grades for query, grades in qrels.items() if present & set(grades)}
    texts = {query["_id"]: query["text"] for query in read_lines(folder / "queries.jsonl")}
    parts = [*in_groups(corpus[: each * _ROUNDS], each), corpus[each * _ROUNDS :]]
    with space.scratch() as scratch:
        *jobs, warm_up = (
            [{"file": str(write_lines(scratch / f"{number}.jsonl", part))}]
            for number, part in enumerate(parts)
        )
        with (
            our_side(scratch / "index").started(space, warm_up) as ours,
            peer_side(space, "indexing").started(space, warm_up) as peer,
        ):
            outcomes = take_turns(Both(ours, peer), jobs)
            found = [run([{"query": texts[query]} for query in qrels]).outputs for run in (ours, peer)]
    scores = Both(*(_ndcg(qrels, rankings) for rankings in found))
    lines = [
        speed(outcomes, "mean", "abstract", 2, each),
        *costs(outcomes, "abstract", each),
        accuracy("nDCG@10, by vector alone", scores, -0.5, "queries"),
    ]
    return Result(lines, raw_timings(outcomes))


def _ndcg(qrels: Qrels, rankings: Sequence[Sequence[str]]) -> Sequence[float]:
    run = {
        query: {key: float(-rank) for rank, key in enumerate(ranking)}
        for query, ranking in zip(qrels, rankings, strict=True)
    }
    values = {
        each.query_id: each.value for each in ir_measures.iter_calc([ir_measures.nDCG @ 10], qrels, run)
    }
    return [values[query] for query in qrels]
