"""Reading an index. LanceDB is imported at the first search, since the catalog answers everything else."""

import mimetypes
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from comboqa.errors import ComboQAError, UsageError
from comboqa.index import filters, upkeep
from comboqa.index.catalog import (
    TABLE_NAME,
    UNSUPPORTED,
    Catalog,
    FileRecord,
    FileWarning,
    LeftOut,
    as_shown,
    count_passages,
    how_to_rebuild,
    list_left_out,
    list_warnings,
    read_catalog,
)
from comboqa.index.freshness import is_current
from comboqa.index.home import brief
from comboqa.index.location import home_at
from comboqa.index.paths import in_scope, spellings, under
from comboqa.index.words import keywords
from comboqa.models.kinds import DEFAULT_EMBEDDER
from comboqa.records import KINDS, Kind, Passage, Scope

if TYPE_CHECKING:
    from comboqa.models.kinds import Floats

_EVERYTHING = Scope()
_PREFETCHED_ROWS = 100_000
"""Up to here a bucket's keyword index is fetched whole, in a few requests, and not a word at a time."""
_Found = TypeVar("_Found", bound=Iterable[Passage])


@dataclass(frozen=True, slots=True)
class Status:
    """What an index holds."""

    location: str
    files: int
    """Those that are in, without those left out."""
    passages: Mapping[Kind, int]
    embedded: int
    embedder: str
    format_version: int
    disk_bytes: int
    left_out: tuple[LeftOut, ...]
    warnings: tuple[FileWarning, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"left_out": as_shown(self.left_out), "warnings": as_shown(self.warnings)}


@dataclass(frozen=True, slots=True)
class _View:
    """What one scope sees of one catalog."""

    kinds: frozenset[Kind]
    rows: int
    where: str
    has_vectors: bool
    left_out: int


