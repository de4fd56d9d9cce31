"""The triples of one file, gathered by subject, and the name of each node."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from comboqa.errors import UnreadableFileError
from comboqa.sources import graph_vocabulary as vocabulary
from comboqa.sources.graph_words import entity_words, is_opaque, local_name

MAX_TRIPLES = 10_000_000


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


Triple = tuple[str, Edge]


def is_english(language: str) -> bool:
    return language.lower().partition("-")[0] in ("en", "mul")


class TripleGraph:
    """Held in memory, since a label or the rest of an n-ary fact may stand anywhere in the file."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.edges: dict[str, list[Edge]] = {}
        for count, (subject, edge) in enumerate(triples):
            if count == MAX_TRIPLES:
                raise UnreadableFileError(
                    f"it holds more than {MAX_TRIPLES:,} triples, the limit for one file; "
                    "split it into smaller files, each with the labels that it uses"
                )
            if _says_something(edge):
                self.edges.setdefault(sys.intern(subject), []).append(_interned(edge))
        self._attach_annotations()
        self.labels: dict[str, str] = {}
        for node, edges in self.edges.items():
            edges[:] = _distinct_in_one_language(edges)
            if label := _label(node, edges):
                self.labels[node] = label
        self.predicates = {edge.predicate for edges in self.edges.values() for edge in edges}
        self.mentions = Counter(
            edge.target for edges in self.edges.values() for edge in edges if edge.target in self.edges
        )

    def name(self, node: str) -> str:
        return self.labels.get(node) or entity_words(node)

    def phrase(self, predicate: str) -> str:
        label = self.labels.get(predicate)
        return label if label and " " in label else vocabulary.phrase(label or predicate)

    def is_anonymous(self, node: str) -> bool:
        """A blank node, or what Freebase calls a compound value type: it only holds a fact together."""
        return node not in self.labels and (node.startswith("_:") or (node in self.edges and is_opaque(node)))

    def is_numbered_relation(self, predicate: str, node: str) -> bool:
        """The same with an IRI, as in `:ada :employment :employment17`."""
        if node in self.labels or self.mentions[node] != 1:
            return False
        numbered = re.fullmatch(r"([A-Za-z]{3,})[-_]?\d+", local_name(node))
        return numbered is not None and numbered[1].lower() in self.phrase(predicate).lower().replace(" ", "")

    def _attach_annotations(self) -> None:
        """Make a statement about a triple an n-ary fact in that triple's place."""
        annotated: set[tuple[str | Value, ...]] = set()
        for node in [node for node, edges in self.edges.items() if _is_reification(edges)]:
            parts = {edge.predicate: edge for edge in self.edges[node]}
            subject, predicate, target = (parts[role].target for role in vocabulary.REIFICATION)
            if isinstance(subject, Value) or isinstance(predicate, Value):
                continue
            position = parts[vocabulary.REIFICATION[2]].position
            notes = [edge for edge in self.edges.pop(node) if edge.predicate not in vocabulary.REIFICATION]
            self.edges[f"_:about {node}"] = [Edge(vocabulary.VALUE, target, position), *notes]
            self.edges.setdefault(subject, []).append(Edge(predicate, f"_:about {node}", position))
            annotated.add((subject, predicate, target))
        for node in {subject for subject, _, _ in annotated if isinstance(subject, str)} & self.edges.keys():
            self.edges[node] = [edge for edge in self.edges[node] if (node, *edge[:2]) not in annotated]


def _says_something(edge: Edge) -> bool:
    if vocabulary.is_bookkeeping(edge.predicate):
        return False
    if isinstance(edge.target, Value):
        return bool(edge.target.text)
    return not vocabulary.is_schema_class(edge.target)


def _interned(edge: Edge) -> Edge:
    target = edge.target if isinstance(edge.target, Value) else sys.intern(edge.target)
    return Edge(sys.intern(edge.predicate), target, edge.position)


def _is_reification(edges: list[Edge]) -> bool:
    return {edge.predicate for edge in edges}.issuperset(vocabulary.REIFICATION)


def _distinct_in_one_language(edges: list[Edge]) -> list[Edge]:
    """Drop repeated triples, and the translations of what is also said in English."""
    in_english = {
        edge.predicate
        for edge in edges
        if isinstance(edge.target, Value) and is_english(edge.target.language)
    }
    kept: dict[tuple[str, str | Value], Edge] = {}
    for edge in edges:
        language = edge.target.language if isinstance(edge.target, Value) else ""
        if not language or is_english(language) or edge.predicate not in in_english:
            kept.setdefault((edge.predicate, edge.target), edge)
    return list(kept.values())


def _label(node: str, edges: list[Edge]) -> str:
    if (" " in node and not node.startswith("_:")) or (node.isalpha() and not node.islower()):
        return ""  # Tab-separated triples often use the name itself as the identifier.
    values = [(edge.predicate, edge.target) for edge in edges if isinstance(edge.target, Value)]
    if node.startswith("_:") and any(vocabulary.phrase(key) in vocabulary.VALUE_WORDS for key, _ in values):
        return ""  # A named value, such as a voltage, means nothing apart from the thing that has it.
    names = [
        (bool(value.language) and not is_english(value.language), rank, order, value.text)
        for order, (predicate, value) in enumerate(values)
        if (rank := vocabulary.name_rank(predicate)) is not None
    ]
    if names:
        return min(names)[-1]
    given = [value.text for key, value in values if vocabulary.phrase(key) in vocabulary.GIVEN_NAME_WORDS]
    family = [value.text for key, value in values if vocabulary.phrase(key) in vocabulary.FAMILY_NAME_WORDS]
    return f"{given[0]} {family[0]}" if given and family else ""
