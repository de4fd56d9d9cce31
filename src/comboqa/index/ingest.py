"""Reading files into the table, many small ones to a commit and a large one in pieces."""

import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.errors import UnreadableFileError
from comboqa.index import filters, rows
from comboqa.index.catalog import FileRecord
from comboqa.index.freshness import digest_of, mount_of, stamp_of
from comboqa.index.paths import source_name
from comboqa.index.plan import Plan, moved_away
from comboqa.index.writer import Writer
from comboqa.passages.build import passages_of
from comboqa.progress import progress
from comboqa.records import Kind
from comboqa.sources.files import cannot_open

if TYPE_CHECKING:
    from comboqa.passages.tables import Layout

_ROWS_IN_MEMORY = 10_000
_CHARACTERS_IN_MEMORY = 8_000_000
_SECONDS_PER_COMMIT = 15.0
"""About what an interruption can cost, unless one file takes longer."""


def ingest(writer: Writer, plan: Plan) -> None:
    """Carry the plan out. Files that turn out not to open are added to its `unreachable`."""
    batch = _Batch(writer)
    batch.files.update(plan.restamped)
    for source, record in plan.left_out.items():
        batch.put(source, record)
    with progress("Reading files", len(plan.read)) as advance:
        for source, layout in plan.read.items():
            if batch.is_due():
                batch.commit()
            if cause := batch.read(source, layout):
                plan.unreachable[source] = cause
            advance(1)
    # Last, so that the vectors of a file that moved are still there to be taken over.
    plan.gone += moved_away(plan, batch.files)
    for source in plan.gone:
        batch.put(source, None)
    batch.commit()


class _Batch:
    """The changes since the last commit."""

    def __init__(self, writer: Writer) -> None:
        self.files = dict(writer.catalog.files)
        self._writer = writer
        self._next_key = writer.catalog.next_key
        self._rows: list[dict[str, Any]] = []
        self._characters = 0
        self._replaced: list[str] = []
        self._reused: Counter[str] = Counter()
        self._mounts: dict[int, str] = {}
        self._began = time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._began > _SECONDS_PER_COMMIT

    def put(self, source: str, record: FileRecord | None) -> None:
        """Give the file a new record, or none, and drop its old rows."""
        if (old := self.files.pop(source, None)) and old.rows:
            self._replaced.append(source)
        if record:
            self.files[source] = record

    def read(self, source: str, layout: "Layout") -> str:
        """Read one file. If it does not even open, keep what is indexed of it and return the cause."""
        path = Path(source)
        try:
            # Stamp and digest come first, so that an edit during the reading shows as a change next time.
            status = path.stat()
            stamp, digest = stamp_of(status), digest_of(path)
            if status.st_dev not in self._mounts:
                self._mounts[status.st_dev] = source_name(mount_of(path))
        except OSError as error:
            if source not in self.files or self.files[source].cause:
                self.files[source] = FileRecord(cause=cannot_open(error))
            return cannot_open(error)
        record = FileRecord(stamp, digest, layout, self._mounts[status.st_dev], self._next_key)
        try:
            self.put(source, record._replace(passages=self._add_passages(path, layout)))
        except UnreadableFileError as error:
            self._discard(source, record.first_key)
            self.put(source, FileRecord(stamp, layout=layout, cause=str(error)))
        return ""

    def commit(self) -> None:
        self._flush()
        committed = self._writer.catalog
        if self._replaced:
            old_rows = filters.all_of(filters.one_of("source", self._replaced), f"key < {committed.next_key}")
            self._writer.delete(old_rows)
        for source, count in self._reused.items():
            self.files[source] = self.files[source]._replace(embedded=count)
        if self.files != committed.files:
            self._writer.commit(self.files, next_key=self._next_key)
        self._replaced.clear()
        self._reused.clear()
        self._began = time.monotonic()

    def _add_passages(self, path: Path, layout: "Layout") -> dict[Kind, int]:
        counts: Counter[Kind] = Counter()
        for passage in passages_of(path, layout=layout):
            self._rows.append(row := rows.to_row(passage, self._next_key))
            self._next_key += 1
            self._characters += len(row["text"]) + len(row["parts"] or "")
            counts[passage.kind] += 1
            if len(self._rows) >= _ROWS_IN_MEMORY or self._characters >= _CHARACTERS_IN_MEMORY:
                self._flush()
        return dict(counts)

    def _discard(self, source: str, first_key: int) -> None:
        """Take back the rows of a file that failed midway."""
        if self._next_key - first_key > len(self._rows):
            self._writer.delete(f"key >= {first_key}")
        self._rows = [row for row in self._rows if row["key"] < first_key]
        del self._reused[source]

    def _flush(self) -> None:
        if not self._rows:
            return
        new = pa.Table.from_pylist(self._rows, rows.schema())
        if (vectors := self._writer.known_vectors(new["digest"])) is not None:
            new = rows.with_vectors(new, vectors)
            self._reused.update(pc.filter(new["source"], new["embedded"]).to_pylist())
        self._writer.add(new)
        self._rows, self._characters = [], 0
