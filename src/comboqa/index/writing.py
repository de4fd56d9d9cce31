"""The right to write to an index."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from comboqa.index.catalog import Catalog, write_catalog
from comboqa.index.folder import WRITE_LOCK, cannot_write, claim, hide_from_git, locked
from comboqa.index.store import Store

if TYPE_CHECKING:
    from comboqa.index.writer import Writer


@contextmanager
def writing(store: Store, patience: float | None = None) -> Iterator["Writer"]:
    """Hold the write lock, creating the index if need be. What is not committed inside is discarded."""
    from comboqa.index.writer import Writer

    try:
        claim(store.folder)
        with locked(store.folder, WRITE_LOCK, patience):
            if not store.catalog().created:
                write_catalog(store.folder, Catalog(created=time.time_ns()))
            hide_from_git(store.folder)
            yield Writer(store.folder, store.catalog())
    except (OSError, RuntimeError, ValueError) as error:
        raise cannot_write(store.folder, error) from error
