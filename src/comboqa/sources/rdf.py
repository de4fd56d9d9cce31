"""RDF in N-Triples, Turtle, RDF/XML and JSON-LD. Nothing that a file refers to is ever fetched."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

import pyoxigraph as oxigraph

from comboqa.errors import UnreadableFileError
from comboqa.records import shown_path
from comboqa.sources import files
from comboqa.sources import graph_vocabulary as vocabulary
from comboqa.sources.edges import Triple, Value
from comboqa.sources.facts import Fact
from comboqa.sources.feed import Feed
from comboqa.sources.graph_facts import facts_of
from comboqa.sources.graph_words import value_words

logger = logging.getLogger(__name__)

_MAY_BE_XML = (".rdf", ".owl")
_READ_BY_LINE = (".nt", ".ttl", *_MAY_BE_XML)
_OPENING_LINES = 20
_XML_OPENING = re.compile(r"\s*<([?!]|[\w:]+\s)")
_NODES_AT_ONCE = 1000
# Under this context every key stands for itself, which is all that schema.org's own context says.
_PLAIN_KEYS = {"@vocab": "http://schema.org/"}
_STAND_IN = {**_PLAIN_KEYS, "id": "@id", "type": "@type"}


def read(path: Path) -> Iterator[Fact]:
    try:
        if files.suffix(path) not in _READ_BY_LINE:
            yield from facts_of(_json_ld_triples(path), "triple")
        else:
            yield from facts_of(_triples_by_line(path), "line")
    except (SyntaxError, expat.ExpatError, json.JSONDecodeError) as error:
        cause = " ".join(str(error.args[0]).split())[:200]
        raise UnreadableFileError(f"it is not valid RDF ({cause}); correct it or export it again") from error


def _parse(content: IO[bytes] | str, syntax: oxigraph.RdfFormat, path: Path) -> Iterator[oxigraph.Quad]:
    return oxigraph.parse(content, syntax, base_iri=f"file:///{quote(files.stem(path))}", lenient=True)


def _triples_by_line(path: Path) -> Iterator[Triple]:
    # Ontology editors save Turtle under .owl as well.
    with files.open_text(path) as text:
        opening = list(islice(text, _OPENING_LINES))
        is_xml = files.suffix(path) in _MAY_BE_XML and _XML_OPENING.match("".join(opening))
        lines = chain(opening, text)
        feed = Feed(_plain_xml(lines) if is_xml else lines)
        syntax = oxigraph.RdfFormat.RDF_XML if is_xml else oxigraph.RdfFormat.TURTLE
        for quad in _parse(cast(IO[bytes], feed), syntax, path):
            yield from _triples(quad, feed.pieces)


def _plain_xml(lines: Iterable[str]) -> Iterator[str]:
    """The same elements line for line, with entities expanded by expat, which bounds their growth."""
    written: list[str] = []
    depth = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        files.check_nesting(depth)
        written.append(f"<{name}{''.join(f' {key}={quoteattr(text)}' for key, text in attributes.items())}>")

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        written.append(f"</{name}>")

    def refuse(*_: object) -> int:
        raise UnreadableFileError(
            "it uses an XML entity from another file, which is never fetched; write its text in place"
        )

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: written.append(escape(text))
    parser.ExternalEntityRefHandler = parser.SkippedEntityHandler = refuse
    for line in lines:
        parser.Parse(line)
        yield "".join(written)
        written.clear()
    parser.Parse("", True)
    yield "".join(written)


def _json_ld_triples(path: Path) -> Iterator[Triple]:
    document = json.loads(files.read_text(path))
    remote: set[str] = set()
    _localise(document, remote, depth=0)
    for address in sorted(remote):
        if not re.match(r"https?://(www\.)?schema\.org\b", address):
            logger.warning(
                "%s: the context %r is not fetched; its keys are read as spelled",
                shown_path(str(path)),
                address,
            )
    quads = (
        quad
        for batch in _batches(document)
        for quad in _parse(json.dumps(batch), oxigraph.RdfFormat.JSON_LD, path)
    )
    for number, quad in enumerate(quads, 1):
        yield from _triples(quad, number)


def _localise(value: Any, remote: set[str], depth: int) -> None:
    """Put a stand-in in the place of each context that lives elsewhere, and note its address."""
    files.check_nesting(depth)
    if isinstance(value, dict):
        if isinstance(value.get("@import"), str):
            remote.add(value.pop("@import"))
        if "@context" in value:
            contexts = value["@context"] if isinstance(value["@context"], list) else [value["@context"]]
            remote.update(context for context in contexts if isinstance(context, str))
            value["@context"] = [_STAND_IN if isinstance(context, str) else context for context in contexts]
    for child in value.values() if isinstance(value, dict) else value:
        if isinstance(child, dict | list):
            _localise(child, remote, depth + 1)


def _batches(document: Any) -> Iterator[dict[str, Any]]:
    """A few nodes at a time, since the parser keeps many times the size of what it is given."""
    context, nodes = [_PLAIN_KEYS], document
    if isinstance(document, dict) and "@graph" in document:
        context += document.pop("@context", [])
        graph = document.pop("@graph")
        nodes = [document, *(graph if isinstance(graph, list) else [graph])]
    elif isinstance(document, dict):
        nodes = [document]
    for start in range(0, len(nodes), _NODES_AT_ONCE):
        yield {"@context": context, "@graph": nodes[start : start + _NODES_AT_ONCE]}


def _triples(quad: oxigraph.Quad, position: int) -> Iterator[Triple]:
    subject, target = _node(quad.subject), quad.object
    if isinstance(target, oxigraph.Triple):
        # RDF 1.2 quotes the triple that it annotates. Spell it out, as older RDF does.
        terms = (target.subject, target.predicate, target.object)
        for role, term in zip(vocabulary.REIFICATION, terms, strict=True):
            if not isinstance(term, oxigraph.Triple):
                yield subject, role, _target(term), position
    else:
        yield subject, quad.predicate.value, _target(target), position


def _target(term: oxigraph.NamedNode | oxigraph.BlankNode | oxigraph.Literal) -> str | Value:
    if isinstance(term, oxigraph.Literal):
        return Value(value_words(term.value, term.datatype.value), term.language or "")
    return _node(term)


def _node(term: oxigraph.NamedNode | oxigraph.BlankNode | oxigraph.Triple) -> str:
    return term.value if isinstance(term, oxigraph.NamedNode) else str(term)
