"""Queries put to each retriever, with and without Query2doc's expansion."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypedDict
from urllib.parse import quote

import numpy as np

from comboqa.evaluate.tasks import Task, is_named
from comboqa.evaluate.variants import Run, Variant
from comboqa.generate.generator import Generator
from comboqa.parallel import side_by_side
from comboqa.records import Passage, Scope, shown_path
from comboqa.retrieve.hybrid import DenseRetriever, HybridRetriever, KeywordRetriever
from comboqa.retrieve.remembering import RememberingEmbedder
from comboqa.retrieve.retriever import Retriever
from comboqa.stages import Lazy, Stages

GROUP_SIZE = 48


class Ranking(TypedDict):
    documents: dict[str, float]
    """Best first, with scores that fall strictly."""
    answer_rank: int | None
    """Of the first passage that holds an answer, counted from 1."""
    source_rank: int | None
    """Of the first passage from the file that the question names."""


class Searcher:
    def __init__(self, stages: Stages, generator: Generator, drop_own_id: bool) -> None:
        """BEIR drops a hit whose id is the query's, since some of its corpora hold their own queries."""
        self._stages, self._generator, self._drop_own_id = stages, generator, drop_own_id
        self._embedder = Lazy(lambda: RememberingEmbedder(stages.embedder()))

    def rank(self, tasks: Sequence[Task], runs: Sequence[Run]) -> Iterator[list[Ranking]]:
        """For each run, a ranking for each task."""
        plain = [(task, "") for task in tasks]
        expanded = self._with_expansions(tasks) if any(run.variant.expanded for run in runs) else plain
        for run in runs:
            search = partial(self._search, self._retriever(run.variant.method), run.variant)
            yield side_by_side(search, expanded if run.variant.expanded else plain)

    def _with_expansions(self, tasks: Sequence[Task]) -> list[tuple[Task, str]]:
        questions = [task.example.question for task in tasks]
        written = iter(self._generator.generate([q.text for q in questions if q.generated is None], 1))
        texts = [next(written) if each.generated is None else each.generated for each in questions]
        return [(task, found[0] if found else "") for task, found in zip(tasks, texts, strict=True)]

    def _retriever(self, name: str) -> Retriever:
        if name == "default":
            return self._stages.retriever()
        if name == "keyword":
            return KeywordRetriever(self._stages.store())
        return (DenseRetriever if name == "dense" else HybridRetriever)(
            self._stages.store(), self._embedder()
        )

    def _search(self, retriever: Retriever, variant: Variant, asked: tuple[Task, str]) -> Ranking:
        task, expansion = asked
        example, scope = task.example, Scope(variant.kinds, task.paths)
        found = retriever.search(example.question.text, variant.passages, scope, expansion)
        if self._drop_own_id and any(passage.id == example.id for passage in found):
            deeper = retriever.search(example.question.text, variant.passages + 1, scope, expansion)
            found = [passage for passage in deeper if passage.id != example.id][: variant.passages]
        ranked = list(enumerate(found, 1))
        answering = (rank for rank, each in ranked if example.answers and example.is_answered_in(each.text))
        return Ranking(
            documents=documents_of(found),
            answer_rank=next(answering, None),
            source_rank=next((rank for rank, each in ranked if is_named(each.source, example.source)), None),
        )


def documents_of(passages: Sequence[Passage]) -> dict[str, float]:
    """A corpus entry is known by its id, and any other passage by its file, which counts once.

    trec_eval ignores ranks and orders by single-precision score, so a tie is broken by its least step.
    """
    documents: dict[str, float] = {}
    ceiling = np.float32(np.inf)
    for passage in passages:
        if (name := passage.id or quote(shown_path(passage.source))) not in documents:
            score = min(np.float32(passage.score), ceiling)
            documents[name], ceiling = float(score), np.nextafter(score, np.float32(-np.inf))
    return documents


def run_lines(tasks: Sequence[Task], rankings: Sequence[Ranking], tag: str) -> Iterator[str]:
    """A TREC run. Its columns are split at spaces, so any in an id are written as in a URL."""
    for task, ranking in zip(tasks, rankings, strict=True):
        for rank, (document, score) in enumerate(ranking["documents"].items(), 1):
            query, name = ("%20".join(each.split()) for each in (task.example.id, document))
            yield f"{query} Q0 {name} {rank} {score!r} {tag}\n"
