"""Triples to facts. As in UniK-QA, a node that only holds an n-ary fact together dissolves into clauses."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from comboqa.sources import graph_vocabulary as vocabulary
from comboqa.sources.blocks import Place
from comboqa.sources.edges import Edge, Triple, Value
from comboqa.sources.facts import Fact, in_pieces
from comboqa.sources.graph_words import is_opaque, local_name
from comboqa.sources.triple_graph import TripleGraph

MAX_CLAUSES = 10
"""Nested nodes share their parent's sentence while it has no more clauses than this."""
MAX_DEPTH = 8
"""Anonymous nodes nested deeper than this start sentences of their own."""

_TELLING_CODE = re.compile(r"\d+|^[A-Z]{2,}$")
_NAMELESS = "An entry"
_FIRST, _REST = vocabulary.RDF + "first", vocabulary.RDF + "rest"


class _Clause(NamedTuple):
    predicate: str
    """Empty where the clause is the value of its node, and so takes the predicate that leads to the node."""
    value: str
    position: int


_Sentence = list[_Clause]


def facts_of(triples: Iterable[Triple], unit: Literal["line", "triple"]) -> Iterator[Fact]:
    """The facts of one file. `unit` is what the triples' positions count."""
    for subject, sentence in _Narrator(TripleGraph(triples)).sentences():
        positions = [clause.position for clause in sentence]
        clauses = tuple([(predicate or "value", value) for predicate, value, _ in sentence])
        yield from in_pieces(Fact(subject, clauses, str(Place(unit, min(positions), max(positions)))))


class _Narrator:
    def __init__(self, graph: TripleGraph) -> None:
        self._graph = graph
        # A node is told in full once. Later mentions get its opening, so cycles end and sharing stays cheap.
        self._openings: dict[str, Sequence[_Clause]] = {}

    def sentences(self) -> Iterator[tuple[str, _Sentence]]:
        graph = self._graph
        held_back = []
        for node in graph.edges:
            if node in graph.relations or graph.is_anonymous(node):
                held_back.append(node)
            else:
                yield from self._about_named(node)
        for node in sorted(held_back, key=lambda node: node in graph.leads):
            if node not in self._openings:
                yield from (
                    self._about_unreached(node) if graph.is_anonymous(node) else self._about_named(node)
                )

    def _about_named(self, node: str) -> Iterator[tuple[str, _Sentence]]:
        name = self._graph.name(node)
        told: set[tuple[tuple[str, str], ...]] = set()
        for edge in self._graph.edges[node]:
            is_name = isinstance(edge.target, Value) and edge.target.text == name
            if is_name and vocabulary.name_rank(edge.predicate) is not None:
                if _is_code(node, name) and node not in self._graph.predicates:
                    yield name, [_Clause("identifier", local_name(node), edge.position)]
                continue
            for sentence in self._follow(edge, node, depth=0):
                # Anonymous nodes that say the same are one fact. Named nodes that read alike are namesakes.
                if self._dissolves(edge):
                    wording = tuple((clause.predicate, clause.value) for clause in sentence)
                    if wording in told:
                        continue
                    told.add(wording)
                yield name, sentence

    def _about_unreached(self, node: str) -> Iterator[tuple[str, _Sentence]]:
        """An anonymous node that no named one leads to is called by its type."""
        edges = self._graph.edges[node]
        if len(edges) == 1 and isinstance(edges[0].target, str) and not self._dissolves(edges[0]):
            return  # It relates one thing to nothing.
        sentences = self._tell(node, node, depth=0)
        types = [c.value for sentence in sentences[:1] for c in sentence if c.predicate == "type"]
        for sentence in sentences:
            if rest := [c for c in sentence if (c.predicate, [c.value]) != ("type", types[:1])]:
                yield (types[0] if types else _NAMELESS), rest

    def _dissolves(self, edge: Edge) -> bool:
        return isinstance(edge.target, str) and (
            edge.target in self._graph.relations or self._graph.is_anonymous(edge.target)
        )

    def _follow(self, edge: Edge, subject: str, depth: int) -> list[_Sentence]:
        """What one edge says, in sentences that start with its predicate."""
        is_value = edge.predicate in (vocabulary.VALUE, _FIRST)
        predicate = "" if is_value else self._graph.phrase(edge.predicate)
        if isinstance(edge.target, Value):
            return [[_Clause(predicate, edge.target.text, edge.position)]]
        if not self._dissolves(edge):
            is_page = vocabulary.points_at_page(edge.predicate) and edge.target not in self._graph.labels
            return [
                [_Clause(predicate, edge.target if is_page else self._graph.name(edge.target), edge.position)]
            ]
        name = self._graph.name(subject)
        led = (_lead(predicate, each, name) for each in self._tell(edge.target, subject, depth))
        return [sentence for sentence in led if sentence]

    def _tell(self, node: str, subject: str, depth: int) -> list[_Sentence]:
        if node in self._openings:
            return [list(self._openings[node])]
        if depth > MAX_DEPTH:
            return []
        self._openings[node] = ()
        edges = self._graph.edges.get(node, [])
        if members := self._members(edges):
            sentences = [
                [*sentence, _Clause("position", str(number), member.position)]
                for number, member in enumerate(members, 1)
                for sentence in self._follow(member, subject, depth + 1)
            ]
        else:
            sentences = self._gather(node, edges, subject, depth)
        # A node that was reached by the only edge to it, as most are, is not mentioned again.
        if sentences and (node == subject or self._graph.leads.get(node) is None):
            self._openings[node] = sentences[0][:MAX_CLAUSES]
        return sentences

    def _gather(self, node: str, edges: list[Edge], subject: str, depth: int) -> list[_Sentence]:
        """The node's own clauses, with those of the nodes nested in it as far as they stay unambiguous."""
        own: _Sentence = []
        nested: list[tuple[str, _Sentence]] = []
        for edge in edges:
            for sentence in self._follow(edge, subject, depth + 1):
                if len(sentence) == 1:
                    own += sentence
                else:
                    nested.append((edge.predicate, sentence))
        if not self._graph.is_anonymous(node):
            own.insert(0, _Clause("", self._graph.name(node), edges[0].position))
        own = _value_first(own)
        if not nested:
            return [own] if own else []
        repeats = Counter(predicate for predicate, _ in nested)
        context, apart = own[:2], []
        for predicate, sentence in nested:
            if repeats[predicate] == 1 and len(own) + len(sentence) <= MAX_CLAUSES:
                own += sentence
            else:
                apart.append(context + sentence)
        return [own, *apart] if own else apart

    def _members(self, edges: list[Edge]) -> list[Edge]:
        """The items of an RDF list or container, in order. Any other node has none."""
        members = [
            edge._replace(predicate=_FIRST)
            for edge in edges
            if edge.predicate.startswith(vocabulary.RDF + "_")
        ]
        while _FIRST in (cell := {edge.predicate: edge for edge in edges}):
            members.append(cell[_FIRST])
            rest = cell[_REST].target if _REST in cell else None
            if not isinstance(rest, str) or rest in self._openings:
                break
            self._openings[rest] = ()
            edges = self._graph.edges.get(rest, [])
        return members


