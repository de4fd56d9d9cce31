"""What it would take to bring the catalog in step with the files. Nothing here writes."""

import logging
import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from comboqa.errors import UsageError
from comboqa.index.catalog import UNSUPPORTED, FileRecord
from comboqa.index.freshness import confirm, is_deleted, is_foreign, is_unplugged, seen_from_here
from comboqa.index.paths import some_of, source_name, spellings, under
from comboqa.index.walk import Found, walk
from comboqa.sources.formats import is_supported

if TYPE_CHECKING:
    from comboqa.passages.tables import Layout

logger = logging.getLogger(__name__)

_ABSENT = (
    "it is not there now, so what was indexed from it is kept; "
    "plug its drive in, or drop it with `comboqa remove`"
)
_KEPT = "Kept %s: not on this machine, but indexed from %s. `comboqa remove` drops any file."
_REPLACED = "Replacing %s, indexed from %s, with what this machine has at the same path."


@dataclass(slots=True)
class Plan:
    machine: str = ""
    """What every new record is marked with."""
    read: dict[str, "Layout"] = field(default_factory=dict)
    """Each with the layout that its tables get."""
    gone: list[str] = field(default_factory=list)
    left_out: dict[str, FileRecord] = field(default_factory=dict)
    """Newly left out, for a cause that is known without reading them."""
    restamped: dict[str, FileRecord] = field(default_factory=dict)
    """The same content under a new stamp."""
    unchanged: int = 0
    unreachable: dict[str, str] = field(default_factory=dict)
    """Paths whose old passages are kept because they cannot be looked at, with the cause."""

    @property
    def changes_content(self) -> bool:
        return bool(self.read or self.gone or self.left_out)


def make_plan(
    files: Mapping[str, FileRecord], roots: Mapping[Path, Path], layout: "Layout | None", machine: str
) -> Plan:
    """`roots` maps each path that was asked for to its indexed name. With no `layout`, files keep theirs."""
    paths = list(roots)
    plan = Plan(machine)
    for path in paths:
        if not os.path.lexists(path) and not under(files, spellings([path])):
            raise UsageError(f"{source_name(path)} does not exist. Give the path of a file or a folder.")
    found = walk(list(roots.values()))
    folders = [source_name(root) for root in roots.values() if machine and os.path.isdir(root)]  # noqa: PTH112
    adopted = seen_from_here(under(files, folders), machine) if folders else {}
    files = {**files, **adopted}
    for path_name, status in sorted(found.files.items()):
        _plan_file(plan, path_name, status, files, layout)

    present = {source_name(name) for name in found.files}
    known = under(files, {source_name(root) for root in roots.values()} | _missing(paths))
    absent = {source: known[source] for source in known.keys() - present}
    foreign = {source: record for source, record in absent.items() if _is_anothers(record, machine)}
    _plan_absent(plan, {source: absent[source] for source in absent.keys() - foreign.keys()}, found, paths)
    _spare_foreign(plan, foreign, found, roots.values())
    replaced = {source: files[source] for source in plan.read.keys() & files.keys() if files[source].machine}
    _warn(_REPLACED, {source: record for source, record in replaced.items() if is_foreign(record, machine)})
    if plan.changes_content:
        # Under one name, old files can vouch for new ones. A write for that alone would never end.
        plan.restamped = adopted | plan.restamped
    return plan


def moved_away(plan: Plan, files: Mapping[str, FileRecord]) -> list[str]:
    """Files outside the plan that have left their place, and whose content has just been read elsewhere."""
    arrived = {files[source].digest for source in plan.read if source in files} - {""}
    planned = {*plan.read, *plan.gone, *under(files, plan.unreachable)}
    twins = (source for source, record in files.items() if record.digest in arrived and source not in planned)
    own = (source for source in twins if not is_foreign(files[source], plan.machine))
    return [source for source in own if is_deleted(source) and not is_unplugged(files[source].mount)]


def _is_anothers(record: FileRecord, machine: str) -> bool:
    """An uploaded index names no machine. Its files may be anyone's, but those left out hold nothing."""
    return is_foreign(record, machine) and bool(record.machine or not record.cause)


def _spare_foreign(
    plan: Plan, foreign: Mapping[str, FileRecord], found: Found, roots: Iterable[Path]
) -> None:
    """Another machine's file, or its folder, is not left out because this one may not look at it."""
    for source in map(source_name, found.unreachable):
        if under(foreign, [source]):
            plan.left_out.pop(source, None)
    # A replica that has none of a folder needs no telling.
    _warn(_KEPT, under(foreign, (source_name(root) for root in roots if os.path.lexists(root))))


def _warn(message: str, foreign: Mapping[str, FileRecord]) -> None:
    if sources := [source for source, record in foreign.items() if not record.cause]:
        _warn_once(message, some_of(sources), foreign[min(sources)].machine or "another machine")


@lru_cache(maxsize=64)
def _warn_once(message: str, files: str, machine: str) -> None:
    """A server looks at its paths again and again."""
    logger.warning(
        f"{message} Machines that see the same files can share a name in COMBOQA_MACHINE.", files, machine
    )


def _missing(paths: Sequence[Path]) -> set[str]:
    return set(spellings(path for path in paths if not os.path.exists(path)))  # noqa: PTH110


def _plan_file(
    plan: Plan, name: str, status: os.stat_result, files: Mapping[str, FileRecord], layout: "Layout | None"
) -> None:
    source = source_name(name)
    record = files.get(source)
    layout = layout or cast("Layout", (record and record.layout) or "rows")
    if cause := _refusal(name, status):
        if record is None or record.cause != cause:
            plan.left_out[source] = FileRecord(cause=cause)
    elif record is None or record.layout != layout:
        plan.read[source] = layout
    elif confirmed := confirm(source, record, status):
        plan.unchanged += not record.cause
        # Machines that each have a copy of the file would otherwise overwrite each other's stamps.
        is_mine = not record.machine or not is_foreign(record, plan.machine)
        if is_mine and (confirmed.stamp, plan.machine) != (record.stamp, record.machine):
            plan.restamped[source] = confirmed._replace(machine=plan.machine)
    else:
        plan.read[source] = layout


def _refusal(name: str, status: os.stat_result) -> str:
    if not is_supported(Path(name)):
        return UNSUPPORTED
    if not stat.S_ISREG(status.st_mode):
        return "it is a pipe, socket or device; save its content as a file"
    if source_name(name) != name:
        return "its path is not valid UTF-8; rename it"
    return ""


def _plan_absent(plan: Plan, absent: Mapping[str, FileRecord], found: Found, paths: Sequence[Path]) -> None:
    """A file is gone only if the place where it was could be looked at."""
    causes = {source_name(name): cause for name, cause in found.unreachable.items()}
    unplugged = cache(is_unplugged)
    # A folder that was asked for, or linked to, and is missing looks just like one on an unplugged drive.
    for name in _missing(paths) | set(map(source_name, found.dangling)):
        is_deleted_file = name in absent and os.path.lexists(Path(name).parent)
        if not is_deleted_file and any(not record.cause for record in under(absent, [name]).values()):
            causes[name] = _ABSENT
    kept = under(absent, causes)
    for source, record in absent.items():
        if source in kept:
            continue
        if record.mount and unplugged(record.mount):
            causes[record.mount] = _ABSENT
        else:
            plan.gone.append(source)
    plan.unreachable = causes
    for name, cause in found.unreachable.items():
        source = source_name(name)
        if source not in absent:
            plan.left_out[source] = FileRecord(cause=cause)
