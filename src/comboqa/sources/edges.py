"""Triples, and a table that holds millions of them by subject."""

from array import array
from collections.abc import Iterable, Iterator, MutableMapping
from typing import NamedTuple


class Value(NamedTuple):
    """A literal, already in words."""

    text: str
    language: str = ""


class Edge(NamedTuple):
    predicate: str
    target: str | Value
    """A node's identifier, which starts with `_:` if the node is blank; or a literal."""
    position: int
    """The triple's line, or its number in the file."""


Triple = tuple[str, str, str | Value, int]
"""A subject, then the fields of its edge."""

_NO_ROW = -1


class EdgeTable(MutableMapping[str, list[Edge]]):
    """Each subject's edges, in the order in which they were added.

    They lie in columns, where each row points at the subject's row before. Objects for each edge would take
    twice the memory, and the garbage collector would go through all of them again and again.
    """

    def __init__(self) -> None:
        self._last_rows: dict[str, int] = {}
        self._previous_rows = array("q")
        self._positions = array("q")
        self._predicates: list[str] = []
        self._targets: list[str] = []
        self._languages: list[str | None] = []
        """None where the target is a node."""

    def add(self, triples: Iterable[Triple]) -> None:
        shared = dict[str, str]().setdefault
        for row, (subject, predicate, target, position) in enumerate(triples, len(self._targets)):
            self._previous_rows.append(self._last_rows.get(subject, _NO_ROW))
            self._last_rows[shared(subject, subject)] = row
            self._positions.append(position)
            self._predicates.append(shared(predicate, predicate))
            if isinstance(target, Value):
                self._targets.append(target.text)
                self._languages.append(shared(target.language, target.language))
            else:
                self._targets.append(shared(target, target))
                self._languages.append(None)

    def uses(self, predicate: str) -> bool:
        return predicate in self._predicates

    def __getitem__(self, subject: str) -> list[Edge]:
        edges = []
        row = self._last_rows[subject]
        while row != _NO_ROW:
            text, language = self._targets[row], self._languages[row]
            target = text if language is None else Value(text, language)
            edges.append(Edge(self._predicates[row], target, self._positions[row]))
            row = self._previous_rows[row]
        return edges[::-1]

    def __setitem__(self, subject: str, edges: list[Edge]) -> None:
        self._last_rows[subject] = _NO_ROW
        self.add((subject, *edge) for edge in edges)

    def __delitem__(self, subject: str) -> None:
        del self._last_rows[subject]

    def __contains__(self, subject: object) -> bool:
        return subject in self._last_rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._last_rows)

    def __len__(self) -> int:
        return len(self._last_rows)
