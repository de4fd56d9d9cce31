"""JSON and JSON Lines: records, a BEIR corpus, or a graph under the same suffix."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from comboqa.errors import UnreadableFileError
from comboqa.sources import files, wikidata
from comboqa.sources.blocks import Block, Entry, Place
from comboqa.sources.json_records import document_blocks, record_blocks

_BEIR_FIELDS = ({"_id", "title", "text"}, {"_id", "title", "text", "metadata"})
# Numbers stay as they were written: 1.50 keeps its zero, and a long id its digits.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read(path: Path) -> Iterator[Block]:
    if wikidata.is_wikidata(path):
        yield from wikidata.read(path)
    elif not _has_a_value_a_line(path, is_expected=files.suffix(path) != ".json"):
        yield from _document(path)
    else:
        yield from _lines(path)


def _has_a_value_a_line(path: Path, *, is_expected: bool) -> bool:
    """Many programs write JSON Lines under `.json`, and some an indented document under `.jsonl`."""
    with files.open_text(path) as stream:
        lines = list(islice(filter(str.strip, _bounded_lines(stream)), 2))
    if is_expected:
        return not lines or lines[0].strip() not in ("[", "{")
    if len(lines) < 2:
        return not lines
    try:
        _DECODER.decode(lines[0])
    except (json.JSONDecodeError, RecursionError):
        return False
    return True


def _bounded_lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(files.MAX_WHOLE_BYTES + 1):
        files.check_size(len(line), files.MAX_WHOLE_BYTES)
        yield line


def _parse(text: str, first_line: int = 1) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise UnreadableFileError(
            f"line {first_line + error.lineno - 1}, column {error.colno} is not valid JSON "
            f"({error.msg.removesuffix(' at')}); correct it there"
        ) from error


def _document(path: Path) -> Iterator[Block]:
    document = _parse(files.read_text(path))
    first = document[0] if isinstance(document, list) and document else document
    if isinstance(first, dict) and "@context" in first:
        from comboqa.sources import rdf

        yield from rdf.read(path)
    else:
        yield from document_blocks(document)


def _lines(path: Path) -> Iterator[Block]:
    with files.open_text(path) as stream:
        numbered = enumerate(_bounded_lines(stream), start=1)
        values = (
            (Place("line", number, number), _parse(line, number)) for number, line in numbered if line.strip()
        )
        first = list(islice(values, 1))
        if first and isinstance(first[0][1], dict) and set(first[0][1]) in _BEIR_FIELDS:
            yield from (_entry(place, value) for place, value in chain(first, values))
        else:
            yield from record_blocks(chain(first, values))


def _entry(place: Place, value: Any) -> Entry:
    if not isinstance(value, dict) or not all(isinstance(value.get(key), str) for key in ("_id", "text")):
        raise UnreadableFileError(
            f'{place} lacks the "_id" or the "text" that a BEIR corpus has on every line; add it'
        )
    return Entry(value["_id"], str(value.get("title") or ""), value["text"], place)
