"""Which reader takes which file. A reader is a module with `read(path) -> Iterator[Block]`."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from comboqa.errors import UnreadableFileError
from comboqa.sources import files

if TYPE_CHECKING:
    from comboqa.sources.blocks import Block


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    reader: str
    """A module of this package, imported when the first such file is read."""
    is_text: bool = True
    """Text formats may also be gzipped."""
    limit: int = files.MAX_WHOLE_BYTES


_STREAMED = files.MAX_STREAMED_BYTES

# The first match wins, so `.triples.tsv` stands before `.tsv`.
FORMATS = (
    Format("plain text", (".txt", ".text", ".log", ".rst"), "plain_text", limit=_STREAMED),
    Format("Markdown", (".md", ".markdown"), "markdown"),
    Format("HTML", (".html", ".htm", ".xhtml"), "html"),
    Format("PDF", (".pdf",), "pdf", is_text=False),
    Format("Word", (".docx",), "word", is_text=False),
    Format("PowerPoint", (".pptx",), "slides", is_text=False),
    Format("tab-separated triples", (".triples.tsv",), "triples", limit=_STREAMED),
    Format("CSV or TSV", (".csv", ".tsv"), "delimited", limit=_STREAMED),
    Format("spreadsheet", (".xlsx", ".xlsm", ".xls", ".ods"), "spreadsheet", is_text=False),
    Format("JSON", (".json", ".jsonl", ".ndjson"), "json_records", limit=_STREAMED),
    Format("RDF", (".ttl", ".nt", ".rdf", ".owl", ".jsonld"), "rdf", limit=_STREAMED),
)


def format_of(path: Path) -> Format | None:
    """The format that the file's name announces."""
    name = path.name.lower()
    unpacked_name = name.removesuffix(".gz")
    for candidate in FORMATS:
        if (unpacked_name if candidate.is_text else name).endswith(candidate.suffixes):
            return candidate
    return None


def is_supported(path: Path) -> bool:
    return format_of(path) is not None


def read(path: Path) -> Iterator["Block"]:
    """The file's blocks, in reading order."""
    found = format_of(path)
    if found is None:
        suffixes = " ".join(suffix for known in FORMATS for suffix in known.suffixes)
        raise UnreadableFileError(f"its type is not supported; save it as one of {suffixes}")
    files.check_size(path.stat().st_size, found.limit)
    yield from import_module(f"comboqa.sources.{found.reader}").read(path)
