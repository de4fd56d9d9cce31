"""A few threads that do the work, and a bounded line of requests waiting for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from comboqa.errors import ComboQAError

Result = TypeVar("Result")


class OverloadedError(ComboQAError):
    """Every place in the line is taken."""


class DroppedError(ComboQAError):
    """The request was given up, because the server is stopping or because nobody waits for the reply."""

    def __init__(self) -> None:
        super().__init__("The server is shutting down. Ask again when it is back.")


class WorkQueue:
    """To be used from the event loop. Cancelling a job that has not begun frees its place."""

    def __init__(self, workers: int, waiting: int) -> None:
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="comboqa-request")
        self._capacity = workers + waiting
        self._jobs: set[Future[Any]] = set()
        self._closed = False

    @property
    def size(self) -> int:
        return len(self._jobs)

    def submit(self, work: Callable[[], Result]) -> asyncio.Future[Result]:
        if self._closed:
            raise DroppedError
        if self.size >= self._capacity:
            raise OverloadedError(
                f"The server holds as many requests as it may ({self._capacity}). Try again in a moment."
            )
        job = self._threads.submit(work)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return asyncio.wrap_future(job)

    def close(self) -> None:
        """Jobs that have begun go on to their end. The others are cancelled."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)


def outcome(job: asyncio.Future[Result]) -> Result:
    """Of a job that is done."""
    if job.cancelled():
        raise DroppedError
    return job.result()
