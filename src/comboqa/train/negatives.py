"""Positives and hard negatives for a retriever, from the records and from a search of the corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comboqa.batch import parse_question
from comboqa.errors import ComboQAError, UnreadableFileError
from comboqa.evaluate.collection import read_qrels
from comboqa.evaluate.datasets import Example, read_examples
from comboqa.evaluate.metrics import normalize
from comboqa.index.rows import titled
from comboqa.passages.build import passages_of
from comboqa.records import Passage, Question, Scope
from comboqa.retrieve.retriever import Retriever

_POSITIVE_DEPTH = 100


@dataclass(frozen=True)
class Query:
    """A question with the passages to tell apart for it, as they are embedded."""

    example: Example
    positives: tuple[str, ...]
    negatives: tuple[str, ...]
    pseudo_document: str = ""
    teacher: tuple[float, ...] = ()
    """A cross-encoder's scores for the first positive, then for each negative."""

    @property
    def question(self) -> Question:
        return self.example.question

    def with_negatives(self, more: Iterable[str]) -> "Query":
        return replace(self, negatives=tuple(dict.fromkeys([*self.negatives, *more])))


def read_queries(path: Path, qrels: Sequence[Path] = (), corpus: Sequence[Path] = ()) -> list[Query]:
    """A file in DPR's training shape. Whatever it and the judgements leave out is found by search."""
    queries = []
    for number, example in enumerate(read_examples(path), 1):
        try:
            positives, negatives = (_texts(example, key) for key in ("positive_ctxs", "hard_negative_ctxs"))
        except ComboQAError as error:
            raise ComboQAError(f"{path}, question {number}: {error}") from None
        bare = replace(example, question=replace(example.question, retrieved=None), record={})
        queries.append(Query(bare, positives, negatives))
    return _with_judged(queries, qrels, corpus) if qrels else queries


def _with_judged(queries: Sequence[Query], qrels: Sequence[Path], corpus: Sequence[Path]) -> list[Query]:
    """The queries with positives looked up by id, as MS MARCO and BEIR give them. Others are dropped."""
    relevant = {
        query: sorted((name for name in grades if grades[name] > 0), key=grades.__getitem__, reverse=True)
        for path in qrels
        for query, grades in read_qrels(path).items()
    }
    wanted = {name for query in queries for name in relevant.get(query.example.id, ())}
    texts: dict[str, str] = {}
    for path in corpus:
        try:
            texts |= {
                each.id: titled(each.title, each.text) for each in passages_of(path) if each.id in wanted
            }
        except UnreadableFileError as error:
            raise ComboQAError(f"Could not read {path}: {error}.") from None
    judged = [
        replace(
            query,
            positives=tuple(texts[name] for name in relevant.get(query.example.id, ()) if name in texts),
        )
        for query in queries
    ]
    if not any(query.positives for query in judged):
        raise ComboQAError(
            "No query has a relevant passage in the corpus. "
            "Give its file as --corpus, and check that the ids agree."
        )
    return [query for query in judged if query.positives]


def _texts(example: Example, key: str) -> tuple[str, ...]:
    try:
        passages = parse_question(
            {"question": example.question.text, "ctxs": example.record.get(key)}
        ).retrieved
    except ComboQAError as error:
        raise ComboQAError(str(error).replace('"ctxs"', f'"{key}"')) from None
    return tuple(titled(each.title, each.text) for each in passages or () if each.text.strip())


def find_positive(query: Query, keywords: Retriever) -> list[str]:
    """DPR's distant supervision: BM25's best passage that holds the answer, in the source if one is named."""
    example = query.example
    if query.positives or not example.answers:
        return list(query.positives)
    words = example.question.text if example.regex else f"{example.question.text} {example.answers[0]}"
    for passage in keywords.search(words, _POSITIVE_DEPTH, Scope()):
        if example.is_answered_in(passage.text) and Path(example.source).name in (
            "",
            Path(passage.source).name,
        ):
            return [titled(passage.title, passage.text)]
    return []


def hard_negatives(query: Query, ranking: Sequence[Passage]) -> list[str]:
    """The passages that neither hold an answer nor are a positive, which the index may have cut otherwise."""
    positives = list(map(normalize, query.positives))

    def is_negative(passage: Passage) -> bool:
        text, whole = normalize(passage.text), normalize(titled(passage.title, passage.text))
        known = any(text in positive or positive in whole for positive in positives)
        return not known and not query.example.is_answered_in(passage.text)

    return [titled(each.title, each.text) for each in ranking if is_negative(each)]
