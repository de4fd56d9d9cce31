"""Stages that remember, so that several methods go through the real pipeline and repeat no work."""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from functools import cache, partial
from typing import Generic, TypeVar

from comboqa.generate.generator import Generator
from comboqa.merge.scorer import Scorer
from comboqa.read.reader import Reader, Session
from comboqa.records import Passage, Reading, Scope, Unit
from comboqa.retrieve.remembering import RememberingScorer
from comboqa.retrieve.retriever import Retriever
from comboqa.stages import Lazy, Stages

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def sharing(stages: Stages, generator: Generator) -> Stages:
    """The same models, behind a memory that lasts as long as the copy does."""
    shared = copy(stages)
    shared.reader = Lazy(lambda: _Reader(stages.reader()))
    shared.reranker = Lazy(lambda: RememberingScorer(stages.reranker()))
    shared.retriever = Lazy(lambda: _Retriever(stages.retriever()))
    shared.generator = shared.chain_generator = _Generator(generator)
    shared.scorer = stages.scorer and _Scorer(stages.scorer)
    return shared


class _Once(Generic[Key, Value]):
    """A batch function that is given each key once."""

    def __init__(self, compute: Callable[[list[Key]], Sequence[Value]]) -> None:
        self._compute = compute
        self._known: dict[Key, Value] = {}

    def __call__(self, keys: Sequence[Key]) -> list[Value]:
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._known.update(zip(new, self._compute(new), strict=True))
        return [self._known[key] for key in keys]


class _Session:
    def __init__(self, session: Session) -> None:
        self._read: _Once[tuple[Unit, ...], Reading] = _Once(session.read)
        self._session = session

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        return self._read([tuple(view) for view in views])

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]:
        return self._session.likelihoods(views, answers)


class _Reader:
    """One session a question, which also keeps the encoder's states from one method to the next."""

    def __init__(self, reader: Reader) -> None:
        self._open = cache(lambda question: _Session(reader.open(question)))

    def open(self, question: str) -> Session:
        return self._open(question)


class _Retriever:
    def __init__(self, retriever: Retriever) -> None:
        self._search = cache(retriever.search)

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        return list(self._search(query, k, scope, expansion))


class _Generator:
    def __init__(self, generator: Generator) -> None:
        self._by_samples = cache(lambda samples: _Once(partial(generator.generate, samples=samples)))

    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        return self._by_samples(samples)(questions)


class _Scorer:
    def __init__(self, scorer: Scorer) -> None:
        self._evidentiality = cache(lambda question: _Once(partial(scorer.evidentiality, question)))
        self._consistency = cache(lambda question: _Once(partial(scorer.consistency, question)))

    def evidentiality(self, question: str, retrieved: Sequence[Passage]) -> list[float]:
        return self._evidentiality(question)(retrieved)

    def consistency(self, question: str, pairs: Sequence[tuple[str, Passage]]) -> list[float]:
        return self._consistency(question)(pairs)
