"""How paths are spelled in the index, and which sources lie under them."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeVar

from comboqa.records import shown_path

T = TypeVar("T")


def canonical(path: Path) -> Path:
    """The absolute path through real folders. A link to a file keeps its name, which tells its format."""
    real = Path(os.path.realpath(path))
    return real if os.path.isdir(real) else Path(os.path.realpath(path.parent), path.name)  # noqa: PTH112


def source_name(path: str | Path) -> str:
    """The path as valid Unicode, with any bytes that are not UTF-8 written as escapes."""
    return str(path).encode(errors="surrogateescape").decode(errors="backslashreplace")


def some_of(sources: Collection[str]) -> str:
    """For a message: the first by name, and how many more there are."""
    return shown_path(min(sources)) + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")


def spellings(paths: Iterable[str | Path]) -> tuple[str, ...]:
    """Every name under which these paths may have been indexed: through their links or past them."""
    names: set[str | Path] = set()
    for path in map(Path, paths):
        names |= {path.absolute(), Path(os.path.realpath(path.parent), path.name), os.path.realpath(path)}
    return tuple(sorted(map(source_name, names)))


def under(by_source: Mapping[str, T], roots: Iterable[str]) -> dict[str, T]:
    """The entries whose source is one of the roots or lies beneath one."""
    names = set(roots)

    @cache
    def covers(path: str) -> bool:
        parent = os.path.dirname(path)  # noqa: PTH120 - a Path for each of many sources is slow
        return path in names or (parent != path and covers(parent))

    return {source: entry for source, entry in by_source.items() if covers(source)}


def covering(wanted: Iterable[str], others: Iterable[str]) -> tuple[str, ...]:
    """The fewest files and folders under which lie all the wanted sources and none of the others."""
    holders = {os.path.dirname(source) for source in others}  # noqa: PTH120
    shared = holders | {str(parent) for folder in holders for parent in Path(folder).parents}

    @cache
    def widest(path: str) -> str:
        parent = os.path.dirname(path)  # noqa: PTH120
        return path if parent in shared or parent == path else widest(parent)

    return tuple(sorted(set(map(widest, wanted))))


def in_scope(files: Mapping[str, T], paths: Collection[str]) -> Mapping[str, T]:
    """The files under these paths, however they were spelled when indexed; with no paths, all."""
    return under(files, spellings(paths)) if paths else files
