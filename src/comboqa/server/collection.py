"""The files that a server offers, kept in step with the operator's paths."""

import logging
import os
import threading
import time
from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from typing import Any

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError, UsageError
from comboqa.index.catalog import Catalog
from comboqa.index.home import ReadOnlyError
from comboqa.index.paths import in_scope
from comboqa.records import Kind, Scope, shown_path

logger = logging.getLogger(__name__)

MAX_FILES_LISTED = 200
_REST_FACTOR = 20
"""After a look at the paths, none is taken for so many times as long as the quickest took."""
_LONGEST_REST = 60.0

_Listing = Mapping[str, dict[str, Any]]
"""For each served file with passages, in order, its entry in the list of files."""


class EmptyIndexError(ComboQAError):
    """There is nothing to answer from yet."""


class Collection:
    """With `paths`, clients see nothing else of the index."""

    def __init__(self, qa: ComboQA, paths: Sequence[Path]) -> None:
        self._qa, self._paths = qa, paths
        self.whole = qa.scope(paths)
        self._looking = threading.Lock()
        self._quickest_look, self._next_look = inf, inf
        self._listed: tuple[Catalog | None, _Listing] = None, {}

    def index(self) -> None:
        """Bring the paths up to date, however long that takes. Only after this does `catch_up` do so."""
        if not self._paths:
            return
        try:
            left_out = self._qa.update(self._paths).left_out
        except ReadOnlyError:
            logger.warning("The index may not be updated from here, so it is served as it stands.")
            return
        self._next_look = -inf
        if unreadable := sum(file.supported for file in left_out):
            logger.warning("Files that could not be read: %d. `comboqa status` says why.", unreadable)

    def catch_up(self) -> None:
        """Take in new files, as `ask PATH` does. One request does the work, and the others go on."""
        started = time.monotonic()
        if started < self._next_look or not self._looking.acquire(blocking=False):
            return
        try:
            self._qa.update(self._paths, wait=False)
        except ComboQAError as error:
            logger.warning("%s", error)
        finally:
            self._quickest_look = min(self._quickest_look, time.monotonic() - started)
            self._next_look = time.monotonic() + min(_REST_FACTOR * self._quickest_look, _LONGEST_REST)
            self._looking.release()

    def is_empty(self) -> bool:
        return not self._qa.stages.store().kinds(self.whole)

    def scope(self, within: Sequence[str], kinds: Sequence[Kind]) -> Scope:
        if self.is_empty():
            raise EmptyIndexError(
                "Nothing is indexed yet. Add files with `comboqa index PATH`; no restart is needed."
            )
        chosen = tuple(path for name in within for path in self._served_under(name))
        return Scope(tuple(kinds), chosen or self.whole.paths)

    def status(self) -> dict[str, Any]:
        """The record of `comboqa status --json`, counting only what is served."""
        return self._qa.stages.store().status(self.whole.paths).to_json()

    def files(self, match: str) -> dict[str, Any]:
        """The first of the indexed files whose path holds the text, and how many there are in all."""
        wanted = match.casefold()
        found = [file for file in self._indexed().values() if wanted in file["source"].casefold()]
        return {"total": len(found), "files": found[:MAX_FILES_LISTED]}

    def _indexed(self) -> _Listing:
        catalog, (known, listing) = self._qa.stages.store().catalog(), self._listed
        if catalog is not known:
            files = in_scope(catalog.files, self.whole.paths)
            names = sorted((shown_path(source), source) for source, record in files.items() if record.rows)
            listing = {source: {"source": name, "passages": files[source].passages} for name, source in names}
            self._listed = catalog, listing
        return listing

    def _served_under(self, name: str) -> list[str]:
        """A client's name is compared with the catalog as text. It is never opened, or even looked for."""
        path = os.path.abspath(name)  # noqa: PTH100 - Path.resolve would ask the file system
        indexed, folder = self._indexed(), path.rstrip(os.sep) + os.sep
        if path not in indexed and not any(source.startswith(folder) for source in indexed):
            raise UsageError(
                f"No indexed file lies under {name!r}. Give a file or folder as the citations spell it."
            )
        # A folder above what is served must not widen it.
        return [root for root in self.whole.paths if Path(root).is_relative_to(path)] or [path]
