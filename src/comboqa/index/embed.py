"""Giving passages their vectors, a batch to a commit, so that an interruption loses little."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from comboqa.errors import ComboQAError
from comboqa.index import filters, rows, upkeep
from comboqa.index.catalog import Catalog
from comboqa.index.folder import EMBED_LOCK, locked
from comboqa.index.paths import under
from comboqa.index.store import Store
from comboqa.index.writing import writing
from comboqa.models.kinds import Embedder, Floats
from comboqa.progress import progress

_ROWS_PER_COMMIT = 1_024
_MOST_ROWS_PER_COMMIT = 20_000
_ROWS_PER_CALL = 256
"""Enough for the embedder to group texts of like length, few enough for the progress bar to move."""


def embed_pending(
    store: Store, roots: Sequence[str], load: Callable[[], Embedder], patience: float | None
) -> None:
    """Embed what lacks a vector under the roots. The write lock is held only to commit each batch."""
    with locked(store.folder, EMBED_LOCK, None if patience is None else 0):
        if not (total := upkeep.count_pending(store.catalog(), roots)):
            return
        embedder = load()
        with progress("Embedding passages", total) as advance:
            while True:
                with writing(store, patience) as writer:
                    catalog = writer.catalog
                    pending = writer.pending(_unembedded(catalog, roots), _batch_size(catalog))
                if not len(pending):
                    return
                _commit(store, pending, _embed(pending, embedder, advance), patience)


def _unembedded(catalog: Catalog, roots: Sequence[str]) -> str:
    files = under(catalog.files, roots)
    return filters.all_of("NOT embedded", filters.within(roots, files) if files else "false")


def _batch_size(catalog: Catalog) -> int:
    """A commit costs more in a large table, so there are fewer of them."""
    return min(max(_ROWS_PER_COMMIT, upkeep.count_rows(catalog) // 200), _MOST_ROWS_PER_COMMIT)


def _embed(pending: pa.Table, embedder: Embedder, advance: Callable[[int], None]) -> Floats:
    texts = list(map(rows.titled, pending["title"].to_pylist(), pending["text"].to_pylist()))
    pieces = []
    for start in range(0, len(texts), _ROWS_PER_CALL):
        pieces.append(embedder.embed_passages(texts[start : start + _ROWS_PER_CALL]))
        advance(len(pieces[-1]))
    vectors = np.concatenate(pieces, dtype=np.float32)
    if not np.isfinite(vectors).all():
        raise ComboQAError("The embedder gave vectors that are not numbers. Choose another with --embedder.")
    return vectors


def _commit(store: Store, pending: pa.Table, vectors: Floats, patience: float | None) -> None:
    embedded = rows.with_vectors(
        pending, pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    )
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
