"""Progress bars on standard error, shown only where that is a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_lock = threading.Lock()


@cache
def _display() -> "Progress":
    """One display for the process, since models load on several threads at once."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    label = TextColumn("{task.description}", markup=False)
    return Progress(
        label,
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def waiting(description: str) -> Iterator[None]:
    """For a step that may take minutes and cannot be counted. A log or a pipe is told of it too."""
    if not sys.stderr.isatty():
        sys.stderr.write(f"{description}...\n")
    with progress(description):
        yield


@contextmanager
def progress(
    description: str, total: int | None = None, *, beside_output: bool = False
) -> Iterator[Callable[[int], None]]:
    """Show a bar for the length of the block, and yield the function that advances it.

    Work that prints as it goes says `beside_output`, and has no bar when that would garble the output.
    """
    if not sys.stderr.isatty() or (beside_output and sys.stdout.isatty()):
        yield lambda steps: None
        return
    display = _display()
    with _lock:
        task = display.add_task(description, total=total)
        display.start()
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                display.stop()
