"""An index's home under a prefix of a bucket, which any number of machines may share."""

import io
import os
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO

from obstore.exceptions import BaseError, NotModifiedError

from comboqa.errors import ComboQAError
from comboqa.index.catalog import CATALOG_NAME
from comboqa.index.home import EMBED_LOCK, WRITE_LOCK, Lock
from comboqa.index.s3 import failures
from comboqa.index.s3.lease import CLOCK_NAME, Lease, head, swap
from comboqa.index.s3.settings import LANCE_PATIENCE, open_objects, read_settings


class Bucket:
    lag = 0.25
    """A writer keeps its lock this long after its last commit, so all readers see that once it has ended."""

    def __init__(self, bucket: str, prefix: str) -> None:
        self.location = f"s3://{bucket}/{prefix}".rstrip("/")
        self.machine = os.environ.get("COMBOQA_MACHINE") or socket.gethostname()
        self._settings = read_settings()
        self.storage_options: Mapping[str, str] = self._settings | LANCE_PATIENCE
        with self.explained():
            self.objects = open_objects(bucket, prefix, self._settings)
            self.uploads = open_objects(bucket, prefix, self._settings, uploads=True)
        self._embedding = _Turn(self, EMBED_LOCK)
        self._writing = _WritingTurn(self, WRITE_LOCK)
        self._last_read: tuple[str | None, bytes] = (None, b"")
        self._is_vetted = self.keeps_deleted = False

    def open_catalog(self) -> BinaryIO:
        tag, content = self._last_read
        with self.explained():
            try:
                reply = self.objects.get(CATALOG_NAME, options={"if_none_match": tag} if tag else {})
                self._last_read = tag, content = reply.meta["e_tag"], bytes(reply.bytes())
            except NotModifiedError:
                pass
        return io.BytesIO(content)

    def replace_catalog(self, content: bytes) -> None:
        self.confirm_write_lock()
        self._writing.replace_catalog(content)

    def lock(self, name: str) -> Lock:
        if not self._is_vetted:
            self._vet()
        return self._writing if name == WRITE_LOCK else self._embedding

    def confirm_write_lock(self) -> None:
        """An embedder that was replaced must not commit either, or its vectors would be counted twice."""
        if self._writing.is_lost() or self._embedding.is_lost():
            raise _overtaken(self.location)

    def names(self) -> set[str]:
        with self.explained():
            found = self.objects.list_with_delimiter()
            # Some servers list a folder for a while after all in it was deleted.
            folders = {
                name for name in found["common_prefixes"] if any(self.objects.list(name, chunk_size=1))
            }
        # The empty name is the marker that a console leaves when it makes a folder.
        return folders | {each["path"] for each in found["objects"]} - {"", WRITE_LOCK, CLOCK_NAME}

    def create(self) -> None:
        """A prefix needs no making, and who may read it is for the bucket's policy to say."""

    def delete(self, name: str) -> None:
        with self.explained():
            for batch in self.objects.list(name):
                self.objects.delete([each["path"] for each in batch])

    def size(self) -> int:
        with self.explained():
            return sum(each["size"] for batch in self.objects.list(chunk_size=1_000) for each in batch)

    def cannot_write(self, error: Exception) -> ComboQAError:
        return failures.explain(error, self.location, self._settings)

    def outage(self, error: Exception) -> ComboQAError | None:
        return self.cannot_write(error) if failures.is_outage(error) else None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Only an object that is missing from a bucket that exists is left to the caller."""
        try:
            yield
        except (BaseError, FileNotFoundError) as error:
            if isinstance(error, FileNotFoundError) and "<Code>NoSuchKey<" in str(error):
                raise
            raise self.cannot_write(error) from None

    def _vet(self) -> None:
        """Some servers take a conditional write and ignore its condition."""
        with self.explained():
            self.keeps_deleted = self.objects.put(CLOCK_NAME, b"")["version"] not in (None, "null")
            if swap(self.objects, CLOCK_NAME, b"", None) or swap(self.objects, CLOCK_NAME, b"", '"other"'):
                raise failures.unusable(failures.NO_CONDITIONAL_WRITES, self.location, self._settings)
        self._is_vetted = True


class _Turn:
    """A lease, for which the threads of one process queue without asking the server."""

    def __init__(self, bucket: Bucket, name: str) -> None:
        self._bucket, self._name = bucket, name
        self._queue = threading.Lock()
        self._lease: Lease | None = None

    def acquire(self, seconds: float | None) -> bool:
        if not self._queue.acquire(timeout=-1 if seconds is None else seconds):
            return False
        is_mine = False
        try:
            lease = Lease(self._bucket.objects, self._name, self._bucket.explained)
            if lease.acquire(seconds):
                self._lease = lease
                self._begin(lease)
                is_mine = True
        finally:
            if not is_mine:
                self.release()
        return is_mine

    def release(self) -> None:
        lease, self._lease = self._lease, None
        try:
            if lease:
                self._end()
                lease.release()
        finally:
            self._queue.release()

    def is_lost(self) -> bool:
        lease = self._lease
        return lease is not None and not lease.is_held() and lease is self._lease

    def _begin(self, lease: Lease) -> None:
        pass

    def _end(self) -> None:
        pass


class _WritingTurn(_Turn):
    """The catalog is replaced only if it is the one that this turn began with, or last wrote."""

    _tag: str | None = None
    _written = 0.0

    def replace_catalog(self, content: bytes) -> None:
        with self._bucket.explained():
            tag = swap(self._bucket.uploads, CATALOG_NAME, content, self._tag)
        if tag is None:
            raise _overtaken(self._bucket.location)
        self._tag, self._written = tag, time.monotonic()

    def _begin(self, lease: Lease) -> None:
        with self._bucket.explained():
            found = head(self._bucket.objects, CATALOG_NAME)
        self._tag = found["e_tag"] if found else None
        if found and lease.was_abandoned:
            # A new ETag fences off the last holder, should it wake in the midst of a commit.
            self.replace_catalog(self._bucket.open_catalog().read() + b"\n")

    def _end(self) -> None:
        time.sleep(max(0.0, self._written + self._bucket.lag - time.monotonic()))


def _overtaken(location: str) -> ComboQAError:
    return ComboQAError(
        f"Another process took over the index at {location} while this one was stalled or cut off. "
        "The index holds what was committed before. Run this again."
    )
