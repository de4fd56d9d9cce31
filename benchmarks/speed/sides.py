"""The two sides of a comparison, and how they take turns."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from .worker import Job, Outcome
from .workspace import HERE, PRODUCT, ROOT, Workspace

Item = TypeVar("Item")
Run = Callable[[Job], Outcome]


class Both(NamedTuple, Generic[Item]):
    ours: Item
    peer: Item


@dataclass(frozen=True)
class Side:
    python: Path
    module: str
    settings: dict[str, Any]
    code: tuple[Path, ...]
    """The files on which its answers depend."""

    def command(self) -> list[str]:
        return [str(self.python), "-m", f"{__package__}.{self.module}", json.dumps(self.settings)]

    @contextmanager
    def started(self, space: Workspace, warm_up: Job) -> Iterator[Run]:
        """A process of its own, with its models loaded. Between jobs it sleeps on its input."""
        log, pipe = space.work / f"{self.module}.log", subprocess.PIPE
        with (
            log.open("w") as errors,
            space.environment() as environment,
            subprocess.Popen(
                self.command(), stdin=pipe, stdout=pipe, stderr=errors, text=True, env=environment, cwd=ROOT
            ) as process,
        ):

            def run(job: Job) -> Outcome:
                assert process.stdin and process.stdout
                print(json.dumps(job), file=process.stdin, flush=True)
                if not (reply := process.stdout.readline()):
                    sys.exit(f"{log.read_text()}\n{self.module} stopped.")
                return Outcome(**json.loads(reply))

            run(warm_up)
            yield run


def our_side(index: Path, **choices: Any) -> Side:
    return Side(Path(sys.executable), "ours", {"index": str(index), **choices}, (PRODUCT, HERE / "ours.py"))


def peer_side(space: Workspace, module: str, borrowed: Sequence[Path] = (), **settings: Any) -> Side:
    return Side(space.peer_python, f"peer.{module}", settings, (HERE / "peer", *borrowed))


def take_turns(runs: Both[Run], jobs: Sequence[Job], jobs_a_turn: int = 1) -> Both[list[Outcome]]:
    """Each side does every job, and never while the other works. Who goes first changes every round."""
    outcomes: Both[list[Outcome]] = Both([], [])
    order = list(zip(runs, outcomes, strict=True))
    for turn in in_groups(jobs, jobs_a_turn):
        for run, done in order:
            done.extend(map(run, turn))
        order.reverse()
    return outcomes


def in_groups(items: Sequence[Item], size: int) -> list[list[Item]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]
