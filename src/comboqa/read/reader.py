"""The stage that turns passages into answers."""

from collections.abc import Sequence
from typing import Protocol

from comboqa.records import Reading, Unit


class Session(Protocol):
    """A reader at work on one question."""

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        """One answer for each list of units, from those units alone."""
        ...


class Reader(Protocol):
    def open(self, question: str) -> Session: ...
