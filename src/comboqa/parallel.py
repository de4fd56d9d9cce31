"""Keeping the cores busy while one piece of work waits on the store or runs Python."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """The cores that this process may use, or COMBOQA_THREADS."""
    if (given := os.environ.get("COMBOQA_THREADS", "")).isdigit() and int(given) > 0:
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """The results in order, with as many under way as there are cores."""
    pool = ThreadPoolExecutor(thread_count())
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Future[Result]]:
    """Do the work during the block. Leaving the block waits for it, and raises what it raised."""
    with ThreadPoolExecutor(1) as background:
        future = background.submit(work)
        yield future
        future.result()
