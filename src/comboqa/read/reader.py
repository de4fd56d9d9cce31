"""The stage that turns passages into answers."""

from collections.abc import Sequence
from typing import Protocol

from comboqa.records import Reading, Unit


class Session(Protocol):
    """A reader at work on one question."""

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        """One answer for each list of units, from those units alone."""
        ...

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]:
        """The log-probability of each answer under the view at its position; none if it cannot tell."""
        ...


class Reader(Protocol):
    def open(self, question: str) -> Session: ...
