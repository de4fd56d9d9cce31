"""Changing the table. Nothing that a `Writer` does is seen until it commits, by replacing the catalog."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lancedb.index import FTS, Bitmap, BTree, IvfFlat, IvfRq, IvfSq
from numpy.typing import NDArray

from comboqa.index import filters, rows, snapshot, upkeep
from comboqa.index.catalog import NO_TABLE, TABLE_NAME, Catalog, FileRecord, write_catalog
from comboqa.index.home import Home
from comboqa.models.kinds import Floats

# The MiB of keyword index that each of LanceDB's workers builds before writing it out. Its own default is
# 2,048, and this is the only way to set it for an index that grows.
os.environ.setdefault("LANCE_FTS_PARTITION_SIZE", "128")

_ROWS_PER_FRAGMENT = 10_000
"""Small fragments keep one edit cheap. A large file arrives in pieces of this size, so none is rewritten."""
_KEEP_ALL_VERSIONS = timedelta(days=36_500)
_KEEP_LATEST_VERSION = timedelta(milliseconds=1)


class Writer:
    """Whoever makes one holds the write lock, and passes the catalog as it was after taking it."""

    def __init__(self, home: Home, catalog: Catalog) -> None:
        self.catalog = catalog
        self._home = home
        self._connection = snapshot.connect(home)
        self._touched = self._rows = 0
        if catalog.version == NO_TABLE:
            home.delete(f"{TABLE_NAME}.lance")
            self._opened = self._connection.create_table(TABLE_NAME, schema=rows.schema())
            self._index_words()
            return
        self._opened = self._connection.open_table(TABLE_NAME)
        if catalog.version is None:
            self._publish(version=self._table.version)
        elif catalog.version != self._table.version:
            # An earlier writer died or ran out of space before it committed.
            self._table.restore(catalog.version)
            # Or pruning would compact, which in a stalled writer puts its version above the next one's.
            self._compact()
            self._prune()
        self._rows = self._table.count_rows()

    @property
    def _table(self) -> Any:
        """In a bucket the lock is a lease, which can lapse while the process is stalled."""
        self._home.confirm_write_lock()
        return self._opened

    def add(self, new: pa.Table) -> None:
        self._allow_vectors(new)
        self._table.add(new, on_bad_vectors="null")
        self._touched += len(new)
        self._rows += len(new)

    def set_vectors(self, embedded: pa.Table) -> None:
        """Where keys have an index, this leaves the rows in place, so their words are not indexed again."""
        self._allow_vectors(embedded)
        columns = embedded.select(["key", "embedded", "vector"])
        self._table.merge_insert("key").when_matched_update_all().execute(columns)
        self._touched += len(embedded)

    def delete(self, where: str) -> None:
        deleted = self._table.delete(where).num_deleted_rows
        self._touched += deleted
        self._rows -= deleted

    def pending(self, where: str, limit: int) -> pa.Table:
        """What it takes to embed these rows."""
        columns = ["key", "source", "title", "text", "embedded"]
        return self._table.search().where(where).select(columns).limit(limit).to_arrow()

    def known_vectors(self, digests: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """For each digest, the committed vector of the same text or a null. None if all would be null."""
        if self.catalog.embedder is None:
            return None
        committed = self._connection.open_table(TABLE_NAME, version=self.catalog.version)
        where = filters.all_of("embedded", filters.one_of("digest", set(digests.to_pylist())))
        known = committed.search().where(where).select(["digest", "vector"]).limit(None).to_arrow()
        return known["vector"].take(pc.index_in(digests, known["digest"])) if len(known) else None

    def vectors_of(self, source: str) -> Iterator[tuple[NDArray[np.int64], Floats]]:
        """The keys and vectors of a file that is embedded, in batches and in no order."""
        query = self._table.search().where(filters.one_of("source", [source])).select(["key", "vector"])
        for batch in filter(len, query.limit(None).to_batches()):
            yield batch["key"].to_numpy(), batch["vector"].flatten().to_numpy().reshape(len(batch), -1)

    def commit(self, files: Mapping[str, FileRecord], **changes: Any) -> None:
        """Publish what was added and deleted, as the rows of these files."""
        if self._table.count_rows() != self._rows:
            raise RuntimeError("a process that had lost the lock changed the table")
        loose = self.catalog.loose_rows + max(self._touched, upkeep.COMMIT_WEIGHT)
        before = self.catalog
        self.catalog = replace(before, files=dict(files), loose_rows=loose, **changes)
        self._touched = 0
        if upkeep.is_due_midway(self.catalog, new_text=self.catalog.next_key > before.next_key):
            # Before publishing, so that no search has to scan all the new rows.
            self._compact()
            self._index_filters(anew=False)
            self._prune(loose_rows=0)
        else:
            self._publish(version=self._table.version)

    def tidy(self) -> None:
        """Bring the indexes up to date, and delete all that the latest version does not need."""
        if self.catalog.must_purge or upkeep.needs_vector_index(self.catalog):
            self._drop_vector_index()
        self._compact()
        if self.catalog.must_purge:
            # An index keeps the words, paths and vectors of deleted rows until it is built anew.
            self._index_words()
        self._index_filters(anew=self.catalog.must_purge)
        if not self.catalog.vectors_trained:
            self.catalog = replace(self.catalog, vectors_trained=self._index_vectors())
            # This evens out new clusters by writing them again, which pruning would do too late.
            self._compact()
        self._prune(loose_rows=0, must_purge=False)

    def _allow_vectors(self, new: pa.Table) -> None:
        if "vector" in new.schema.names and "vector" not in self._table.schema.names:
            self._table.add_columns(new.schema.field("vector"))

    def _drop_vector_index(self) -> None:
        if self.catalog.vectors_trained:
            self._table.drop_index("vector_idx")
            self.catalog = replace(self.catalog, vectors_trained=0)

    def _compact(self) -> None:
        if upkeep.has_lost_vectors(self.catalog):
            self._drop_vector_index()
        self._optimize(_KEEP_ALL_VERSIONS)

    def _prune(self, **when_done: Any) -> None:
        """LanceDB prunes only in a step that may also commit, so the catalog names no version meanwhile."""
        if upkeep.has_lost_vectors(self.catalog):
            self._drop_vector_index()
        self._publish(version=None)
        self._optimize(_KEEP_LATEST_VERSION)
        self._publish(version=self._table.version, **when_done)

    def _optimize(self, keep: timedelta) -> None:
        thorough = self.catalog.must_purge or upkeep.count_rows(self.catalog) <= upkeep.SMALL_ROWS
        self._table.optimize(
            cleanup_older_than=keep,
            # Under the write lock, a file that no version names is the litter of a dead writer. But a lease
            # can lapse during this call, and then it may be the next writer's. Only erasing is worth that.
            delete_unverified=keep is _KEEP_LATEST_VERSION
            and (self.catalog.must_purge or not self._home.machine),
            compaction_options={
                "target_rows_per_fragment": _ROWS_PER_FRAGMENT,
                "materialize_deletions_threshold": 0.0 if thorough else 0.1,
            },
        )

    def _publish(self, **changes: Any) -> None:
        self.catalog = replace(self.catalog, revision=self.catalog.revision + 1, **changes)
        write_catalog(self._home, self.catalog)

    def _index_words(self) -> None:
        # ICU finds the words of Chinese, Japanese and Thai; the split finds "10" in "v2026.4.10".
        self._table.create_index("words", config=FTS(base_tokenizer="icu/split", remove_stop_words=False))
        whole_terms = FTS(base_tokenizer="whitespace", stem=False, remove_stop_words=False)
        self._table.create_index("entities", config=whole_terms)

    def _index_filters(self, *, anew: bool) -> None:
        present = {column for index in self._table.list_indices() for column in index.columns}
        wanted = upkeep.count_rows(self.catalog) >= upkeep.FILTER_INDEXES_FROM
        for column, config in (("key", BTree()), ("source", BTree()), ("kind", Bitmap())):
            if anew if column in present else wanted:
                self._table.create_index(column, config=config)

    def _index_vectors(self) -> int:
        count = upkeep.count_vectors(self.catalog)
        if count < upkeep.VECTOR_INDEX_FROM:
            return 0
        dimensions = self._table.schema.field("vector").type.list_size
        self._table.create_index("vector", config=_vector_index(count, dimensions))
        return count


def _vector_index(count: int, dimensions: int) -> IvfFlat | IvfRq | IvfSq:
    """RaBitQ is scanned ten times as fast as 8-bit codes, but packs the dimensions in eights."""
    if count < upkeep.APPROXIMATE_FROM:
        return IvfFlat(distance_type="dot", num_partitions=1)
    kind = IvfSq if dimensions % 8 else partial(IvfRq, num_bits=4)
    return kind(distance_type="dot", num_partitions=math.isqrt(count) // 4, max_iterations=20, sample_rate=64)
