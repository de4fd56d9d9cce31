"""The row of commands that must feel instant."""

import json
import sys
from pathlib import Path

from .figures import Result, alone
from .workspace import COMBOQA, Workspace, timed_run

_RUNS = 5


def commands(space: Workspace, files: int) -> Result:
    folder, index = indexed_notes(space, files)
    goals: dict[str, tuple[list[object], float]] = {
        "`--help`": (["--help"], 0.3),
        "`status`": (["status", "--index", space.open_index], 2),
        f"`index` of {files:,} unchanged files": (["index", folder, "--index", index, "--json"], 3),
    }
    lines, raw = [], {}
    with space.environment() as environment:
        for name, (arguments, limit) in goals.items():
            _, *runs = (timed_run([COMBOQA, *arguments], environment) for _ in range(1 + _RUNS))
            raw[name] = [run.seconds for run in runs]
            lines.append(alone(name, raw[name], limit))
    if json.loads(runs[-1].outputs[0])["unchanged"] != files:
        sys.exit(f"The files in {folder} were not all unchanged. Delete it and run again.")
    return Result(lines, raw)


def indexed_notes(space: Workspace, count: int) -> tuple[Path, Path]:
    """Small text files, a hundred to a folder, and their index."""
    folder = space.work / f"notes-{count}"
    for number in range(count):
        if not (file := folder / str(number // 100) / f"{number}.txt").exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"Order {number} was sent.")
    return folder, space.index_of(folder, f"{folder.name}-index")
