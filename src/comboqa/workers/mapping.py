"""The one thing that workers do: map a stage over items, and give the results in order."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from comboqa.errors import ComboQAError

Item = TypeVar("Item")
Result = TypeVar("Result")

GROUP = 24
"""Questions taken together: enough for the language model to write at full speed, and few enough for
answers to keep coming."""


class Workers(Protocol):
    def map(
        self, stage: Callable[[Item], Iterable[Result]], items: Iterable[Item], *, models: bool = True
    ) -> Iterator[Result]:
        """All that the stage gives for each item, in order, with only a few of either in memory.

        The stage may be run twice on an item, so it must write nothing that matters. One that runs
        no `models` needs a single core.
        """

    def width(self) -> int:
        """How many items must be at hand, ahead of their turn, to keep every worker's models busy."""


class _Here:
    def map(
        self, stage: Callable[[Item], Iterable[Result]], items: Iterable[Item], *, models: bool = True
    ) -> Iterator[Result]:
        for item in items:
            yield from stage(item)

    def width(self) -> int:
        return 0


HERE: Workers = _Here()


def groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """If an item turns out to be bad, those before it still come, and then the error."""
    group: list[Item] = []
    try:
        for item in items:
            group.append(item)
            if len(group) == size:
                yield group
                group = []
    except ComboQAError:
        if group:
            yield group
        raise
    if group:
        yield group
