"""A retriever that never returns what a file no longer says."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace

from comboqa.errors import ComboQAError
from comboqa.index.paths import covering, in_scope, some_of
from comboqa.index.store import Store
from comboqa.index.sync import refresh
from comboqa.models.kinds import Embedder
from comboqa.records import Passage, Scope
from comboqa.retrieve.retriever import Retriever

logger = logging.getLogger(__name__)

# Reading changed files again can bring up others that have changed too.
_REFRESHES = 3


class FreshRetriever:
    """Files that changed since they were indexed are read again. One that cannot be gives way to others."""

    def __init__(self, retriever: Retriever, store: Store, embedder: Callable[[], Embedder]) -> None:
        self._retriever, self._store, self._embedder = retriever, store, embedder

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        passed_over: set[str] = set()
        for refreshes_left in range(_REFRESHES, -1, -1):
            found = self._retriever.search(query, k, scope, expansion)
            stale = set(self._store.changed(passage.source for passage in found))
            if not stale or not refreshes_left:
                break
            passed_over |= self._refresh(stale)
            narrowed = self._without_missing(scope, passed_over)
            if narrowed is None:
                break
            scope = narrowed
        _warn(passed_over | (stale & self._store.catalog().files.keys()))
        return [passage for passage in found if passage.source not in stale]

    def _refresh(self, sources: set[str]) -> set[str]:
        """Returns those that are still stale, and still in the index."""
        try:
            refresh(self._store, sources, self._embedder)
        except ComboQAError as error:
            logger.warning("%s", error)
        return set(self._store.changed(sources & self._store.catalog().files.keys()))

    def _without_missing(self, scope: Scope, passed_over: set[str]) -> Scope | None:
        """The scope without these files, or any that a local index has lost: a folder often goes at once."""
        files = self._store.catalog().files
        visible = in_scope(files, scope.paths)
        held = {source for source, record in visible.items() if record.rows}
        usable = held - passed_over
        if not self._store.home.machine:
            usable = set(filter(os.path.exists, usable))
        if not usable:
            return None
        return scope if usable == held else replace(scope, paths=covering(usable, files.keys() - usable))


def _warn(sources: set[str]) -> None:
    if sources:
        logger.warning(
            "Left out %s: changed, or cannot be reached. "
            "If a folder has gone for good, drop it with `comboqa remove FOLDER`.",
            some_of(sources),
        )
