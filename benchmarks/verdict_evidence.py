"""What the pipeline gathers for each item, kept in a work folder so that an interrupted run goes on."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from verdict_sets import Item

from comboqa import ComboQA
from comboqa.options import Options, When
from comboqa.pipeline import Pipeline
from comboqa.progress import progress
from comboqa.read.evidence import Evidence

_GROUP = 8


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

    def evidence(self, name: str, items: Sequence[Item], generate: When) -> list[Evidence]:
        path = self._work / f"evidence-{name}-{generate}.pickle"
        found = list(_kept(path))[: len(items)]
        with path.open("ab") as file, progress(f"Reading {name}", len(items) - len(found)) as advance:
            while waiting := items[len(found) : len(found) + _GROUP]:
                (folder, within), group = next(groupby(waiting, lambda item: (item.folder, item.within)))
                qa = self.over(folder)
                pipeline = Pipeline(
                    qa.stages, Options(generate=generate), qa.scope([within] if within else [])
                )
                for case in pipeline.gather([item.question for item in group]):
                    found.append(pipeline.evidence(case))
                    pickle.dump(found[-1], file)
                    file.flush()
                    advance(1)
        return found


def _kept(path: Path) -> Iterator[Evidence]:
    if path.exists():
        with path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)
