"""The tables that a question may be about, each read whole once for each version of its file."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache

from comboqa.errors import ComboQAError
from comboqa.index.store import Store
from comboqa.index.sync import refresh
from comboqa.read.exact.directory import Directory, Place
from comboqa.read.exact.tables.table import Table, whole_table
from comboqa.records import Scope

logger = logging.getLogger(__name__)

_KEPT_CELLS = 10_000_000
_CELLS_OF_UPKEEP = 2_000
"""Even the smallest table takes as much memory as so many cells of a large one."""


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.RLock()
        self._tables: OrderedDict[tuple[int, int, Place], Table | None] = OrderedDict()
        self._directories = lru_cache(maxsize=16)(
            lambda _created, _revision, scope: Directory(store.first_chunks(scope))
        )

    def directory(self, scope: Scope) -> Directory:
        catalog = self._store.catalog()
        with self._lock:
            return self._directories(catalog.created, catalog.revision, scope)

    def tables(self, places: Sequence[Place]) -> list[Table]:
        """As their files now stand: one that has changed is read again, or else left out."""
        if stale := self._store.changed(source for source, _ in places):
            try:
                refresh(self._store, stale, None)
            except ComboQAError as error:
                logger.warning("%s", error)
            stale = self._store.changed(stale)
        return [table for place in places if place[0] not in stale and (table := self._table(place))]

    def _table(self, place: Place) -> Table | None:
        with self._lock:
            catalog = self._store.catalog()
            if place[0] not in catalog.files:
                return None
            version = catalog.created, catalog.files[place[0]].first_key, place
            if version not in self._tables:
                self._tables[version] = whole_table(self._store.table_passages(*place))
                while len(self._tables) > 1 and sum(map(_cells, self._tables.values())) > _KEPT_CELLS:
                    self._tables.popitem(last=False)
            self._tables.move_to_end(version)
            return self._tables[version]


def _cells(table: Table | None) -> int:
    return _CELLS_OF_UPKEEP + (len(table) * len(table.columns) if table else 0)
