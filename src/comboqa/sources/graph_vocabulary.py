"""What the common vocabularies mean: which predicates name a thing, and which only keep the books."""

import re
from functools import lru_cache

from comboqa.sources.graph_words import FREEBASE, local_name, predicate_words

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": "http://www.w3.org/2001/XMLSchema#"}

VALUE = RDF + "value"
REIFICATION = (RDF + "subject", RDF + "predicate", RDF + "object")

# By their words rather than their IRIs, since every organisation coins a `name` of its own.
VALUE_WORDS = ("value", "numeric value", "numerical value")
AMOUNT_WORDS = ("amount", "price")
UNIT_WORDS = ("unit", "unit text", "unit code", "currency", "price currency")
GIVEN_NAME_WORDS = ("given name", "first name")
FAMILY_NAME_WORDS = ("family name", "last name", "surname")
# A `label` of one's own comes last, since it may as well be a record label.
_NAME_WORDS = ("name", "full name", "display name", "fn", "legal name", "label")
_LABELS = ("http://www.w3.org/2004/02/skos/core#prefLabel", RDFS + "label", "skos:prefLabel")
# By IRI alone: elsewhere a title is as often "Dr" or "Head of Sales".
_TITLES = re.compile(r"http://purl\.org/dc/.*/title|https?://schema\.org/headline")

_REWORDED = {
    "alt label": "also known as",
    "alternate name": "also known as",
    "mbox": "email",
    "a": "type",
}
_BOOKKEEPING = re.compile(
    rf"{OWL}(?!deprecated)|{RDFS}(seeAlso|isDefinedBy|domain|range)$|http://wikiba\.se/ontology#"
    r"|http://www\.w3\.org/ns/(prov#wasDerivedFrom|shacl#)|http://rdfs\.org/ns/void#"
    r"|.*[/#](wikiPage\w*|sameAs|thumbnail|depiction|isPrimaryTopicOf|hiddenLabel)$"
    # UniK-QA drops Freebase's `type` and `common` domains. A few of their predicates do say something.
    rf"|({FREEBASE}|/)?(type|common|freebase|kg|dataworld)[./]\w+[./]"
    r"(?!(name|notable_types|alias|description|official_website)$)"
)


@lru_cache(maxsize=4096)
def phrase(predicate: str) -> str:
    words = predicate_words(predicate).replace("containedby", "located in")
    return _REWORDED.get(words, words)


@lru_cache(maxsize=4096)
def name_rank(predicate: str) -> int | None:
    """How good a name the predicate gives its subject, 0 being the best. None if it gives none."""
    if predicate in _LABELS:
        return _LABELS.index(predicate)
    if _TITLES.fullmatch(predicate):
        return len(_LABELS) + len(_NAME_WORDS)
    # Freebase has one name, and many predicates that merely end in `name` or `label`.
    is_other_freebase = "." in local_name(predicate) and local_name(predicate) != "type.object.name"
    if is_other_freebase or phrase(predicate) not in _NAME_WORDS:
        return None
    return len(_LABELS) + _NAME_WORDS.index(phrase(predicate))


@lru_cache(maxsize=4096)
def is_bookkeeping(predicate: str) -> bool:
    return bool(_BOOKKEEPING.match(predicate))


def is_schema_class(node: str) -> bool:
    """That something is an `owl:NamedIndividual` or an `rdfs:Class` answers nobody's question."""
    return node.startswith((RDF, RDFS, OWL, "http://wikiba.se/ontology#"))


@lru_cache(maxsize=4096)
def points_at_page(predicate: str) -> bool:
    """Whether the object is an address to be shown whole, rather than the identifier of a thing."""
    return bool(re.search(r"(url|page|website|\blink|repository|image|logo)$", phrase(predicate), re.I))
