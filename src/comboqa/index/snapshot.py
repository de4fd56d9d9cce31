"""Queries against one version of the table. Results are ordered by score, then by file and position."""

from collections.abc import Callable, Iterator
from typing import Any

import lancedb
import pyarrow as pa
import pyarrow.compute as pc
from lancedb.query import MatchQuery

from comboqa.index.filters import all_of, one_of
from comboqa.index.home import Home
from comboqa.index.rows import PASSAGE_COLUMNS, to_passage
from comboqa.models.kinds import Floats
from comboqa.records import Passage

_LEAST_CACHE_BYTES = 1 << 30
_CACHE_BYTES_A_VECTOR = 512
"""Room for the whole vector index, much of which every search reads, and for the common words."""
_METADATA_CACHE_BYTES = 1 << 26
_KEYS_AT_ONCE = 2_000
_ORDER = [("score", "descending"), ("source", "ascending"), ("key", "ascending")]
_TIE_MARGIN = 8
_MOST_TIES = 2_000
"""Past this many rows with one score, the cut among them is the table's own."""
_REFINE_FACTOR = 2
"""The approximate index proposes this many times too many, and the full vectors rank them."""
_PROBES = 250
"""All the clusters of a million vectors, two thirds of two million's and a fifth of twenty million's."""
_EVERY_CLUSTER = 1 << 20


def connect(home: Home, vectors: int = 0) -> Any:
    session = lancedb.Session(max(_LEAST_CACHE_BYTES, vectors * _CACHE_BYTES_A_VECTOR), _METADATA_CACHE_BYTES)
    return lancedb.connect(home.location, session=session, storage_options=dict(home.storage_options))


def match(table: Any, column: str, terms: str, k: int, where: str) -> list[Passage]:
    """The best rows by BM25. A plain string would be read as a phrase if it stood in quotes."""
    query = MatchQuery(terms, column)  # type: ignore[call-arg]  # mypy does not see pydantic's defaults

    def fetch(columns: list[str], limit: int) -> pa.Table:
        found = _run(table.search(query), [*columns, "_score"], where, limit)
        return found.append_column("score", found["_score"])

    return _best(table, fetch, k)


def nearest(table: Any, vector: Floats, k: int, where: str, *, approximate: bool) -> list[Passage]:
    """The best rows by cosine similarity, which for unit vectors is their dot product."""

    def fetch(columns: list[str], limit: int) -> pa.Table:
        query = table.search(vector, vector_column_name="vector").distance_type("dot")
        if approximate:
            # The best of the rows that a filter leaves may lie in any cluster.
            query = query.refine_factor(_REFINE_FACTOR).nprobes(_EVERY_CLUSTER if where else _PROBES)
        found = _run(query, [*columns, "_distance"], where, limit)
        return found.append_column("score", pc.subtract(1.0, found["_distance"]))

    return _best(table, fetch, k)


def in_order(table: Any, where: str) -> Iterator[Passage]:
    """The query runs at once. Its rows become passages a few at a time, since a table may have millions."""
    found = _run(table.search(), PASSAGE_COLUMNS, where, None).sort_by("key")
    return (to_passage(row) for batch in found.to_batches(max_chunksize=64) for row in batch.to_pylist())


def first_chunks(table: Any, where: str) -> list[Passage]:
    chunks = _run(table.search(), ["key", "source", "table_place"], all_of(where, "kind = 'table'"), None)
    firsts = chunks.group_by(["source", "table_place"]).aggregate([("key", "min")])
    keys = sorted(firsts["key_min"].to_pylist())
    batches = (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
    return [chunk for batch in batches for chunk in in_order(table, one_of("key", batch))]


def _run(query: Any, columns: list[str], where: str, limit: int | None) -> pa.Table:
    # LanceDB applies `where` before it cuts the top rows.
    return (query.where(where) if where else query).select(columns).limit(limit).to_arrow()


def _best(table: Any, fetch: Callable[[list[str], int], pa.Table], k: int) -> list[Passage]:
    """The table breaks ties by where rows happen to lie, so fetch past the tie at the cut and sort.

    Thousands of facts can tie, so of those only the place is fetched, and then the winners' text.
    """
    limit, columns = k + _TIE_MARGIN, PASSAGE_COLUMNS
    while True:
        found = fetch(columns, limit).sort_by(_ORDER)
        scores = found["score"]
        if len(found) < limit or scores[k - 1] != scores[-1] or limit >= k + _MOST_TIES:
            break
        limit, columns = min(limit * 8, k + _MOST_TIES), ["key", "source", "_rowid"]
    best = found.slice(0, k)
    if columns is not PASSAGE_COLUMNS:
        winners = table.take_row_ids(best["_rowid"].to_pylist()).select(PASSAGE_COLUMNS).to_arrow()
        best = winners.append_column("score", best["score"])
    return [to_passage(row) for row in best.to_pylist()]
