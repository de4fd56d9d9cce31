"""Train a dense retriever: on BM25's hard negatives, then on its own, in rounds."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError, UsageError
from comboqa.generate.model import LanguageModel
from comboqa.generate.prompts import query2doc
from comboqa.generate.sampling import PromptedGenerator
from comboqa.models.load import load_cross_encoder
from comboqa.parallel import side_by_side
from comboqa.records import Scope, shown_path
from comboqa.retrieve.hybrid import DenseRetriever, KeywordRetriever
from comboqa.retrieve.retriever import Retriever
from comboqa.stages import Lazy, Stages
from comboqa.train.embedding import EmbeddingObjective
from comboqa.train.inputs import apart
from comboqa.train.journal import Journal, digest
from comboqa.train.loop import fit
from comboqa.train.negatives import Query, find_positive, hard_negatives
from comboqa.train.output import Output, Summary, model_identity
from comboqa.train.processes import main_alone
from comboqa.train.settings import RetrieverTraining

logger = logging.getLogger(__name__)


def train_retriever(
    train: Sequence[Query],
    dev: Sequence[Query],
    corpus: Sequence[Path],
    settings: RetrieverTraining,
    llm: LanguageModel,
    out: Path,
) -> Summary:
    """The summary is the last round's, with the earlier ones' under `rounds`."""
    train = apart(train, dev)
    if not corpus and (settings.rounds or not any(query.negatives for query in train)):
        raise UsageError("Hard negatives are mined from a corpus. Give its files or folders with --corpus.")
    writer = llm.identity if settings.expand and not all(q.question.generated for q in train) else None
    job = [digest(train), digest(dev), [path.resolve() for path in corpus], settings.identity(), writer]
    output = Output(out, job)
    if output.summary:
        return output.summary

    miner = _Miner(corpus, settings, output.work, Journal(output.work))
    train, dev = miner.with_keywords(train), miner.with_keywords(dev)
    if not train:
        raise ComboQAError(
            "No question has a positive passage. "
            "Give `positive_ctxs`, --qrels, or `answers` that the corpus holds."
        )
    if settings.expand:
        train, dev = (_expanded(queries, train, llm, miner.journal) for queries in (train, dev))
    rounds: list[Summary] = []
    for number in range(settings.rounds):
        folder = output.work / f"round-{number}"
        rounds.append(_train(miner.taught(train), dev, settings, Output(folder, [*job, number]), []))
        train = miner.with_vectors(train, folder)
    return _train(miner.taught(train), dev, settings, output, rounds)


def _train(
    train: Sequence[Query],
    dev: Sequence[Query],
    settings: RetrieverTraining,
    output: Output,
    rounds: list[Summary],
) -> Summary:
    """Each round starts from the same pretrained model, as DPR's do."""
    if output.summary:
        return output.summary
    negatives = sum(len(query.negatives) for query in train)
    logger.info(
        "Training a retriever on %s questions and %s hard negatives.", f"{len(train):,}", f"{negatives:,}"
    )
    objective = EmbeddingObjective(settings)
    summary = fit(objective, train, dev, settings, output.work) | {"negatives": negatives, "rounds": rounds}
    return output.finish(objective.save, {}, settings.model_dump(), summary)


@dataclass(frozen=True)
class _Miner:
    corpus: Sequence[Path]
    settings: RetrieverTraining
    work: Path
    journal: Journal

    def with_keywords(self, queries: Sequence[Query]) -> list[Query]:
        """BM25 finds what the records lack. A question with no positive is dropped, as in DPR."""
        lacking = [query for query in queries if not (query.positives and query.negatives)]
        if lacking and self.corpus:
            keywords = KeywordRetriever(self._indexed(self.work / "keywords", None).store())

            def complete(query: Query) -> Any:
                query = replace(query, positives=tuple(find_positive(query, keywords)))
                return query.positives, query.negatives or self._negatives(query, keywords)

            found = self._map("Searching by keyword", complete, lacking)
            completed = {
                query: Query(query.example, tuple(positives), tuple(negatives))
                for query, (positives, negatives) in zip(lacking, found, strict=True)
            }
            queries = [completed.get(query, query) for query in queries]
        usable = [query for query in queries if query.positives]
        if 0 < len(usable) < len(queries):
            logger.warning(
                "Left out %d of %d questions with no positive passage.",
                len(queries) - len(usable),
                len(queries),
            )
        return usable

    def with_vectors(self, queries: Sequence[Query], model: Path) -> list[Query]:
        """The queries with the negatives that a trained model ranks highest added to those that they had."""
        stages = self._indexed(model.with_name(f"index-{model_identity(str(model))}"), str(model))
        dense = Lazy(lambda: DenseRetriever(stages.store(), stages.embedder()))
        found = self._map("Searching by vector", lambda each: self._negatives(each, dense()), queries, model)
        return list(map(Query.with_negatives, queries, found))

    def taught(self, queries: Sequence[Query]) -> Sequence[Query]:
        """The teacher sees the plain query."""
        if not (name := self.settings.teacher):
            return queries
        teacher = Lazy(lambda: load_cross_encoder(name))

        def score(query: Query) -> Any:
            texts = (query.positives[0], *query.negatives)
            return teacher().score([(query.question.text, text) for text in texts]).tolist()

        found = self._map("Asking the teacher", score, queries)
        return [replace(query, teacher=tuple(scores)) for query, scores in zip(queries, found, strict=True)]

    def _negatives(self, query: Query, retriever: Retriever) -> list[str]:
        ranking = retriever.search(query.question.text, self.settings.depth, Scope(), query.pseudo_document)
        return hard_negatives(query, ranking)

    def _map(
        self, task: str, work: Callable[[Query], Any], queries: Sequence[Query], *context: object
    ) -> list[Any]:
        context = (task, self.corpus, self.settings.identity(), *context)
        return self.journal.map(task, context, lambda some: side_by_side(work, some), queries)

    def _indexed(self, folder: Path, embedder: str | None) -> Stages:
        qa = ComboQA(folder, embedder=embedder)
        with main_alone() as main:
            if main:
                report = qa.index(*self.corpus, embed=embedder is not None)
                for file in report.left_out:
                    if file.supported:
                        logger.warning("Left out %s: %s", shown_path(file.source), file.cause)
        return qa.stages


def _expanded(
    queries: Sequence[Query], train: Sequence[Query], llm: LanguageModel, journal: Journal
) -> list[Query]:
    """A record's own pseudo-document, or one written after four examples from the training set."""
    shots = [(query.question.text, " ".join(query.positives[0].split())) for query in train]
    generator = PromptedGenerator(llm, query2doc(shots))
    asked = [query.question.text for query in queries if not query.question.generated]
    found = journal.map(
        "Expanding queries", llm.identity if asked else "", lambda some: generator.generate(some, 1), asked
    )
    written = dict(zip(asked, found, strict=True))
    texts = [each.question.generated or written[each.question.text] or [""] for each in queries]
    return [replace(query, pseudo_document=text[0]) for query, text in zip(queries, texts, strict=True)]
