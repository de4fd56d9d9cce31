"""Taking a passage file's vectors from elsewhere, and handing them on, so that it is embedded only once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.lib.format import open_memmap

from comboqa.errors import ComboQAError, UnreadableFileError, UsageError
from comboqa.index import rows, sync
from comboqa.index.catalog import FileRecord
from comboqa.index.ingest import ingest
from comboqa.index.paths import canonical, source_name
from comboqa.index.plan import Plan, make_plan
from comboqa.index.store import Store
from comboqa.index.vector_files import Vectors, VectorTable
from comboqa.index.words import storable
from comboqa.index.writing import writing
from comboqa.models.kinds import Embedder
from comboqa.passages.build import passages_of
from comboqa.progress import progress
from comboqa.records import Passage

if TYPE_CHECKING:
    from comboqa.passages.tables import Layout

__all__ = ["Vectors", "checked_rows", "import_vectors", "save_vectors"]

_SPREAD_CHECKS = 32
_LEAST_SIMILARITY = 0.85
"""For the default embedder, a passage without its title still scores over 0.9, and another one about 0.7."""
_NEIGHBOUR_MARGIN = 0.02
"""Passages of one article can be more alike than that, so a shift is also sought in the rows next door."""


def import_vectors(
    store: Store, path: Path, vectors: Vectors, embedder: Callable[[], Embedder], layout: "Layout" = "rows"
) -> sync.Report:
    """Index one file with these vectors. Nothing is written until all of them have passed the checks."""
    if not path.is_file():
        raise UsageError(f"{source_name(path)} is not a file. Give the passage file that the vectors are of.")
    table, source = VectorTable(vectors), source_name(canonical(path))
    record = store.catalog().files.get(source)
    plan = make_plan(store.catalog().files, {path: canonical(path)}, layout, store.home.machine)
    if _is_embedded(record) and not plan.read:
        return sync.update(store, [path], embedder, layout)
    checked = _state(path)
    _check(path, layout, table, embedder(), store.embedder)
    taken = 0

    def next_vectors(digests: pa.ChunkedArray) -> pa.Array:
        nonlocal taken
        if _state(path) != checked:
            raise ComboQAError(f"{source} changed while its vectors were imported. Run this again.")
        taken += len(digests)
        advance(len(digests))
        return rows.vector_column(table.read(taken - len(digests), taken))

    with progress("Importing vectors", table.count) as advance, writing(store) as writer:
        writer.catalog = replace(writer.catalog, embedder=store.embedder)
        ingest(writer, Plan(plan.machine, read={source: layout}), vectors_for=next_vectors)
    was_in = bool(record and not record.cause)
    report = sync.update(store, [path], embedder, layout)
    return replace(report, added=int(not was_in), updated=int(was_in), unchanged=0)


def save_vectors(store: Store, path: Path, out: Path) -> None:
    """Write a row for each passage of the file, in the file's order."""
    source = source_name(canonical(path))
    if out.suffix.lower() != ".npy":
        raise UsageError(f"{out} is not a name for vectors. Give one that ends in .npy.")
    if not _is_embedded(store.catalog().files.get(source)):
        raise UsageError(f"{source} is not a file that is indexed and embedded. Run `comboqa index` on it.")
    # The lock keeps this version of the table from being deleted meanwhile.
    with writing(store) as writer, _drafted(out) as draft:
        record = writer.catalog.files[source]
        for number, (keys, vectors) in enumerate(writer.vectors_of(source)):
            if not number:
                open_memmap(draft, "w+", np.float32, (record.rows, vectors.shape[1]))
            open_memmap(draft, "r+")[keys - record.first_key] = vectors


def checked_rows(table: VectorTable) -> list[int]:
    """The rows that are compared with the embedder's own: some from end to end, and each shard's first."""
    spread = np.linspace(0, table.count - 1, _SPREAD_CHECKS, dtype=int).tolist()
    return sorted(row for row in {*spread, *table.starts} if 0 <= row < table.count)


def _is_embedded(record: FileRecord | None) -> bool:
    return record is not None and 0 < record.rows == record.embedded


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@contextmanager
def _drafted(out: Path) -> Iterator[Path]:
    """Half-written vectors never stand under the name of whole ones."""
    draft = out.with_name(f".{out.name}.draft")
    try:
        yield draft
        draft.replace(out)
    except OSError as error:
        raise ComboQAError(
            f"{out} could not be written ({error.strerror}). Give a place with room, where you may write."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def _check(path: Path, layout: "Layout", table: VectorTable, embedder: Embedder, name: str) -> None:
    if table.dimensions != embedder.dimensions:
        raise UsageError(
            f"The vectors in {table.name} have {table.dimensions} dimensions, and those of {name} have "
            f"{embedder.dimensions}. Name the model that made them with --embedder, on a new index."
        )
    with progress("Checking vectors"):
        count, sample = _count_and_sample(path, layout, set(checked_rows(table)))
        if count != table.count or not count:
            raise UsageError(
                f"There are {table.count:,} vectors in {table.name}, and {count:,} passages in {path}. "
                "Give one vector for each passage, in the same order."
            )
        _compare(sample, table, embedder, name)
        for _ in table.batches():
            pass


def _count_and_sample(path: Path, layout: "Layout", wanted: set[int]) -> tuple[int, dict[int, Passage]]:
    count, sample = 0, {}
    try:
        for passage in passages_of(path, layout=layout):
            if count in wanted:
                sample[count] = passage
            count += 1
    except UnreadableFileError as error:
        raise ComboQAError(f"{path} cannot be indexed: {error}.") from error
    return count, sample


def _compare(sample: Mapping[int, Passage], table: VectorTable, embedder: Embedder, name: str) -> None:
    texts = [storable(rows.titled(passage.title, passage.text)) for passage in sample.values()]
    misplaced, unlike = [], []
    for row, expected in zip(sample, embedder.embed_passages(texts), strict=True):
        first = max(row - 1, 0)
        similarities = table.read(first, row + 2) @ expected
        own = similarities[row - first]
        if similarities.max() > max(own + _NEIGHBOUR_MARGIN, _LEAST_SIMILARITY):
            misplaced.append(row)
        elif own < _LEAST_SIMILARITY:
            unlike.append(row)
    if not (wrong := sorted(misplaced + unlike)):
        return
    if len(misplaced) > len(unlike):
        advice = "They are shifted by one; look for a row that is missing or extra, such as a header's."
    elif len(wrong) < len(sample):
        advice = "Give them in the order of the passages, and shards in their own order."
    else:
        advice = "Name the model that made them with --embedder, or give them in the order of the passages."
    raise UsageError(
        f"The vectors in {table.name} are not what {name} gives for {len(wrong)} of the {len(sample)} "
        f"passages that were checked, first for passage {wrong[0] + 1:,} ({sample[wrong[0]].location}). "
        + advice
    )
