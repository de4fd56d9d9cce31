"""The stage that finds passages."""

from typing import Protocol

from comboqa.records import Passage, Scope


class Retriever(Protocol):
    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        """At most `k` passages, best first. `expansion` is Query2doc's pseudo-document."""
        ...
