"""An index's home on this machine's disk."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from comboqa.errors import ComboQAError, UsageError
from comboqa.index.catalog import CATALOG_NAME
from comboqa.index.home import WRITE_LOCK, Lock, brief

_DRAFT_NAME = "comboqa-index.draft"
_NOT_CONTENT = {WRITE_LOCK, _DRAFT_NAME, ".DS_Store", "lost+found"}


class Folder:
    machine = ""
    lag = 0.0
    keeps_deleted = False
    storage_options: Mapping[str, str] = {}

    def __init__(self, location: str) -> None:
        self._path = Path(location).expanduser().resolve()
        self.location = str(self._path)
        if self._path.is_file():
            raise UsageError(f"The index location {self._path} is a file. Give --index the path of a folder.")

    def open_catalog(self) -> BinaryIO:
        return (self._path / CATALOG_NAME).open("rb")

    def replace_catalog(self, content: bytes) -> None:
        with (self._path / _DRAFT_NAME).open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        (self._path / _DRAFT_NAME).replace(self._path / CATALOG_NAME)
        ignore = self._path / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n", encoding="ascii")

    def lock(self, name: str) -> Lock:
        return _FileLock(self, self._path / name)

    def confirm_write_lock(self) -> None:
        """The system takes no lock from a process that lives."""

    def names(self) -> set[str]:
        return {entry.name for entry in self._path.iterdir()} - _NOT_CONTENT if self._path.exists() else set()

    def create(self) -> None:
        self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.chmod(0o700)

    def delete(self, name: str) -> None:
        shutil.rmtree(self._path / name, ignore_errors=True)

    def size(self) -> int:
        total = 0
        for path in self._path.rglob("*"):
            # A writer may delete old versions meanwhile.
            with suppress(FileNotFoundError):
                total += path.stat().st_size if path.is_file() else 0
        return total

    def cannot_write(self, error: Exception) -> ComboQAError:
        return ComboQAError(
            f"The index at {self._path} could not be written ({brief(error)}). It holds what was committed "
            "before. Check that the disk has room and that you may write there, then run this again."
        )

    def outage(self, error: Exception) -> None:
        return None


class _FileLock:
    def __init__(self, folder: Folder, path: Path) -> None:
        from filelock import FileLock

        self._folder, self._lock = folder, FileLock(path)

    def acquire(self, seconds: float | None) -> bool:
        try:
            self._lock.acquire(timeout=seconds)
        except TimeoutError:
            return False
        except OSError as error:
            raise self._folder.cannot_write(error) from error
        return True

    def release(self) -> None:
        self._lock.release()
