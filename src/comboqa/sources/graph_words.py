"""Identifiers and typed values as a person would write them."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import unquote

from comboqa.sources.number_formats import MONTHS

FREEBASE = "http://rdf.freebase.com/ns/"

_WIKIDATA = "http://www.wikidata.org/"
_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*:/|urn:|mailto:|tel:)\S*")
_DOTTED = re.compile(r"[a-z_]\w*(\.\w+){2,}")
_FREEBASE_ID = re.compile(r"[mg]\.[01][0-9a-z_]+", re.IGNORECASE)
_UUID_OR_HASH = re.compile(r"[0-9a-fA-F]{8}(?i:(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16})")
_DATE = re.compile(r"([+-]?\d{4,})-(0\d|1[0-2])(?:-(\d\d))?(?:T([\d:.]+))?(Z|[+-]\d\d:\d\d)?")
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d{1,2})?")
_DATE_TYPES = ("date", "datetime", "dateTime", "dateTimeStamp", "gYearMonth", "Date", "DateTime")
# Two small letters before the capital spare "McCartney" and "iPhone".
_CAMEL_HUMP = re.compile(r"(?=[A-Z])(?<=[a-z]{2})(?<!Mac)")


@lru_cache(maxsize=4096)
def is_english(language: str) -> bool:
    return language.lower().partition("-")[0] in ("en", "mul")


@lru_cache(maxsize=4096)
def local_name(identifier: str) -> str:
    """What is left of an IRI without its namespace. Any other identifier is all name."""
    if not _IRI.fullmatch(identifier):
        return identifier
    if identifier.startswith(("mailto:", "tel:")):
        return unquote(identifier.partition(":")[2])
    path, _, fragment = identifier.partition("#")
    if fragment and fragment not in ("this", "me", "id"):
        return unquote(fragment)
    if "dbpedia.org/resource/" in path:
        # DBpedia leaves the slash of "AC/DC" unescaped.
        return unquote(path.partition("/resource/")[2]) or identifier
    name = path.rstrip("/").rpartition("/")[2]
    return unquote(name.rpartition(":")[2] if path.startswith("urn:") else name) or identifier


def is_opaque(identifier: str) -> bool:
    """Whether a machine made the identifier up, so that it says nothing to a person."""
    if identifier.startswith("_:") or "/.well-known/genid/" in identifier:
        return True
    name = local_name(identifier)
    return bool(_FREEBASE_ID.fullmatch(name) or _UUID_OR_HASH.search(name))


@lru_cache(maxsize=4096)
def entity_words(identifier: str) -> str:
    """`ex:Love_Me_Do` reads "Love Me Do", and `ex:JohnSmith` "John Smith"."""
    name = local_name(identifier)
    if identifier.startswith(_WIKIDATA):
        return wikidata_labels().get(name, name)
    if " " in name or "@" in name or is_opaque(identifier):
        return name
    if "_" in name or name == identifier:
        return " ".join(name.replace("_", " ").split()) or name
    return _CAMEL_HUMP.sub(" ", name)


def predicate_words(identifier: str) -> str:
    """`ex:hasBirthDate` reads "birth date", and `people.person.place_of_birth` "place of birth"."""
    name = local_name(identifier)
    if identifier.startswith(_WIKIDATA) and name in wikidata_labels():
        return wikidata_labels()[name]
    if name.startswith("/"):
        name = name.rpartition("/")[2]
    elif _DOTTED.fullmatch(name):
        name = name.rpartition(".")[2].removesuffix("_s")
    name = re.sub(r"^\w*:(?=\S)", "", name)
    if name.isupper() and ("_" in name or (name.isalpha() and len(name) > 4)):
        name = name.lower()
    parts = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).split()
    phrase = " ".join(part if part.isupper() else part.lower() for part in parts)
    return phrase.removeprefix("has ").replace("sub class", "subclass") or identifier


def value_words(text: str, datatype: str) -> str:
    """A literal by its datatype. One that does not fit its datatype stays as it is written."""
    text = " ".join(text.split())
    kind = local_name(datatype)
    if kind in _DATE_TYPES:
        return date_words(text)
    if kind == "boolean":
        return {"true": "yes", "1": "yes", "false": "no", "0": "no"}.get(text, text)
    if kind.lower().endswith("duration") and (match := _DURATION.fullmatch(text)):
        counts = zip(match.groups(), ("year", "month", "day", "hour", "minute", "second"), strict=True)
        return " ".join(f"{n} {unit}{'' if n == '1' else 's'}" for n, unit in counts if n) or text
    if not _NUMBER.fullmatch(text):
        return text
    number = f"{Decimal(text).normalize():f}" if "e" in text.lower() else text.removeprefix("+")
    if "/datatype/" in datatype:
        # DBpedia gives a quantity its unit as the datatype.
        return f"{number} {predicate_words(datatype)}"
    return number if kind in ("double", "float", "decimal", "integer") else text


def date_words(iso: str) -> str:
    """`1963-03-22` reads "22 March 1963". A month or day of 00 is one that is not known."""
    match = _DATE.fullmatch(iso)
    if match is None:
        return iso
    year, month, day = int(match[1]), int(match[2]), int(match[3] or 0)
    parts = (day, month and MONTHS[month - 1], abs(year), "BC" * (year < 0))
    date = " ".join(map(str, filter(None, parts)))
    time, zone = match[4] or "", match[5] or ""
    if not time.strip("0:."):
        return date or iso
    return f"{date} at {time[:8].removesuffix(':00')} {zone and 'UTC'}{zone.strip('Z')}".rstrip()


@cache
def wikidata_labels() -> dict[str, str]:
    """English labels of much-used Wikidata properties, units and items, which files name only by id."""
    table = files("comboqa.sources").joinpath("wikidata_labels.txt").read_text(encoding="utf-8")
    rows = (line.partition(" ") for line in table.splitlines() if line and not line.startswith("#"))
    return {identifier: label for identifier, _, label in rows}
