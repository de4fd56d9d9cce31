"""What an index needs of the place where it lives, which is a folder or a bucket."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, Protocol

from comboqa.errors import ComboQAError

logger = logging.getLogger(__name__)

WRITE_LOCK = "write.lock"
EMBED_LOCK = "embed.lock"
_QUIET_WAIT_SECONDS = 2.0
_CAUSE_LENGTH = 200


class BusyError(ComboQAError):
    """The lock cannot be had, and the caller can go on without it."""


class ReadOnlyError(ComboQAError):
    """The credentials do not allow writing."""


class Lock(Protocol):
    def acquire(self, seconds: float | None) -> bool:
        """Wait that long, or with None as long as it takes. A process that has died holds no lock."""

    def release(self) -> None: ...


class Home(Protocol):
    location: str
    """The folder's absolute path or the bucket's URI."""
    storage_options: Mapping[str, str]
    """What LanceDB needs besides the location."""
    machine: str
    """This machine's name if others share the index, and else empty."""
    lag: float
    """For so many seconds a reader may go on using the catalog that it has read."""
    keeps_deleted: bool
    """Whether what is deleted can be brought back. Known once a lock has been taken."""

    def open_catalog(self) -> BinaryIO:
        """Raises FileNotFoundError if there is none."""

    def replace_catalog(self, content: bytes) -> None:
        """In one step, and only while the write lock is held."""

    def lock(self, name: str) -> Lock: ...

    def confirm_write_lock(self) -> None:
        """Raise if a lock, once taken, has passed to another process."""

    def names(self) -> set[str]:
        """What lies at the top, without the home's own bookkeeping."""

    def create(self) -> None:
        """Make the place ready for a new index."""

    def delete(self, name: str) -> None:
        """Delete all that lies beneath the name."""

    def size(self) -> int:
        """In bytes."""

    def cannot_write(self, error: Exception) -> ComboQAError:
        """What to tell the user about an error of the system's or of LanceDB's."""

    def outage(self, error: Exception) -> ComboQAError | None:
        """Likewise for a failure to read, if the place is at fault and not the index."""


@contextmanager
def locked(home: Home, name: str, patience: float | None = None) -> Iterator[None]:
    """Hold one of the locks, waiting `patience` seconds for it or else as long as it takes."""
    try:
        lock = home.lock(name)
        if not lock.acquire(_QUIET_WAIT_SECONDS if patience is None else patience):
            if patience is not None:
                raise BusyError(f"Another process is updating the index at {home.location}.")
            logger.warning("Waiting for another process that is updating the index at %s.", home.location)
            lock.acquire(None)
    except ReadOnlyError as error:
        if patience is None:
            raise
        raise BusyError(f"These credentials may not update the index at {home.location}.") from error
    try:
        yield
    finally:
        lock.release()


def brief(error: Exception) -> str:
    """LanceDB's message on one line, without the places in its own source that it appends.

    The body of a server's refusal is cut off too, since it may repeat the request with its token.
    """
    message = " ".join(re.split(r"<\?xml|<Error", str(error))[0].split())
    return re.sub(r",? (location: )?\S+\.rs:\d+:\d+", "", message)[:_CAUSE_LENGTH]
