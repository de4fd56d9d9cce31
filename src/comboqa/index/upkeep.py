"""When the table is compacted, and which indexes its size calls for."""

from collections.abc import Iterable

from comboqa.index.catalog import Catalog
from comboqa.index.paths import under

SMALL_ROWS = 10_000
"""Up to here compaction is quick, so every update ends with it and scores equal a fresh build's."""
FILTER_INDEXES_FROM = 10_000
VECTOR_INDEX_FROM = 2_000
"""From here the vectors get an exact index, which a process keeps in memory between questions."""
APPROXIMATE_FROM = 100_000
COMMIT_WEIGHT = 25
"""A commit counts as at least this many loose rows, since each leaves a version and a fragment behind."""
_LOOSE_AT_REST = 500
_LOOSE_AT_WORK = 5_000


def count_rows(catalog: Catalog) -> int:
    return sum(record.rows for record in catalog.files.values())


def count_vectors(catalog: Catalog) -> int:
    return sum(record.embedded for record in catalog.files.values())


def count_pending(catalog: Catalog, roots: Iterable[str]) -> int:
    """The passages under the roots that have no vector."""
    return sum(record.rows - record.embedded for record in under(catalog.files, roots).values())


def is_due_midway(catalog: Catalog, *, new_text: bool) -> bool:
    """Loose rows are searched without an index, but compaction takes longer the larger the table is.

    With new text it writes the whole keyword index again, so only rare ones keep indexing time linear.
    """
    return catalog.loose_rows > max(_LOOSE_AT_WORK, count_rows(catalog) // (4 if new_text else 50))


def is_due_at_end(catalog: Catalog) -> bool:
    """The share keeps what loose rows add to a search in proportion to what the search takes anyway."""
    count = count_rows(catalog)
    tolerated = 0 if count <= SMALL_ROWS else max(_LOOSE_AT_REST, count // 400)
    return catalog.must_purge or catalog.loose_rows > tolerated or needs_vector_index(catalog)


def needs_vector_index(catalog: Catalog) -> bool:
    """Whether to build or drop it: another kind is called for, or its clusters have been outgrown."""
    vectors, trained = count_vectors(catalog), catalog.vectors_trained
    if _tier(vectors) != _tier(trained) or has_lost_vectors(catalog):
        return True
    return trained >= APPROXIMATE_FROM and vectors > trained * 4


def has_lost_vectors(catalog: Catalog) -> bool:
    """Compaction may train the vector index again, and fails if there are fewer vectors than clusters."""
    return count_vectors(catalog) < catalog.vectors_trained / 4


def _tier(vectors: int) -> int:
    return (vectors >= VECTOR_INDEX_FROM) + (vectors >= APPROXIMATE_FROM)
