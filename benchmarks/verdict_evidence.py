"""What the pipeline gathers for each item, kept in a work folder so that an interrupted run goes on."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from verdict_sets import Item

from comboqa import ComboQA
from comboqa.case import Case
from comboqa.options import Options, When
from comboqa.parallel import side_by_side
from comboqa.pipeline import Pipeline
from comboqa.progress import progress
from comboqa.read.evidence import Evidence
from comboqa.records import Answer, Passage

_GROUP = 8


@dataclass(frozen=True)
class Seen:
    evidence: Evidence
    passages: tuple[Passage, ...]
    """All that were retrieved, also those that the verdict left unread."""
    retrieved: str
    direct: str
    """The reader's answers under two of the paper's methods."""
    computed: Answer | None
    """Where a whole table decides, the verdict is not asked."""


class Gatherer:
    def __init__(self, work: Path) -> None:
        self._work, self._models = work, ComboQA(work / "no-index")
        self._opened: dict[Path, ComboQA] = {}

    def over(self, folder: Path | None) -> ComboQA:
        """An index of the folder. All share one copy of the models."""
        if folder is None:
            return self._models
        if folder not in self._opened:
            qa = self._opened[folder] = ComboQA(self._work / f"index-{folder.name}")
            for stage in ("reranker", "reader", "extractor", "generator"):
                setattr(qa.stages, stage, getattr(self._models.stages, stage))
            qa.index(folder)
        return self._opened[folder]

    def see(self, items: Sequence[Item], generate: When) -> list[Seen]:
        """The items are of one set."""
        path = self._work / f"seen-{items[0].set}.pickle"
        found = list(_kept(path))[: len(items)]
        with path.open("ab") as file, progress(f"Reading {items[0].set}", len(items) - len(found)) as advance:
            while waiting := items[len(found) : len(found) + _GROUP]:
                (folder, within), group = next(groupby(waiting, lambda item: (item.folder, item.within)))
                qa = self.over(folder)
                pipeline = Pipeline(
                    qa.stages, Options(generate=generate), qa.scope([within] if within else [])
                )
                cases = pipeline.gather([item.question for item in group])
                for seen in side_by_side(partial(_seen, pipeline), cases):
                    found.append(seen)
                    file.write(pickle.dumps(seen))
                    file.flush()
                    advance(1)
        return found


def _seen(pipeline: Pipeline, case: Case) -> Seen:
    inquiry, computed = case.inquiry, pipeline.decide(case) if case.computed else None
    # The paper's methods are compared only on given passages.
    views = [inquiry.units(method) if case.question.retrieved else [] for method in ("retrieved", "direct")]
    retrieved, direct = inquiry.read(views)
    return Seen(pipeline.evidence(case), inquiry.retrieved, retrieved.answer, direct.answer, computed)


def _kept(path: Path) -> Iterator[Seen]:
    if path.exists():
        with path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)
