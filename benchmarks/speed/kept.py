"""Answers kept from run to run, so that accuracy can rest on more questions than are timed."""

import json
from collections.abc import Sequence
from hashlib import sha256

from .sides import Side
from .worker import Job, Task
from .workspace import Workspace, fingerprint


class KeptAnswers:
    """One side's. They are dropped when its code, pinned packages or settings change. No time is kept."""

    def __init__(self, space: Workspace, side: Side) -> None:
        self._space, self._side = space, side
        name = _key([side.module, side.settings, fingerprint(side.code)])
        self._file = space.work / "answers" / f"{side.module}-{name}.json"
        self._answers: dict[str, str] = json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def add(self, job: Job, answers: Sequence[str]) -> None:
        self._answers.update(zip(map(_key, job), answers, strict=True))
        self._file.parent.mkdir(exist_ok=True)
        unfinished = self._file.with_suffix(".unfinished")
        unfinished.write_text(json.dumps(self._answers))
        unfinished.replace(self._file)

    def to(self, tasks: Sequence[Task], warm_up: Job) -> list[str]:
        """The answer to each task. The side is started only if some are missing."""
        if missing := [task for task in tasks if _key(task) not in self._answers]:
            with self._side.started(self._space, warm_up) as run:
                for task in missing:
                    self.add([task], run([task]).outputs)
        return [self._answers[_key(task)] for task in tasks]


def _key(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
