"""Following one question through the pipeline, by standing in for its retriever and its generator."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Literal

from comboqa.api import ComboQA
from comboqa.records import Passage, Scope
from comboqa.stages import Lazy, Stages

Step = Literal["search", "read", "generate", "compare"]


class Watch:
    """Reports the steps under way whenever they change, and keeps what was retrieved.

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
        watched.stages.retriever, watched.stages.generator = Lazy(lambda: self), self
        return watched

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        with self._during("compare" if expansion else "search"):
            found = self._stages.retriever().search(query, k, scope, expansion)
            self.retrieved += found
        return found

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
