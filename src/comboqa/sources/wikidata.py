"""Wikidata's JSON: one entity, the API's `{"entities": ...}`, a dump's array, or one entity a line."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import ijson

from comboqa.errors import UnreadableFileError
from comboqa.records import shown_path
from comboqa.sources import files
from comboqa.sources.facts import Clause, Fact, in_pieces
from comboqa.sources.feed import Feed
from comboqa.sources.graph_words import date_words, is_english, wikidata_labels
from comboqa.sources.triple_graph import MAX_TRIPLES

logger = logging.getLogger(__name__)

Json = Mapping[str, Any]

_TELLTALE = re.compile(
    r"(?:(item|entities)\.(?:[^.]+\.)??)?"
    r"(?:(?:labels|descriptions)\.[\w-]+\.language|aliases\.[\w-]+\.item\.language|claims\.P\d+\.item\.mainsnak)"
)
_TELLTALE_KEY = re.compile(r'"(labels|descriptions|aliases|claims)"\s*:\s*\{')
_PIECE_CHARACTERS = 1 << 16
_FILE_NAMES = ("commonsMedia", "geo-shape", "tabular-data")
# Properties about Wikimedia's own pages: categories, portals, templates, galleries and editors' notes.
_BOOKKEEPING = re.compile(
    r"P(301|373|805|910|935|1151|1424|1464|1465|1472|1612|1740|1791|1792|2959|3722|5008|5125|6104|7452|7867)"
)
_JULIAN = "Q1985786"
_YEAR, _MONTH, _DECADE, _CENTURY = 9, 10, 8, 7


def is_wikidata(path: Path) -> bool:
    """Whether a JSON file starts as Wikidata entities do."""
    # Other JSON is kept from ijson, which fails on some that is readable: half an emoji, a very long number.
    with files.open_text(path) as text:
        is_possible = _TELLTALE_KEY.search(text.read(_PIECE_CHARACTERS)) is not None
    return is_possible and _shape(path) is not None


def read(path: Path) -> Iterator[Fact]:
    try:
        names = _Names(path)
        for entity in _entities(path):
            for fact in _facts(entity, names):
                yield from in_pieces(fact)
    except ijson.JSONError as error:
        cause = str(error).partition("\n")[0][:100]
        raise UnreadableFileError(f"it is not valid JSON ({cause}); download it again") from error
    if names.missing:
        logger.warning(
            "%s gives no label for %d of the ids it uses, such as %s; add those entities to it for names",
            shown_path(str(path)),
            len(names.missing),
            min(names.missing),
        )


@contextmanager
def _open(path: Path) -> Iterator[Feed]:
    with files.open_text(path) as text:
        yield Feed(iter(lambda: text.read(_PIECE_CHARACTERS), ""))


def _shape(path: Path) -> str | None:
    """The path in the JSON under which the entities stand."""
    with _open(path) as feed, suppress(ijson.JSONError, UnicodeError):
        for prefix, _, _ in islice(ijson.parse(feed, multiple_values=True, use_float=True), 200):
            if match := _TELLTALE.fullmatch(prefix):
                return match[1] or ""
    return None


def _entities(path: Path) -> Iterator[Json]:
    shape = _shape(path)
    with _open(path) as feed:
        if shape == "entities":
            yield from (entity for _, entity in ijson.kvitems(feed, shape, multiple_values=True))
        else:
            yield from ijson.items(feed, shape or "", multiple_values=True)


class _Names:
    """Labels from the file itself, else from the table of well-known ones, else the bare id."""

    def __init__(self, path: Path) -> None:
        self.known = dict(wikidata_labels())
        self.missing: set[str] = set()
        for count, entity in enumerate(_entities(path)):
            if count == MAX_TRIPLES:
                raise UnreadableFileError(
                    f"it holds more than {MAX_TRIPLES:,} entities, the limit for one file; keep fewer"
                )
            if label := _in_best_language(entity.get("labels")):
                self.known[entity["id"]] = label["value"]

    def __call__(self, id_or_iri: str) -> str:
        identifier = id_or_iri.rpartition("/")[2]
        if identifier not in self.known:
            self.missing.add(identifier)
        return self.known.get(identifier, identifier)


def _in_best_language(by_language: Json | None) -> Any:
    # Wikidata writes an empty object as an empty list.
    terms = by_language or {}
    return terms[min(terms, key=lambda code: (code != "en", not is_english(code)))] if terms else None


def _facts(entity: Json, names: _Names) -> Iterator[Fact]:
    if "missing" in entity:
        return
    identifier = entity["id"]
    subject = names(identifier)
    # Facts in other files that know the entity only by its id reach its name through this one.
    yield Fact(subject, (("Wikidata id", identifier),), identifier)
    if description := _in_best_language(entity.get("descriptions")):
        yield Fact(subject, (("description", description["value"]),), f"{identifier}, description")
    for alias in (entity.get("aliases") or {}).get("en", []):
        yield Fact(subject, (("also known as", alias["value"]),), f"{identifier}, aliases")
    for key, statements in (entity.get("claims") or {}).items():
        for number, clauses in _statements(statements, names):
            yield Fact(subject, clauses, f"{identifier}, {key} statement {number}")


def _statements(statements: list[Json], names: _Names) -> Iterator[tuple[int, tuple[Clause, ...]]]:
    has_english = any(is_english(_language(statement["mainsnak"])) for statement in statements)
    for number, statement in enumerate(statements, 1):
        language = _language(statement["mainsnak"])
        if statement.get("rank") == "deprecated" or (has_english and not is_english(language)):
            continue
        if (main := _clause(statement["mainsnak"], names)) is None:
            continue
        snaks = (snak for snaks in (statement.get("qualifiers") or {}).values() for snak in snaks)
        qualifiers = [clause for snak in snaks if (clause := _clause(snak, names))]
        if qualifiers and len(statements) > 1 and statement.get("rank") == "preferred":
            # Of a series, such as a population by year, this is the value that holds when no year is named.
            yield number, (main,)
        yield number, (main, *qualifiers)


def _language(snak: Json) -> str:
    datavalue = snak.get("datavalue", {})
    return str(datavalue["value"]["language"]) if datavalue.get("type") == "monolingualtext" else ""


def _clause(snak: Json, names: _Names) -> Clause | None:
    key, datatype = snak["property"], snak.get("datatype")
    is_unknown_code = datatype == "external-id" and key not in names.known
    if _BOOKKEEPING.fullmatch(key) or datatype in _FILE_NAMES or is_unknown_code:
        return None
    if "datavalue" not in snak:
        return names(key), "none" if snak["snaktype"] == "novalue" else "unknown"
    return names(key), " ".join(_value(snak["datavalue"]["type"], snak["datavalue"]["value"], names).split())


def _value(kind: str, value: Any, names: _Names) -> str:
    match kind:
        case "wikibase-entityid":
            return names(
                value.get("id")
                or f"{'P' if value['entity-type'] == 'property' else 'Q'}{value['numeric-id']}"
            )
        case "monolingualtext":
            return str(value["text"])
        case "time":
            return _time(value)
        case "quantity":
            amount = Decimal(value["amount"])
            number = f"{amount:,f}" if abs(amount) >= 10_000 else f"{amount:f}"
            return number if value["unit"] == "1" else f"{number} {names(value['unit'])}"
        case "globecoordinate":
            return f"latitude {value['latitude']:.4f}, longitude {value['longitude']:.4f}"
    return str(value)


def _time(value: Json) -> str:
    """No more exactly than the statement's precision: a year is stored as its 1 January."""
    year, month, day = value["time"].partition("T")[0].rsplit("-", 2)
    precision, years, era = value["precision"], abs(int(year)), " BC" * (int(year) < 0)
    if precision == _DECADE:
        return f"{years // 10 * 10}s{era}"
    if precision == _CENTURY:
        century = (years + 99) // 100
        ending = (
            "th" if century % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(century % 10, "th")
        )
        return f"{century}{ending} century{era}"
    if precision <= _YEAR:
        return f"{'about ' * (precision < _YEAR)}{years}{era}"
    date = date_words(f"{year}-{month}-{day if precision > _MONTH else '00'}")
    return f"{date} (Julian calendar)" if value.get("calendarmodel", "").endswith(_JULIAN) else date
