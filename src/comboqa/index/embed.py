"""Giving passages their vectors, a batch to a commit, so that an interruption loses little."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from comboqa.errors import ComboQAError
from comboqa.index import filters, rows, upkeep
from comboqa.index.catalog import Catalog
from comboqa.index.home import EMBED_LOCK, locked
from comboqa.index.paths import under
from comboqa.index.store import Store
from comboqa.index.writing import writing
from comboqa.models.kinds import Embedder, Floats
from comboqa.progress import progress
from comboqa.workers import HERE, Workers, groups

_ROWS_PER_COMMIT = 1_024
_MOST_ROWS_PER_COMMIT = 20_000
_ROWS_PER_CALL = 256
"""Enough for the embedder to group texts of like length, few enough for the progress bar to move."""


def embed_pending(
    store: Store,
    roots: Sequence[str],
    embedder: Callable[[], Embedder],
    patience: float | None,
    workers: Workers = HERE,
) -> None:
    """Embed what lacks a vector under the roots. The write lock is held only to commit each batch."""
    with locked(store.home, EMBED_LOCK, None if patience is None else 0):
        if not (total := upkeep.count_pending(store.catalog(), roots)):
            return
        with progress("Embedding passages", total) as advance:
            while True:
                wanted = workers.width() * _ROWS_PER_CALL
                with writing(store, patience) as writer:
                    size = _batch_size(writer.catalog)
                    pending = writer.pending(_unembedded(writer.catalog, roots), max(size, wanted))
                if not len(pending):
                    return
                done = 0
                pieces = workers.map(partial(_embed, embedder), _texts(pending))
                for batch in groups(_counted(pieces, advance), math.ceil(size / _ROWS_PER_CALL)):
                    vectors = np.concatenate(batch, dtype=np.float32)
                    _commit(store, pending.slice(done, len(vectors)), vectors, patience)
                    done += len(vectors)


def _unembedded(catalog: Catalog, roots: Sequence[str]) -> str:
    files = under(catalog.files, roots)
    return filters.all_of("NOT embedded", filters.within(roots, files) if files else "false")


def _batch_size(catalog: Catalog) -> int:
    """A commit costs more in a large table, so there are fewer of them."""
    return min(max(_ROWS_PER_COMMIT, upkeep.count_rows(catalog) // 200), _MOST_ROWS_PER_COMMIT)


def _texts(pending: pa.Table) -> Iterator[list[str]]:
    for start in range(0, len(pending), _ROWS_PER_CALL):
        piece = pending.slice(start, _ROWS_PER_CALL)
        yield list(map(rows.titled, piece["title"].to_pylist(), piece["text"].to_pylist()))


def _embed(embedder: Callable[[], Embedder], texts: Sequence[str]) -> list[Floats]:
    vectors = embedder().embed_passages(texts)
    if not np.isfinite(vectors).all():
        raise ComboQAError("The embedder gave vectors that are not numbers. Choose another with --embedder.")
    return [vectors]


def _counted(pieces: Iterator[Floats], advance: Callable[[int], None]) -> Iterator[Floats]:
    for piece in pieces:
        advance(len(piece))
        yield piece


def _commit(store: Store, pending: pa.Table, vectors: Floats, patience: float | None) -> None:
    embedded = rows.with_vectors(pending, rows.vector_column(vectors))
    with writing(store, patience) as writer:
        files = dict(writer.catalog.files)
        # Another writer may have replaced or removed some of these files while they were being embedded.
        current = [
            source in files and files[source].first_key <= key < files[source].first_key + files[source].rows
            for source, key in zip(pending["source"].to_pylist(), pending["key"].to_pylist(), strict=True)
        ]
        embedded = embedded.filter(current)
        if not len(embedded):
            return
        writer.set_vectors(embedded)
        for source, count in Counter(embedded["source"].to_pylist()).items():
            files[source] = files[source]._replace(embedded=files[source].embedded + count)
        writer.commit(files, embedder=store.embedder)
