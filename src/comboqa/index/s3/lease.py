"""Locks made of conditional writes. One that its holder stops renewing lapses, and another may take it."""

import threading
import time
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

from obstore.exceptions import AlreadyExistsError, PreconditionError
from obstore.store import S3Store

from comboqa.errors import ComboQAError

if TYPE_CHECKING:
    from obstore import ObjectMeta

CLOCK_NAME = "comboqa-index.clock"
LEASE_SECONDS = 30.0
_RENEWALS_PER_LEASE = 6
_POLL_SECONDS = 0.2


class Lease:
    """The object is empty while the lock is free. Its age is told by the server's clock alone."""

    def __init__(self, objects: S3Store, name: str, explained: Callable[[], AbstractContextManager[None]]):
        self.was_abandoned = False
        """Whether the last holder let it lapse, and so may only be asleep."""
        self._objects, self._name, self._explained = objects, name, explained
        self._renewing = threading.Lock()
        self._released = threading.Event()
        self._tag: str | None = None
        self._renewed = 0.0

    def acquire(self, seconds: float | None) -> bool:
        began, ahead = time.monotonic(), None
        with self._explained():
            while True:
                found = head(self._objects, self._name)
                is_free = not (found and found["size"])
                self.was_abandoned = False
                if found and not is_free:
                    ahead = _server_time(self._objects) - time.monotonic() if ahead is None else ahead
                    age = time.monotonic() + ahead - found["last_modified"].timestamp()
                    self.was_abandoned = age > LEASE_SECONDS
                if (is_free or self.was_abandoned) and self._stamp(found["e_tag"] if found else None):
                    threading.Thread(target=self._keep_renewing, daemon=True).start()
                    return True
                if seconds is not None and time.monotonic() - began >= seconds:
                    return False
                time.sleep(_POLL_SECONDS)

    def is_held(self) -> bool:
        """Asks the server only if a renewal is overdue. The monotonic clock would miss a machine's sleep."""
        if abs(time.time() - self._renewed) > 2 * LEASE_SECONDS / _RENEWALS_PER_LEASE:
            self._renew()
        return self._tag is not None

    def release(self) -> None:
        self._released.set()
        # If the server cannot be told, the lease lapses by itself.
        with self._renewing, suppress(ComboQAError), self._explained():
            tag, self._tag = self._tag, None
            if tag:
                swap(self._objects, self._name, b"", tag)

    def _keep_renewing(self) -> None:
        while not self._released.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
            with suppress(ComboQAError):
                self._renew()

    def _renew(self) -> None:
        with self._renewing, self._explained():
            if self._tag:
                self._stamp(self._tag)

    def _stamp(self, over: str | None) -> bool:
        """The content is new each time, since an ETag is often its hash."""
        sent = time.time()
        self._tag = swap(self._objects, self._name, uuid.uuid4().hex.encode(), over)
        self._renewed = sent
        return self._tag is not None


def head(objects: S3Store, name: str) -> "ObjectMeta | None":
    try:
        return objects.head(name)
    except FileNotFoundError:
        return None


def swap(objects: S3Store, name: str, content: bytes, over: str | None) -> str | None:
    """Write only over that ETag, or with None only if there is no object. Gives the new ETag, if it did."""
    try:
        return objects.put(name, content, mode={"e_tag": over} if over else "create")["e_tag"]
    except (AlreadyExistsError, PreconditionError):
        return None


def _server_time(objects: S3Store) -> float:
    """Up to a second early, as servers keep whole seconds."""
    objects.put(CLOCK_NAME, b"")
    return objects.head(CLOCK_NAME)["last_modified"].timestamp()
