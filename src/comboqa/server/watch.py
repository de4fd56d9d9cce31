"""Following one question through the pipeline, by standing in for its retriever, generator and reader."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import Literal

from comboqa.api import ComboQA
from comboqa.read.reader import Session
from comboqa.records import Passage, Reading, Scope, Unit
from comboqa.stages import Lazy, Stages

Step = Literal["search", "read", "generate", "compare"]


@dataclass
class _Noting:
    """Every quotation comes from a passage that was read, whichever search found it."""

    session: Session
    retrieved: list[Passage]

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        self.retrieved += [unit.retrieved for view in views for unit in view if unit.retrieved]
        return self.session.read(views)

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]:
        return self.session.likelihoods(views, answers)


class Watch:
    """Reports the steps under way whenever they change, and keeps the passages that were read.

    If `report` raises, the question ends there.
    """

    _stages: Stages

    def __init__(self, report: Callable[[list[Step]], None]) -> None:
        self.retrieved: list[Passage] = []
        self._report = report
        self._lock = threading.Lock()
        self._busy: list[Step] = []
        self._generated = False

    def over(self, qa: ComboQA) -> ComboQA:
        """A ComboQA with the same index and the same loaded models, whose work is watched."""
        self._stages = qa.stages
        watched = copy(qa)
        watched.stages = copy(qa.stages)
        watched.stages.retriever = Lazy(lambda: self)
        watched.stages.reader = Lazy(lambda: self)
        watched.stages.generator = self
        return watched

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        with self._during("compare" if expansion else "search"):
            return self._stages.retriever().search(query, k, scope, expansion)

    def open(self, question: str) -> Session:
        return _Noting(self._stages.reader().open(question), self.retrieved)

    def generate(self, questions: Sequence[str], samples: int) -> list[list[str]]:
        if not questions:
            return []
        with self._during("generate"):
            texts = self._stages.generator.generate(questions, samples)
            self._generated = True
        return texts

    @contextmanager
    def _during(self, step: Step) -> Iterator[None]:
        """Searching and generating may overlap. While neither is under way, the reader is at work."""
        with self._lock:
            self._busy.append(step)
            self._report(list(self._busy))
        try:
            yield
        finally:
            with self._lock:
                self._busy.remove(step)
                self._report(list(self._busy) or ["compare" if self._generated else "read"])
