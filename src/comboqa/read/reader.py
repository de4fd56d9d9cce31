"""The stage that turns passages into answers."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from comboqa.records import Reading, Unit


class Session(Protocol):
    """A reader at work on one question."""

    def read(self, views: Sequence[Sequence[Unit]]) -> list[Reading]:
        """One answer for each list of units, from those units alone."""
        ...


@runtime_checkable
class ScoringSession(Protocol):
    """A reader that can also say how likely it finds an answer that it did not give."""

    def likelihoods(self, views: Sequence[Sequence[Unit]], answers: Sequence[str]) -> list[float]: ...


class Reader(Protocol):
    def open(self, question: str) -> Session: ...
