"""The catalog: which files the index holds, and which version of the table holds them.

Replacing this one file is what commits a change. Table versions that it does not name are never read.
Its first line is a small header, so a reader learns cheaply whether anything has changed.
"""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from comboqa.errors import ComboQAError
from comboqa.records import Kind

FORMAT_VERSION = 1
CATALOG_NAME = "comboqa-index.jsonl"
DRAFT_NAME = "comboqa-index.draft"
TABLE_NAME = "passages"
NO_TABLE = 0
UNSUPPORTED = "its type is not supported"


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
class Catalog:
    created: int = 0
    """Tells this index from an earlier one in the same folder."""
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


def read_catalog(folder: Path, known: Catalog | None = None) -> Catalog:
    """The catalog in the folder: `known` itself if that is still current, an empty one if there is none."""
    try:
        with (folder / CATALOG_NAME).open("rb") as stream:
            header = json.loads(stream.readline())
            if (found := header.pop("format")) > FORMAT_VERSION:
                raise ComboQAError(
                    f"The index at {folder} has format {found}, and this release reads up to format "
                    f"{FORMAT_VERSION}. Upgrade comboqa, or {how_to_rebuild(folder)}."
                )
            if known and (known.created, known.revision) == (header["created"], header["revision"]):
                return known
            files = {source: FileRecord(**record) for source, record in json.loads(stream.read()).items()}
            return Catalog(**header, files=files)
    except FileNotFoundError:
        return known if known and not known.created else Catalog()
    except OSError as error:
        raise ComboQAError(
            f"The index at {folder} cannot be opened ({error.strerror}). "
            "Give --index a folder that you may read."
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ComboQAError(
            f"The index at {folder} has a damaged catalog; {how_to_rebuild(folder)}."
        ) from error


def write_catalog(folder: Path, catalog: Catalog) -> None:
    """Replace the catalog in one step. The caller holds the write lock."""
    header = {each.name: getattr(catalog, each.name) for each in fields(catalog) if each.name != "files"}
    files = {source: record._asdict() for source, record in catalog.files.items()}
    with (folder / DRAFT_NAME).open("w", encoding="ascii") as stream:
        stream.write(f"{json.dumps({'format': FORMAT_VERSION, **header})}\n{json.dumps(files)}\n")
        stream.flush()
        os.fsync(stream.fileno())
    (folder / DRAFT_NAME).replace(folder / CATALOG_NAME)


def count_passages(files: Mapping[str, FileRecord]) -> Counter[Kind]:
    counts: Counter[Kind] = Counter()
    for record in files.values():
        counts.update(record.passages)
    return counts


def list_left_out(causes: Mapping[str, str]) -> tuple[LeftOut, ...]:
    """The sources that have a cause, in order."""
    return tuple(
        LeftOut(source, cause, cause != UNSUPPORTED) for source, cause in sorted(causes.items()) if cause
    )


def how_to_rebuild(folder: Path) -> str:
    return f"delete the folder {folder} and run `comboqa index` again to rebuild it"
