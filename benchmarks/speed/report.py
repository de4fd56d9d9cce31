"""Rows' results on disk, and as one Markdown table."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .figures import Result

_HEADINGS = ("row", "figure", "ComboQA", "peer", "ratio or gap (95% interval)", "goal", "met", "rests on")


class Report:
    """A row is saved as soon as it is measured, with the conditions under which it was."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._rows: dict[str, Any] = json.loads(file.read_bytes()) if file.exists() else {}

    def conditions(self, row: str) -> dict[str, Any]:
        return dict(self._rows[row]["conditions"]) if row in self._rows else {}

    def add(self, row: str, conditions: dict[str, Any], result: Result) -> None:
        self._rows[row] = {"conditions": conditions, **asdict(result)}
        unfinished = self._file.with_suffix(".unfinished")
        unfinished.write_text(json.dumps(self._rows, ensure_ascii=False, indent=1), encoding="utf-8")
        unfinished.replace(self._file)

    def markdown(self, rows: list[str]) -> str:
        cells = [list(_HEADINGS), ["---"] * len(_HEADINGS)]
        for row in rows:
            lines = self._rows[row]["lines"]
            cells += [["" if number else f"`{row}`", *line.values()] for number, line in enumerate(lines)]
        return "\n".join(f"| {' | '.join(line)} |" for line in cells)
