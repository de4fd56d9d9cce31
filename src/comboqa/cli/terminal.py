"""Writing to the terminal. Text from files and models is never read as markup or as control codes."""

import json
import logging
import re
import sys
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control codes become a mark of the same length, so that positions in the text still hold."""
    return _CONTROL_CODES.sub("\ufffd", text)


def console() -> "Console":
    from rich.console import Console

    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    return Console(markup=False, emoji=False, highlight=False)


def print_json(record: Any, out: TextIO | None = None) -> None:
    out = out or sys.stdout
    out.write(json.dumps(record) + "\n")
    out.flush()


def complain(label: str, message: str) -> None:
    sys.stderr.write(f"{label}: {printable(' '.join(message.splitlines()))}\n")


class WarningHandler(logging.Handler):
    """Says each thing once, however many questions of a batch meet it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            complain("Warning", message)
