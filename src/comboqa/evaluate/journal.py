"""Outcomes written down as they come, so that an interrupted evaluation goes on where it stopped."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from comboqa.errors import ComboQAError, UsageError

_NAME = "journal.jsonl"
_LOCK = ".journal.lock"
_IGNORE = ".gitignore"


def digest(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()


class Journal:
    """Outcomes by key. Without a file, they last as long as the process."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self.outcomes: dict[str, Any] = {}
        self._file = file

    def add(self, outcomes: Mapping[str, Any]) -> None:
        self.outcomes.update(outcomes)
        if self._file:
            self._file.write(json.dumps(outcomes).encode() + b"\n")
            self._file.flush()


@contextmanager
def open_journal(folder: Path | None, settings: Mapping[str, object]) -> Iterator[Journal]:
    """The folder's journal, which must have been begun with the same settings."""
    if folder is None:
        yield Journal()
        return
    _claim(folder)
    # Settings are kept as digests, since a server's URL may hold a secret.
    header = {name: digest(value) for name, value in settings.items()}
    try:
        with FileLock(folder / _LOCK, timeout=0), (folder / _NAME).open("a+b") as file:
            journal = Journal(file)
            begun, *entries = _whole_lines(file, folder) or [{}]
            if not entries:
                file.truncate(0)
                file.write(json.dumps(header).encode() + b"\n")
            elif changed := [name for name in header if header[name] != begun.get(name)]:
                raise UsageError(
                    f"{folder} holds an evaluation that differs in: {', '.join(changed)}. "
                    "Give another --out, or delete that folder to start again."
                )
            for entry in entries:
                journal.outcomes.update(entry)
            yield journal
    except Timeout as busy:
        if Path(busy.lock_file).name != _LOCK:
            raise
        raise ComboQAError(f"Another evaluation is writing to {folder}. Give another --out.") from None


def _claim(folder: Path) -> None:
    if (folder / _NAME).exists():
        return
    if folder.exists() and (not folder.is_dir() or {f.name for f in folder.iterdir()} - {_LOCK}):
        raise UsageError(f"{folder} is in use for something else. Give a new or empty folder as --out.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _NAME).touch()
    # Predictions hold the gold answers. This keeps them out of the index, as well as out of git.
    (folder / _IGNORE).write_text("*\n")


def _whole_lines(file: BinaryIO, folder: Path) -> list[dict[str, Any]]:
    """A last line that an interruption cut short is dropped."""
    file.seek(0)
    entries, size = [], 0
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n"):
            file.truncate(size)
            break
        try:
            entries.append({**json.loads(line)})
        except (ValueError, TypeError):
            raise ComboQAError(
                f"{folder / _NAME}, line {number} is damaged. Delete that line, or the folder."
            ) from None
        size += len(line)
    return entries
