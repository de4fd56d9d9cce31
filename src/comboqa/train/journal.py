"""Work done question by question, written down as it goes so that none is done twice."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from comboqa.progress import progress
from comboqa.train.processes import accelerator, share
from comboqa.workers import GROUP, HERE, Workers, groups

Item = TypeVar("Item")


def digest(parts: Iterable[object]) -> str:
    """The same for equal values, from one run to the next."""
    hashed = hashlib.blake2b(digest_size=12)
    for part in parts:
        hashed.update(ascii(part).encode() + b"\n")
    return hashed.hexdigest()


def make_private(folder: Path) -> None:
    """For text from a private index, and for gold answers: kept from other users, git and the index."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (ignore := folder / ".gitignore").exists():
        ignore.write_text("*\n")


class Journal:
    def __init__(self, folder: Path, workers: Workers = HERE) -> None:
        self._folder, self._workers = folder, workers

    def map(
        self, task: str, context: object, work: Callable[[Sequence[Item]], list[Any]], items: Sequence[Item]
    ) -> list[Any]:
        """`work`'s JSON for each item. `context` is whatever else decides the result, such as the model."""
        keys = [digest([item]) for item in items]
        stem = f"{task.split()[0].lower()}-{digest([context])}"
        results = self._read(stem)
        waiting = [each for each in dict(zip(keys, items, strict=True)).items() if each[0] not in results]
        accelerator().wait_for_everyone()
        if waiting:
            self._write(task, stem, work, share(waiting))
            accelerator().wait_for_everyone()
            results = self._read(stem)
        return [results[key] for key in keys]

    def _write(
        self,
        task: str,
        stem: str,
        work: Callable[[Sequence[Item]], list[Any]],
        waiting: Sequence[tuple[str, Item]],
    ) -> None:
        make_private(self._folder)
        path = self._folder / f"{stem}.{accelerator().process_index}.jsonl"
        results = self._workers.map(work, groups((item for _, item in waiting), GROUP))
        with path.open("a", encoding="utf-8") as lines, progress(task, len(waiting)) as advance:
            for entry in zip((key for key, _ in waiting), results, strict=True):
                # The line break comes first, to close a line that an interruption cut short.
                lines.write(f"\n{json.dumps(entry)}")
                lines.flush()
                advance(1)

    def _read(self, stem: str) -> dict[str, Any]:
        results = {}
        for path in sorted(self._folder.glob(f"{stem}.*.jsonl")):
            with path.open(encoding="utf-8") as lines:
                for line in lines:
                    with suppress(json.JSONDecodeError):
                        key, result = json.loads(line)
                        results[key] = result
        return results
