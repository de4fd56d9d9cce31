"""Keeping an index in step with files. An update that finds nothing to do does not even import LanceDB."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from comboqa.errors import ComboQAError, UsageError
from comboqa.index import filters, upkeep
from comboqa.index.catalog import Catalog, FileRecord, LeftOut, list_left_out, write_catalog
from comboqa.index.home import WRITE_LOCK, BusyError, locked
from comboqa.index.paths import canonical, source_name, spellings, under
from comboqa.index.plan import Plan, make_plan
from comboqa.index.store import Store
from comboqa.index.writing import writing
from comboqa.workers import HERE, Workers

if TYPE_CHECKING:
    from comboqa.models.kinds import Embedder
    from comboqa.passages.tables import Layout

logger = logging.getLogger(__name__)

_SHORT_WAIT_SECONDS = 3.0


@dataclass(frozen=True, slots=True)
class Report:
    """What happened to the files under the given paths."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    passages: int = 0
    """How many the index now holds from under those paths."""
    left_out: tuple[LeftOut, ...] = ()
    """All that is left out under those paths, not only what was found this time."""


def update(
    store: Store,
    paths: Sequence[Path],
    embedder: "Callable[[], Embedder] | None",
    layout: "Layout | None" = None,
    *,
    wait: bool = True,
    workers: Workers = HERE,
) -> Report:
    """Add, update and remove what changed under the paths, then embed what lacks a vector there.

    `embedder` is called only if something needs embedding; with None, a later update does it. If another
    process is writing, this one takes its turn; without `wait` it warns and leaves the work undone.
    With no `layout`, each file keeps the one that it was indexed with.
    """
    return _update(store, {path: canonical(path) for path in paths}, embedder, layout, workers, wait=wait)


def refresh(
    store: Store, sources: Iterable[str], embedder: "Callable[[], Embedder] | None", workers: Workers = HERE
) -> Report:
    """Bring indexed files up to date under the names that they have, even if those lead through a link."""
    paths = {Path(source): Path(source) for source in sources}
    return _update(store, paths, embedder, None, workers, wait=False)


def _update(
    store: Store,
    paths: Mapping[Path, Path],
    embedder: "Callable[[], Embedder] | None",
    layout: "Layout | None",
    workers: Workers,
    *,
    wait: bool,
) -> Report:
    patience = None if wait else _SHORT_WAIT_SECONDS
    roots = list(map(source_name, paths.values()))
    before = store.catalog()
    plan = make_plan(before.files, paths, layout, store.home.machine)
    after = before
    try:
        if plan.changes_content:
            from comboqa.index.ingest import ingest

            with writing(store, patience) as writer:
                if writer.catalog.files != before.files:
                    plan = make_plan(writer.catalog.files, paths, layout, store.home.machine)
                before = writer.catalog
                ingest(writer, plan, workers)
                after = writer.catalog
        elif plan.restamped:
            _restamp(store, before, plan.restamped)
        if embedder and upkeep.count_pending(store.catalog(), roots):
            from comboqa.index.embed import embed_pending

            embed_pending(store, roots, embedder, patience, workers)
        _tidy(store, None if wait else 0)
    except BusyError as error:
        logger.warning("%s Going on with what it has finished so far.", error)
    return _report(plan, before.files, after.files, roots)


def remove(store: Store, paths: Sequence[Path]) -> Report:
    """Drop the files under the paths, and erase their text from the table, its indexes and old versions."""
    catalog = store.catalog()
    for path in paths:
        # After an interrupted removal the path is gone from the catalog, and the purge is still to do.
        if not under(catalog.files, spellings([path])) and not catalog.must_purge:
            raise UsageError(
                f"{source_name(path)} is not in the index at {store.location}. "
                "Give a file or a folder that was indexed."
            )
    if not paths:
        return Report()
    with writing(store) as writer:
        files = writer.catalog.files
        dropped = under(files, spellings(paths))
        if dropped:
            writer.delete(filters.one_of("source", dropped))
        writer.commit({source: files[source] for source in files if source not in dropped}, must_purge=True)
        writer.tidy()
    if store.home.keeps_deleted:
        logger.warning(
            "The bucket has versioning on, so it still holds the removed text in old versions of its "
            "objects. Delete those under %s, or let a lifecycle rule expire them.",
            store.location,
        )
    return Report(removed=sum(not record.cause for record in dropped.values()))


def _restamp(store: Store, seen: Catalog, restamped: Mapping[str, FileRecord]) -> None:
    """This only spares the next update some hashing, so a busy or read-only index goes without."""
    with suppress(ComboQAError, OSError), locked(store.home, WRITE_LOCK, 0):
        if store.latest_catalog() is seen:
            files = {**seen.files, **restamped}
            write_catalog(store.home, replace(seen, revision=seen.revision + 1, files=files))


def _tidy(store: Store, patience: float | None) -> None:
    if upkeep.is_due_at_end(store.catalog()):
        # Whoever is writing now tidies when it is done.
        with suppress(BusyError), writing(store, patience) as writer:
            writer.tidy()


def _report(
    plan: Plan, before: Mapping[str, FileRecord], after: Mapping[str, FileRecord], roots: Sequence[str]
) -> Report:
    def is_in(files: Mapping[str, FileRecord], source: str) -> bool:
        return source in files and not files[source].cause

    read = [source for source in plan.read if is_in(after, source) and after[source] != before.get(source)]
    updated = sum(is_in(before, source) for source in read)
    here = under(after, roots)
    return Report(
        added=len(read) - updated,
        updated=updated,
        removed=sum(is_in(before, source) and source not in after for source in plan.gone),
        unchanged=plan.unchanged,
        passages=sum(record.rows for record in here.values()),
        left_out=list_left_out({source: record.cause for source, record in here.items()} | plan.unreachable),
    )