class Store:
    """An index. It is safe to share between threads, and each call sees the latest commit."""

    def __init__(self, location: str, embedder: str | None = None) -> None:
        self.home = home_at(location)
        self.location = self.home.location
        self._lock = threading.RLock()
        self._connection: Any = None
        self._table: Any = None
        self._catalog = Catalog()
        self._view: Callable[[Scope], _View] = _views(self._catalog)
        self._trusted_until = time.monotonic() + self.home.lag
        found = read_catalog(self.home)
        self.embedder = embedder or found.embedder or DEFAULT_EMBEDDER
        self._adopt(found)

    def catalog(self) -> Catalog:
        """The latest commit, or in a bucket one that a writer still at work has only just replaced."""
        with self._lock:
            return self._catalog if time.monotonic() < self._trusted_until else self.latest_catalog()

    def latest_catalog(self) -> Catalog:
        with self._lock:
            asked = time.monotonic()
            found = read_catalog(self.home, self._catalog)
            if found is not self._catalog:
                self._adopt(found)
            self._trusted_until = asked + self.home.lag
            return found

    def keyword_search(self, query: str, k: int, scope: Scope) -> list[Passage]:
        """The best passages by BM25. The query is plain words: no character has a special meaning."""
        from comboqa.index import snapshot

        terms = keywords(query)
        return self._read(
            scope, k, lambda table, view, k: snapshot.match(table, "words", terms, k, view.where)
        )

    def vector_search(self, vector: "Floats", k: int, scope: Scope) -> list[Passage]:
        """The nearest of the passages that are embedded so far."""
        from comboqa.index import snapshot

        def search(table: Any, view: _View, k: int) -> list[Passage]:
            if not view.has_vectors:
                return []
            approximate = self._catalog.vectors_trained >= upkeep.APPROXIMATE_FROM
            return snapshot.nearest(table, vector, k, view.where, approximate=approximate)

        return self._read(scope, k, search)

    def facts_about(self, keys: Iterable[str], limit: int, scope: Scope) -> list[Passage]:
        """Facts that mention any of these entities. Rare entities come first, so a hub hides none of them."""
        from comboqa.index import rows, snapshot

        terms = rows.entity_terms(keys)
        if not terms or "fact" not in self.kinds(scope):
            return []
        # Only facts have entities, so the kind needs no filter.
        anywhere = Scope(paths=scope.paths)
        return self._read(
            anywhere, limit, lambda table, view, k: snapshot.match(table, "entities", terms, k, view.where)
        )

    def table_passages(self, source: str, table: str) -> Iterable[Passage]:
        """All the chunks of one table, in order."""
        from comboqa.index import snapshot

        where = filters.all_of(
            filters.one_of("source", [source]), filters.one_of("table_place", [table]), "kind = 'table'"
        )
        return self._read(_EVERYTHING, 1, lambda opened, view, k: snapshot.in_order(opened, where))

    def first_chunks(self, scope: Scope) -> list[Passage]:
        """The first chunk of every table in the scope. It has the table's title and header."""
        from comboqa.index import snapshot

        return self._read(scope, 1, lambda opened, view, k: snapshot.first_chunks(opened, view.where))

    def kinds(self, scope: Scope = _EVERYTHING) -> set[Kind]:
        """The kinds of passage that a search in this scope could find. Empty if there is nothing to find."""
        return set(self._latest_view(scope).kinds)

    def has_vectors(self, scope: Scope = _EVERYTHING) -> bool:
        return self._latest_view(scope).has_vectors

    def count_left_out(self, scope: Scope = _EVERYTHING) -> int:
        """How many files under the scope's paths are not in the index, and might hold an answer."""
        return self._latest_view(scope).left_out

    def changed(self, sources: Iterable[str]) -> list[str]:
        """Those of the sources that cannot be shown to be what was indexed: edited, gone or unreadable."""
        files, machine = self.catalog().files, self.home.machine
        return [
            source
            for source in dict.fromkeys(sources)
            if source not in files or files[source].cause or not is_current(source, files[source], machine)
        ]

    def status(self, paths: Sequence[str] = ()) -> Status:
        """With `paths`, only the files under them are counted and listed."""
        catalog = self.catalog()
        files = in_scope(catalog.files, paths)
        counts = count_passages(files)
        left_out = list_left_out({source: record.cause for source, record in files.items()})
        return Status(
            location=self.location,
            files=len(files) - len(left_out),
            passages={kind: counts[kind] for kind in KINDS if counts[kind]},
            embedded=sum(record.embedded for record in files.values()),
            embedder=self.embedder,
            format_version=catalog.format,
            disk_bytes=self.home.size() if catalog.created else 0,
            left_out=left_out,
            warnings=list_warnings(files),
        )

    def _adopt(self, catalog: Catalog) -> None:
        if catalog.embedder not in (None, self.embedder):
            raise UsageError(
                f"The index at {self.location} was embedded with {catalog.embedder}, not {self.embedder}. "
                f"Use that embedder, or {how_to_rebuild(self.home)} with the new one."
            )
        if catalog.created != self._catalog.created:
            self._connection = None
        self._catalog, self._table, self._view = catalog, None, _views(catalog)

    def _latest_view(self, scope: Scope) -> _View:
        with self._lock:
            self.catalog()
            return self._view(scope)

    def _read(
        self, scope: Scope, k: int, query: Callable[[Any, _View, int], _Found]
    ) -> _Found | list[Passage]:
        """Query the committed version, and start again if a writer deletes it meanwhile."""
        failed_on = None
        while True:
            catalog = self._catalog
            try:
                with self._lock:
                    view = self._latest_view(scope)
                    catalog = self._catalog
                    if k < 1 or not view.kinds:
                        return []
                    table = self._open()
                found = query(table, view, min(k, view.rows))
            except (OSError, RuntimeError, ValueError) as error:
                with self._lock:
                    self._table = None
                if self.latest_catalog() is catalog:
                    self._give_up_unless_pruned(error, is_repeated=failed_on is catalog)
                failed_on = catalog
                continue
            # The latest version is a committed one only for as long as the catalog says so.
            if catalog.version is not None or self.latest_catalog() is catalog:
                return found

    def _give_up_unless_pruned(self, error: Exception, *, is_repeated: bool) -> None:
        """While the catalog names no version, one can be pruned without a new commit."""
        if outage := self.home.outage(error):
            raise outage from None
        if is_repeated:
            raise ComboQAError(
                f"The index at {self.location} cannot be read ({brief(error)}); "
                f"if it is damaged, {how_to_rebuild(self.home)}."
            ) from error

    def _open(self) -> Any:
        from comboqa.index import snapshot

        if self._connection is None:
            self._connection = snapshot.connect(self.home, upkeep.count_vectors(self._catalog))
        if self._table is None:
            self._table = self._connection.open_table(TABLE_NAME, version=self._catalog.version)
            if self.home.machine and upkeep.count_rows(self._catalog) <= _PREFETCHED_ROWS:
                self._table.prewarm_index("words_idx")
        return self._table


def _views(catalog: Catalog) -> Callable[[Scope], _View]:
    return lru_cache(maxsize=64)(lambda scope: _view(catalog.files, scope))


def _view(files: Mapping[str, FileRecord], scope: Scope) -> _View:
    """Filters cost time, so one that would exclude nothing is left off."""
    roots = spellings(scope.paths)
    visible = under(files, roots) if roots else files
    counts = count_passages(visible)
    present = set(counts)
    kinds = present & set(scope.kinds or KINDS)
    where = filters.all_of(
        filters.one_of("kind", sorted(kinds)) if kinds != present else "",
        filters.within(roots, visible) if len(visible) < len(files) else "",
    )
    return _View(
        kinds=frozenset(kinds),
        rows=counts.total(),
        where=where,
        has_vectors=any(record.embedded for record in visible.values()),
        left_out=sum(_is_missed(source, record.cause) for source, record in visible.items()),
    )


def _is_missed(source: str, cause: str) -> bool:
    """Nobody expects answers from the pictures beside their documents."""
    if cause != UNSUPPORTED:
        return bool(cause)
    return not (mimetypes.guess_type(source)[0] or "").startswith(("image/", "audio/", "video/", "font/"))
