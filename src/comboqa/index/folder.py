"""The folder that holds an index: where it is, claiming it, and its locks."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from comboqa.errors import ComboQAError, UsageError
from comboqa.index.catalog import CATALOG_NAME, DRAFT_NAME

logger = logging.getLogger(__name__)

WRITE_LOCK = "write.lock"
EMBED_LOCK = "embed.lock"
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
_NOT_CONTENT = {WRITE_LOCK, DRAFT_NAME, ".DS_Store", "lost+found"}
_QUIET_WAIT_SECONDS = 2.0
_CAUSE_LENGTH = 200


class BusyError(ComboQAError):
    """Another process holds the lock, and the caller would not wait."""


def folder_of(location: str) -> Path:
    if _URI.match(location):
        raise UsageError(
            f"The index location {location} is a URI, but only local folders are supported. "
            "Give --index the path of a folder."
        )
    if not location.strip():
        raise UsageError("The index location is empty. Give --index the path of a folder.")
    folder = Path(location).expanduser().resolve()
    if folder.is_file():
        raise UsageError(f"The index location {folder} is a file. Give --index the path of a folder.")
    return folder


def claim(folder: Path) -> None:
    """Make the folder private, unless it holds something other than an index."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    names = {entry.name for entry in folder.iterdir()}
    if CATALOG_NAME in names:
        return
    if names - _NOT_CONTENT:
        raise UsageError(
            f"The folder {folder} holds other files and is not an index. Give --index a new or empty folder."
        )
    folder.chmod(0o700)


def hide_from_git(folder: Path) -> None:
    ignore = folder / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_text("*\n", encoding="ascii")


def cannot_write(folder: Path, error: Exception) -> ComboQAError:
    return ComboQAError(
        f"The index at {folder} could not be written ({brief(error)}). It holds what was committed before. "
        "Check that the disk has room and that you may write there, then run this again."
    )


def brief(error: Exception) -> str:
    """LanceDB's message on one line, without the places in its own source that it appends."""
    return re.sub(r",? (location: )?\S+\.rs:\d+:\d+", "", " ".join(str(error).split()))[:_CAUSE_LENGTH]


def disk_bytes(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        # A writer may delete old versions meanwhile.
        with suppress(FileNotFoundError):
            total += path.stat().st_size if path.is_file() else 0
    return total


@contextmanager
def locked(folder: Path, name: str, patience: float | None = None) -> Iterator[None]:
    """Hold one of the locks, waiting `patience` seconds for it or else as long as it takes.

    The system frees the lock of a process that dies.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / name)
    try:
        lock.acquire(timeout=_QUIET_WAIT_SECONDS if patience is None else patience)
    except Timeout:
        if patience is not None:
            raise BusyError(f"Another process is updating the index at {folder}.") from None
        logger.warning("Waiting for another process that is updating the index at %s.", folder)
        lock.acquire()
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        lock.release()
