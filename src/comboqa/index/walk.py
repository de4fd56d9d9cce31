"""Finding the files under some paths."""

import errno
import os
import stat
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from comboqa.index.catalog import CATALOG_NAME
from comboqa.index.ignore import Rules, is_ignored, rules_above, rules_in
from comboqa.sources.files import cannot_open

_LOCK_FILE_PREFIX = "~$"
"""Office keeps a hidden file of this name beside each open document."""


@dataclass(slots=True)
class Found:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    unreachable: dict[str, str] = field(default_factory=dict)
    """What may well be there but cannot be looked at, with the cause."""
    dangling: list[str] = field(default_factory=list)
    """Links that lead nowhere."""


class _Visit(NamedTuple):
    path: str
    real: str
    rules: tuple[Rules, ...] | None
    """None for a root."""


def walk(roots: Sequence[Path]) -> Found:
    """Every file under the canonical roots, once. A root is taken even if it is hidden or ignored."""
    found = Found()
    seen: set[str] = set()
    waiting = deque(_Visit(str(root), os.path.realpath(root), None) for root in sorted(roots))
    while waiting:
        path, real, rules = waiting.popleft()
        if real in seen:
            continue
        try:
            status = os.stat(path)  # noqa: PTH116 - a Path for each of many files is slow
            if stat.S_ISDIR(status.st_mode):
                _enter(Path(path), real, rules, waiting)
            else:
                found.files[path] = status
            seen.add(real)
        except OSError as error:
            if isinstance(error, FileNotFoundError | NotADirectoryError) or error.errno == errno.ELOOP:
                found.dangling += [path] if os.path.lexists(path) else []
            else:
                found.unreachable[path] = cannot_open(error)
    return found


def _enter(folder: Path, real: str, outer: tuple[Rules, ...] | None, waiting: deque[_Visit]) -> None:
    """Queue the folder's entries, with links last, so that a file is known by its real name if it has one."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if any(entry.name == CATALOG_NAME for entry in entries):
        return
    rules = (rules_above(folder) if outer is None else outer) + rules_in(folder)
    for entry in entries:
        if entry.name.startswith((".", _LOCK_FILE_PREFIX)):
            continue
        is_link = entry.is_symlink()
        if is_ignored(entry.path, rules, is_folder=not is_link and entry.is_dir()):
            continue
        if not is_link:
            waiting.appendleft(_Visit(entry.path, real.rstrip(os.sep) + os.sep + entry.name, rules))
        # A link to a folder above itself would bring in all that lies beside the root.
        elif not Path(real).is_relative_to(target := os.path.realpath(entry.path)):
            waiting.append(_Visit(entry.path, target, rules))
