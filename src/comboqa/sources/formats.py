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
    Format("JSON", (".json", ".jsonl", ".ndjson"), "json_files", limit=_STREAMED),
    Format("RDF", (".ttl", ".nt", ".rdf", ".owl", ".jsonld"), "rdf", limit=_STREAMED),
)
_BY_SUFFIX = {suffix: known for known in FORMATS for suffix in known.suffixes}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), ".docx"),
    **dict.fromkeys((".ppt", ".odp"), ".pptx"),
    **dict.fromkeys((".xlsb", ".numbers"), ".xlsx"),
    **dict.fromkeys((".eml", ".msg", ".epub"), ".pdf or .txt"),
}


def format_of(path: Path) -> Format | None:
    """The format that the file's name announces."""
    suffix, is_packed = files.suffix(path), path.name.lower().endswith(".gz")
    found = _BY_SUFFIX.get(suffix)
    return found if found and (found.is_text or not is_packed) else None


def is_supported(path: Path) -> bool:
    return format_of(path) is not None


def why_unsupported(path: Path) -> str:
    """With a remedy, if the file is a document that its own program can save in another format."""
    suffix = _SAVE_AS.get(files.suffix(path))
    return "its type is not supported" + (f"; save it as {suffix}" if suffix else "")


def read(path: Path) -> Iterator["Block"]:
    """The file's blocks, in reading order."""
    found = format_of(path)
    if found is None:
        raise UnreadableFileError(why_unsupported(path))
    files.check_size(path.stat().st_size, found.limit)
    yield from import_module(f"comboqa.sources.{found.reader}").read(path)
