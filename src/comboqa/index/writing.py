"""The right to write to an index."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from comboqa.errors import UsageError
from comboqa.index.catalog import CATALOG_NAME, Catalog, write_catalog
from comboqa.index.home import WRITE_LOCK, Home, locked
from comboqa.index.store import Store

if TYPE_CHECKING:
    from comboqa.index.writer import Writer


@contextmanager
def writing(store: Store, patience: float | None = None) -> Iterator["Writer"]:
    """Hold the write lock, creating the index if need be. What is not committed inside is discarded."""
    from comboqa.index.writer import Writer

    home = store.home
    try:
        if not store.catalog().created:
            _claim(home)
        with locked(home, WRITE_LOCK, patience):
            if not store.latest_catalog().created:
                # It may have been deleted while this waited.
                _claim(home)
                write_catalog(home, Catalog(created=time.time_ns()))
            yield Writer(home, store.latest_catalog())
    except (OSError, RuntimeError, ValueError) as error:
        raise home.cannot_write(error) from error


def _claim(home: Home) -> None:
    names = home.names()
    if names and CATALOG_NAME not in names:
        raise UsageError(
            f"The folder {home.location} holds other files and is not an index. "
            "Give --index a new or empty folder."
        )
    home.create()
