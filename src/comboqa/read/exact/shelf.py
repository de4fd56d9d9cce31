"""The tables that a question may be about, each read whole once for each version of its file."""

import logging
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from comboqa.errors import ComboQAError
from comboqa.index.store import Store
from comboqa.index.sync import refresh
from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.words import header_keys, keys, root
from comboqa.read.exact.tables.table import Table, subjects_implied, whole_table
from comboqa.records import Passage, Scope

logger = logging.getLogger(__name__)

Place = tuple[str, str]
"""A file, and the table's place in it."""

_BY_HEADING = 12
"""So many tables are tried for their title and header, besides those that search found."""
_KEPT_CELLS = 10_000_000
_CELLS_OF_UPKEEP = 2_000
"""Even the smallest table takes as much memory as so many cells of a large one."""
_TITLE_WEIGHT, _SYNONYM_WEIGHT = 1.5, 0.5


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.RLock()
        self._tables: OrderedDict[tuple[int, int, Place], Table | None] = OrderedDict()
        self._directory = lru_cache(maxsize=16)(self._read_directory)

    def places(self, question: str, scope: Scope) -> list[Place]:
        """The tables whose title or header shares most with the question. No row needs to resemble it."""
        catalog = self._store.catalog()
        with self._lock:
            directory = self._directory(catalog.created, catalog.revision, scope)
        scores: dict[Place, float] = defaultdict(float)
        for word in set(keys(question)) - known.FILLERS:
            best: dict[Place, float] = defaultdict(float)
            for spelling in known.kin(word) | known.ATTRIBUTES.get(word, frozenset()):
                for place, weight in directory.get(root(spelling), {}).items():
                    best[place] = max(best[place], weight * (1 if spelling == word else _SYNONYM_WEIGHT))
            for place, weight in best.items():
                scores[place] += weight
        everything = directory.get("", {})
        if len(everything) == 1:
            return list(everything)
        return sorted(scores, key=lambda place: (-scores[place], place))[:_BY_HEADING]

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

    def _read_directory(self, _created: int, _revision: int, scope: Scope) -> dict[str, dict[Place, float]]:
        """For each word, the tables with it in their title or header. All are under the empty word."""
        directory: dict[str, dict[Place, float]] = defaultdict(dict)
        for chunk in self._store.first_chunks(scope):
            for word, weight in _heading_words(chunk).items():
                directory[root(word)][chunk.source, chunk.table] = weight
        return dict(directory)


def _heading_words(chunk: Passage) -> dict[str, float]:
    names = {name for part in chunk.parts for name, _ in part.fields}
    headers = {word for name in names for word in header_keys(name)}
    return {
        "": 0.0,
        **dict.fromkeys(headers | subjects_implied(headers), 1.0),
        **dict.fromkeys(header_keys(chunk.title), _TITLE_WEIGHT),
    }


def _cells(table: Table | None) -> int:
    return _CELLS_OF_UPKEEP + (len(table) * len(table.columns) if table else 0)
