"""Whether a file is still what was indexed."""

import hashlib
import os
import stat
import time
from collections.abc import Mapping
from pathlib import Path

from comboqa.index.catalog import FileRecord

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 2 * _SECOND
"""FAT keeps times in steps of two seconds."""


def stamp_of(status: os.stat_result) -> str:
    """Size and times, or nothing if another edit could still fall within the same tick of the file's clock.

    The change time catches programs that put the modification time back.
    """
    now = time.time_ns()
    for moment in (status.st_mtime_ns, status.st_ctime_ns):
        if abs(now - moment) < (_FINE_TICK if moment % _SECOND else _COARSE_TICK):
            return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]


def confirm(source: str, record: FileRecord, status: os.stat_result | None = None) -> FileRecord | None:
    """The record, with its stamp brought up to date, if the file's content is the same; else None."""
    try:
        status = status or Path(source).stat()
        stamp = stamp_of(status)
        if stamp and stamp == record.stamp:
            return record
        if record.digest and stat.S_ISREG(status.st_mode) and digest_of(Path(source)) == record.digest:
            return record._replace(stamp=stamp)
    except OSError:
        pass
    return None


def is_current(source: str, record: FileRecord, machine: str) -> bool:
    """Whether a question may use the file. A shared index is believed, unless its reader sees a change."""
    if is_foreign(record, machine):
        return True
    if machine and not os.access(source, os.R_OK):
        return not (is_deleted(source) and _has_neighbours(source))
    return confirm(source, record) is not None


def _has_neighbours(source: str) -> bool:
    """Without any, the files may have been cleared away because the bucket has them."""
    try:
        return any(Path(source).parent.iterdir())
    except OSError:
        return False


def is_foreign(record: FileRecord, machine: str) -> bool:
    """Whether the index is shared, and this machine is not known to be the one that has the file."""
    return machine not in ("", record.machine)


def seen_from_here(files: Mapping[str, FileRecord], machine: str) -> dict[str, FileRecord]:
    """The files of other machines that lie on a drive which this one has too, marked as its own.

    A copy never has its original's change time. So one file that is here with the stamp that the other
    machine saw shows that this is the very drive, as when a new container mounts an old volume.
    """
    foreign = {source: record for source, record in files.items() if is_foreign(record, machine)}
    drives: set[tuple[str, str]] = set()
    for source, record in foreign.items():
        if (record.machine, record.mount) not in drives and _has_stamp(source, record.stamp):
            # Files that were left out have no mount.
            drives |= {(record.machine, record.mount), (record.machine, "")}
    return {
        source: record._replace(machine=machine)
        for source, record in foreign.items()
        if record.machine and (record.machine, record.mount) in drives
    }


def _has_stamp(source: str, stamp: str) -> bool:
    try:
        return bool(stamp) and stamp_of(Path(source).stat()) == stamp
    except OSError:
        return False


def is_deleted(source: str) -> bool:
    """Unlike `not exists`, this is false for a file in a folder that may not be opened."""
    try:
        Path(source).lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def mount_of(path: Path) -> str:
    real = path.resolve()
    return str(next(each for each in real.parents if each.is_mount()))


def is_unplugged(mount: str) -> bool:
    """A drive that has gone leaves no folder, or an empty one. A full one means the index was moved."""
    try:
        return not Path(mount).is_mount() and not any(Path(mount).iterdir())
    except OSError:
        return True
