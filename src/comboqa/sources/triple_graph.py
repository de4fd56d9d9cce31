"""The triples of one file, gathered by subject, and the name of each node."""

import re
from collections.abc import Iterable, Iterator

from comboqa.errors import UnreadableFileError
from comboqa.sources import graph_vocabulary as vocabulary
from comboqa.sources.edges import Edge, EdgeTable, Triple, Value
from comboqa.sources.graph_words import entity_words, is_english, is_opaque, local_name

MAX_TRIPLES = 10_000_000

_NUMBERED = re.compile(r"([A-Za-z]{3,})[-_]?\d+")


class TripleGraph:
    """Held in memory, since a label or the rest of an n-ary fact may stand anywhere in the file."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.edges = EdgeTable()
        self.edges.add(_telling(triples))
        if self.edges.uses(vocabulary.REIFICATION[0]):
            self._attach_annotations()
        self.labels: dict[str, str] = {}
        self.predicates: set[str] = set()
        self.leads: dict[str, str | None] = {}
        """For each subject that an edge leads to, that edge's predicate; None if several do."""
        for node, edges in self.edges.items():
            self._survey(node, edges)
        self.relations = {
            node for node, predicate in self.leads.items() if self._is_relation(node, predicate)
        }
        """The nodes that hold a fact together although they have an IRI: `:ada :employment :employment17`."""

    def name(self, node: str) -> str:
        return self.labels.get(node) or entity_words(node)

    def phrase(self, predicate: str) -> str:
        label = self.labels.get(predicate)
        return label if label and " " in label else vocabulary.phrase(label or predicate)

    def is_anonymous(self, node: str) -> bool:
        """A blank node, or what Freebase calls a compound value type: it only holds a fact together."""
        return node not in self.labels and (node.startswith("_:") or (node in self.edges and is_opaque(node)))

    def _survey(self, node: str, edges: list[Edge]) -> None:
        distinct = _distinct_in_one_language(edges)
        if len(distinct) < len(edges):
            self.edges[node] = distinct
        values = []
        for predicate, target, _ in distinct:
            self.predicates.add(predicate)
            if isinstance(target, Value):
                values.append((predicate, target))
            elif target in self.edges:
                self.leads[target] = None if target in self.leads else predicate
        if values and (label := _label(node, values)):
            self.labels[node] = label

    def _is_relation(self, node: str, predicate: str | None) -> bool:
        if predicate is None or node in self.labels:
            return False
        numbered = _NUMBERED.fullmatch(local_name(node))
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
            self.edges.add([(subject, predicate, f"_:about {node}", position)])
            annotated.add((subject, predicate, target))
        for node in {
            subject for subject, _, _ in annotated if isinstance(subject, str) and subject in self.edges
        }:
            self.edges[node] = [edge for edge in self.edges[node] if (node, *edge[:2]) not in annotated]


def _telling(triples: Iterable[Triple]) -> Iterator[Triple]:
    """The triples that could answer someone's question."""
    for count, triple in enumerate(triples):
        if count == MAX_TRIPLES:
            raise UnreadableFileError(
                f"it holds more than {MAX_TRIPLES:,} triples, the limit for one file; "
                "split it into smaller files, each with the labels that it uses"
            )
        _, predicate, target, _ = triple
        says_something = target.text if isinstance(target, Value) else not vocabulary.is_schema_class(target)
        if says_something and not vocabulary.is_bookkeeping(predicate):
            yield triple


def _is_reification(edges: list[Edge]) -> bool:
    return {edge.predicate for edge in edges}.issuperset(vocabulary.REIFICATION)


def _distinct_in_one_language(edges: list[Edge]) -> list[Edge]:
    """Drop repeated triples, and the translations of what is also said in English."""
    kept: dict[tuple[str, str | Value], Edge] = {}
    in_english, translations = set(), set()
    for edge in edges:
        predicate, target, _ = edge
        kept.setdefault((predicate, target), edge)
        if isinstance(target, Value) and target.language:
            if is_english(target.language):
                in_english.add(predicate)
            else:
                translations.add((predicate, target))
    for key in translations:
        if key[0] in in_english:
            del kept[key]
    return list(kept.values())


def _label(node: str, values: list[tuple[str, Value]]) -> str:
    if (" " in node and not node.startswith("_:")) or (node.isalpha() and not node.islower()):
        return ""  # Tab-separated triples often use the name itself as the identifier.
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
