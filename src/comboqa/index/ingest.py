"""Reading files into the table, many small ones to a commit and a large one in pieces."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc

from comboqa.errors import UnreadableFileError
from comboqa.index import filters, rows
from comboqa.index.catalog import FileRecord
from comboqa.index.freshness import confirm, digest_of, mount_of, stamp_of
from comboqa.index.paths import source_name
from comboqa.index.plan import Plan, moved_away
from comboqa.index.warned import noting_warnings
from comboqa.passages.build import passages_of
from comboqa.progress import progress
from comboqa.records import Kind, shown_path
from comboqa.sources.files import cannot_open
from comboqa.workers import HERE, Workers

if TYPE_CHECKING:
    from comboqa.index.writer import Writer
    from comboqa.passages.tables import Layout

logger = logging.getLogger(__name__)

Row: TypeAlias = dict[str, Any]
Reading: TypeAlias = Iterator[FileRecord | Row]
"""For each file: its record when it was opened, its rows, and its record when it was closed."""
VectorSource: TypeAlias = Callable[[pa.ChunkedArray], pa.Array | pa.ChunkedArray | None]
"""From the digests of the next rows to their vectors."""

_ROWS_IN_MEMORY = 10_000
_CHARACTERS_IN_MEMORY = 8_000_000
_SECONDS_PER_COMMIT = 15.0
"""About what an interruption can cost, unless one file takes longer."""
_FILES_A_TASK = 32
_BYTES_A_TASK = 2**20


def ingest(
    writer: "Writer", plan: Plan, workers: Workers = HERE, *, vectors_for: VectorSource | None = None
) -> None:
    """Carry the plan out. Files that turn out not to open are added to its `unreachable`."""
    batch = _Batch(writer, plan.machine, vectors_for or writer.known_vectors)
    batch.files.update(plan.restamped)
    for source, left_out in plan.left_out.items():
        batch.put(source, left_out)
    reading = workers.map(_read_files, _tasks(plan.read), models=False)
    unseen = []
    with progress("Reading files", len(plan.read)) as advance:
        for source, layout in plan.read.items():
            if batch.is_due():
                batch.commit()
            opened, rest = _opened(reading), reading
            if not (record := confirm(source, opened)):
                # A worker may have another file by that name, or none.
                _skip_file(reading)
                rest = _read_files([(source, layout)])
                record = _opened(rest)
                if record.digest != opened.digest and workers is not HERE:
                    unseen.append(source)
            if record.cause:
                batch.keep(source, record.cause)
                plan.unreachable[source] = record.cause
            else:
                batch.add(source, record, rest)
            advance(1)
    if unseen:
        logger.warning(
            "Files read on this machine, since workers do not see them as it does: %d, such as %s.",
            len(unseen),
            shown_path(unseen[0]),
        )
    # Last, so that the vectors of a file that moved are still there to be taken over.
    plan.gone += moved_away(plan, batch.files)
    for source in plan.gone:
        batch.put(source, None)
    batch.commit()


def _tasks(files: Mapping[str, "Layout"]) -> Iterator[list[tuple[str, "Layout"]]]:
    """Small files go to a worker together."""
    task, size = [], 0
    for source, layout in files.items():
        task.append((source, layout))
        with suppress(OSError):
            size += Path(source).stat().st_size
        if len(task) >= _FILES_A_TASK or size >= _BYTES_A_TASK:
            yield task
            task, size = [], 0
    if task:
        yield task


def _read_files(files: Sequence[tuple[str, "Layout"]]) -> Reading:
    for source, layout in files:
        path = Path(source)
        try:
            # Stamp and digest come first, so that an edit during the reading shows as a change next time.
            record = FileRecord(stamp_of(path.stat()), digest_of(path), layout)
        except OSError as error:
            yield from 2 * [FileRecord(cause=cannot_open(error))]
            continue
        yield record
        try:
            with noting_warnings(source) as warned:
                # Keys are given in the order of writing.
                yield from (rows.to_row(passage, key=0) for passage in passages_of(path, layout=layout))
            yield FileRecord(warning=warned.text)
        except UnreadableFileError as error:
            yield FileRecord(cause=str(error))


def _opened(reading: Reading) -> FileRecord:
    return cast(FileRecord, next(reading))


def _skip_file(reading: Reading) -> None:
    next(each for each in reading if isinstance(each, FileRecord))


class _Batch:
    """The changes since the last commit."""

    def __init__(self, writer: "Writer", machine: str, vectors_for: VectorSource) -> None:
        self.files = dict(writer.catalog.files)
        self._writer, self._machine, self._vectors_for = writer, machine, vectors_for
        self._next_key = writer.catalog.next_key
        self._rows: list[Row] = []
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
            self.files[source] = record._replace(machine=self._machine)

    def keep(self, source: str, cause: str) -> None:
        """Keep what is indexed of a file that does not even open."""
        if source not in self.files or self.files[source].cause:
            self.put(source, FileRecord(cause=cause))

    def add(self, source: str, opened: FileRecord, reading: Reading) -> None:
        """Take the rows of one file."""
        first_key = self._next_key
        counts: Counter[Kind] = Counter()
        while isinstance(entry := next(reading), dict):
            self._add_row(entry)
            counts[entry["kind"]] += 1
        if entry.cause:
            self._discard(source, first_key)
            self.put(source, FileRecord(opened.stamp, layout=opened.layout, cause=entry.cause))
        else:
            record = opened._replace(first_key=first_key, passages=dict(counts), warning=entry.warning)
            self.put(source, record._replace(mount=self._mount_of(Path(source))))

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

    def _mount_of(self, path: Path) -> str:
        try:
            device = path.stat().st_dev
        except OSError:
            return ""
        if device not in self._mounts:
            self._mounts[device] = source_name(mount_of(path))
        return self._mounts[device]

    def _add_row(self, row: Row) -> None:
        row["key"] = self._next_key
        self._rows.append(row)
        self._next_key += 1
        self._characters += len(row["text"]) + len(row["parts"] or "")
        if len(self._rows) >= _ROWS_IN_MEMORY or self._characters >= _CHARACTERS_IN_MEMORY:
            self._flush()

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
        if (vectors := self._vectors_for(new["digest"])) is not None:
            new = rows.with_vectors(new, vectors)
            self._reused.update(pc.filter(new["source"], new["embedded"]).to_pylist())
        self._writer.add(new)
        self._rows, self._characters = [], 0
