"""What `.gitignore` files exclude."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class Rules(NamedTuple):
    """One `.gitignore`, and the folder that its patterns are relative to, with a closing separator."""

    prefix: str
    spec: GitIgnoreSpec


def rules_in(folder: Path) -> tuple[Rules, ...]:
    path = folder / ".gitignore"
    if not path.is_file():
        return ()
    patterns: list[GitIgnoreSpecPattern] = []
    for line in path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
        # Git lets a malformed pattern match nothing.
        with suppress(ValueError):
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return (Rules(str(folder).rstrip(os.sep) + os.sep, GitIgnoreSpec(patterns)),)


def rules_above(root: Path) -> tuple[Rules, ...]:
    """The rules of the enclosing repository, but for any that exclude all of `root`, which was asked for."""
    folders = [root, *root.parents]
    top = next((depth for depth, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    found = (rules for folder in reversed(folders[1 : top + 1]) for rules in rules_in(folder))
    return tuple(rules for rules in found if not is_ignored(str(root / "any"), (rules,), is_folder=False))


def is_ignored(path: str, outer_to_inner: tuple[Rules, ...], *, is_folder: bool) -> bool:
    for prefix, spec in reversed(outer_to_inner):
        verdict = spec.check_file(path.removeprefix(prefix) + ("/" if is_folder else "")).include
        if verdict is not None:
            return verdict
    return False
