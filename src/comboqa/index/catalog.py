"""The catalog: which files the index holds, and which version of the table holds them.

Replacing this one file is what commits a change. Table versions that it does not name are never read.
Its first line is a small header, so a reader learns cheaply whether anything has changed.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from comboqa.errors import ComboQAError
from comboqa.index.home import Home
from comboqa.records import Kind, shown_path
from comboqa.sources.formats import why_unsupported

FORMAT_VERSION = 2
CATALOG_NAME = "comboqa-index.jsonl"
TABLE_NAME = "passages"
NO_TABLE = 0
UNSUPPORTED = "its type is not supported"
_NEW_IN_FORMAT_2 = ("machine", "warning")
"""Written only where they say something, so that an index with no need of them stays in format 1."""


class FileRecord(NamedTuple):
    """One file as it was when it was read."""

    stamp: str = ""
    """Size and times. Empty when they were too fresh to trust."""
    digest: str = ""
    layout: str = ""
    mount: str = ""
    """The mount point of the file's drive."""
    first_key: int = 0
    """The key of its first row. Keys are never used twice, so this also names one reading of the file."""
    passages: Mapping[Kind, int] = {}
    embedded: int = 0
    cause: str = ""
    """Why the file was left out; empty if it is in."""
    machine: str = ""
    """In a shared index, the machine that read it. No other can tell whether it has gone."""
    warning: str = ""
    """What its reader warned of, such as scanned pages that were left out."""

    @property
    def rows(self) -> int:
        return sum(self.passages.values())


@dataclass(frozen=True, slots=True)
class LeftOut:
    """A file or folder that could not be indexed."""

    source: str
    cause: str
    supported: bool
    """False when the only trouble is the file's type."""


@dataclass(frozen=True, slots=True)
class FileWarning:
    """A file that is indexed, but perhaps not wholly or not rightly."""

    source: str
    warning: str


@dataclass(frozen=True, slots=True)
class Catalog:
    created: int = 0
    """Tells this index from an earlier one in the same place."""
    revision: int = 0
    embedder: str | None = None
    """Recorded with the first vectors."""
    version: int | None = NO_TABLE
    """None means the latest. That holds only while old versions are deleted, which changes no row."""
    next_key: int = 0
    loose_rows: int = 0
    """Rows added or deleted since the table was last compacted."""
    vectors_trained: int = 0
    """How many vectors there were when the vector index was built; 0 if there is none."""
    must_purge: bool = False
    """Removed text may still be on disk."""
    files: Mapping[str, FileRecord] = field(default_factory=dict)

    @property
    def format(self) -> int:
        return 2 if any(record.machine or record.warning for record in self.files.values()) else 1


def read_catalog(home: Home, known: Catalog | None = None) -> Catalog:
    """The latest catalog: `known` itself if that is still current, an empty one if there is none."""
    try:
        with home.open_catalog() as stream:
            header = json.loads(stream.readline())
            if (found := header.pop("format")) > FORMAT_VERSION:
                raise ComboQAError(
                    f"The index at {home.location} has format {found}, and this release reads up to format "
                    f"{FORMAT_VERSION}. Upgrade comboqa, or {how_to_rebuild(home)}."
                )
            if known and (known.created, known.revision) == (header["created"], header["revision"]):
                return known
            files = {source: FileRecord(**record) for source, record in json.loads(stream.read()).items()}
            return Catalog(**header, files=files)
    except FileNotFoundError:
        return known if known and not known.created else Catalog()
    except OSError as error:
        raise ComboQAError(
            f"The index at {home.location} cannot be opened ({error.strerror}). "
            "Give --index a folder that you may read."
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ComboQAError(
            f"The index at {home.location} has a damaged catalog; {how_to_rebuild(home)}."
        ) from error


def write_catalog(home: Home, catalog: Catalog) -> None:
    """The caller holds the write lock."""
    header = {each.name: getattr(catalog, each.name) for each in fields(catalog) if each.name != "files"}
    files = {source: _as_stored(record) for source, record in catalog.files.items()}
    lines = json.dumps({"format": catalog.format, **header}), json.dumps(files), ""
    home.replace_catalog("\n".join(lines).encode())


def _as_stored(record: FileRecord) -> dict[str, object]:
    stored = record._asdict()
    for name in _NEW_IN_FORMAT_2:
        if not stored[name]:
            del stored[name]
    return stored


def count_passages(files: Mapping[str, FileRecord]) -> Counter[Kind]:
    counts: Counter[Kind] = Counter()
    for record in files.values():
        counts.update(record.passages)
    return counts


def list_left_out(causes: Mapping[str, str]) -> tuple[LeftOut, ...]:
    """The sources that have a cause, in order."""
    return tuple(
        LeftOut(source, why_unsupported(Path(source)), False)
        if cause == UNSUPPORTED
        else LeftOut(source, cause, True)
        for source, cause in sorted(causes.items())
        if cause
    )


def list_warnings(files: Mapping[str, FileRecord]) -> tuple[FileWarning, ...]:
    warned = sorted(source for source, record in files.items() if record.warning)
    return tuple(FileWarning(source, files[source].warning) for source in warned)


def as_shown(files: Iterable[LeftOut | FileWarning]) -> list[dict[str, object]]:
    return [asdict(file) | {"source": shown_path(file.source)} for file in files]


def how_to_rebuild(home: Home) -> str:
    return f"delete the folder {home.location} and run `comboqa index` again to rebuild it"