def _value_first(clauses: _Sentence) -> _Sentence:
    """Join a quantity to its unit. The node's own value leads, and its type comes last."""
    clauses = [c._replace(predicate="") if c.predicate in vocabulary.VALUE_WORDS else c for c in clauses]
    amounts = [c for c in clauses if c.predicate in ("", *vocabulary.AMOUNT_WORDS) and c.value[-1].isdigit()]
    units = [c for c in clauses if c.predicate in vocabulary.UNIT_WORDS]
    if len(amounts) == len(units) == 1:
        quantity = amounts[0]._replace(value=f"{amounts[0].value} {units[0].value}")
        clauses = [quantity if c is amounts[0] else c for c in clauses if c is not units[0]]
    return sorted(clauses, key=lambda clause: (clause.predicate != "", clause.predicate == "type"))


def _lead(predicate: str, sentence: _Sentence, subject: str) -> _Sentence:
    """Put the predicate that leads to a node before its clauses, and drop those that only repeat."""
    kept = [
        clause
        for clause in sentence
        if clause.value != subject
        and not (clause.predicate == "type" and _is_structural(clause.value, predicate))
    ]
    if not kept:
        return []
    main = next((clause for clause in kept if clause.predicate == predicate), kept[0])
    said = {word.removesuffix("s") for word in predicate.split()}
    news = [word for word in main.predicate.split() if word.removesuffix("s") not in said]
    led = main._replace(predicate=" ".join([*predicate.split(), *news]))
    return [led, *(clause for clause in kept if clause is not main)]


def _is_structural(type_name: str, predicate: str) -> bool:
    """An address need not be told to be a "Postal Address", nor a weight a "Quantitative Value"."""
    return type_name.lower().rpartition(" ")[2] in (*predicate.split(), "value", "amount", "specification")


def _is_code(node: str, label: str) -> bool:
    """Whether people may know the thing by its identifier too, as with a staff number or an acronym."""
    is_telling = any(part not in label for part in _TELLING_CODE.findall(local_name(node)))
    return is_telling and not is_opaque(node)
