"""Which tables an index holds, whatever a search would find of them."""

from typing import Any

from comboqa.index import filters
from comboqa.index.store import Store
from comboqa.records import Passage, Scope

_KEYS_AT_ONCE = 2_000


def first_chunks(store: Store, scope: Scope) -> list[Passage]:
    """The first chunk of every table in the scope. It has the table's title and header."""
    from comboqa.index import snapshot

    def query(table: Any, view: Any, _: int) -> list[Passage]:
        where = filters.all_of(view.where, "kind = 'table'")
        chunks = table.search().where(where).select(["key", "source", "table_place"]).limit(None).to_arrow()
        firsts = chunks.group_by(["source", "table_place"]).aggregate([("key", "min")])
        keys = sorted(firsts["key_min"].to_pylist())
        batches = (keys[start : start + _KEYS_AT_ONCE] for start in range(0, len(keys), _KEYS_AT_ONCE))
        return [
            chunk for batch in batches for chunk in snapshot.in_order(table, filters.one_of("key", batch))
        ]

    return store._read(scope, 1, query)
