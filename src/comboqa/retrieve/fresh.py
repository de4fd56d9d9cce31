"""A retriever that never returns what a file no longer says."""

import logging
from collections.abc import Callable
from pathlib import Path

from comboqa.errors import ComboQAError
from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.models.kinds import Embedder
from comboqa.records import Passage, Scope, shown_path
from comboqa.retrieve.retriever import Retriever

logger = logging.getLogger(__name__)

# Reading changed files again can bring up others that have changed too.
_REFRESHES = 3


class FreshRetriever:
    """Files that changed since they were indexed are read again. If one cannot be, it is left out."""

    def __init__(self, retriever: Retriever, store: Store, embedder: Callable[[], Embedder]) -> None:
        self._retriever, self._store, self._embedder = retriever, store, embedder

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        tried: set[str] = set()
        for refreshes_left in range(_REFRESHES, -1, -1):
            found = self._retriever.search(query, k, scope, expansion)
            stale = set(self._store.changed(passage.source for passage in found))
            if stale <= tried or not refreshes_left:
                break
            self._refresh(stale - tried)
            tried |= stale
        for source in sorted(stale):
            logger.warning("%s was left out: it has changed or cannot be reached.", shown_path(source))
        return [passage for passage in found if passage.source not in stale]

    def _refresh(self, sources: set[str]) -> None:
        try:
            update(self._store, [Path(source) for source in sorted(sources)], self._embedder, wait=False)
        except ComboQAError as error:
            logger.warning("%s", error)
