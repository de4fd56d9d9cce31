"""The far end of a side: a process that does each job that it is sent, and times it. Both sides use it."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

Task = dict[str, Any]
Job = list[Task]
"""Tasks that are handed over together and timed as one."""
Work = Callable[[Job], list[Any]]


@dataclass(frozen=True)
class Outcome:
    outputs: list[Any]
    seconds: float
    cpu_seconds: float
    store_seconds: float = 0.0
    """The part of `seconds` that the peer spent in its document store."""


class Stopwatch:
    def __init__(self) -> None:
        self._seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds += time.perf_counter() - start

    def take(self) -> float:
        seconds, self._seconds = self._seconds, 0.0
        return seconds


IN_STORE = Stopwatch()


def serve(load: Callable[..., Work]) -> None:
    """`load` takes the settings in the first argument. A line in is a job, and a line out its outcome."""
    replies, sys.stdout = sys.stdout, sys.stderr
    work = load(**json.loads(sys.argv[1]))
    for job in map(json.loads, sys.stdin):
        start, cpu_start = time.perf_counter(), time.process_time()
        outputs = work(job)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        outcome = Outcome(outputs, seconds, cpu_seconds, IN_STORE.take())
        print(json.dumps(asdict(outcome)), file=replies, flush=True)
