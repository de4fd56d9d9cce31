"""Keeping what a file's reader warns of, so that `status` can still tell it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from comboqa.records import shown_path

_LONGEST = 500


class Warned(logging.Handler):
    """The warnings of the thread that made it, without the file's name that they start with."""

    def __init__(self, source: str) -> None:
        super().__init__(logging.WARNING)
        self.text = ""
        self._source, self._thread = source, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if threading.get_ident() == self._thread:
            message = record.getMessage().removeprefix(shown_path(self._source)).lstrip(": ")
            if message not in self.text:
                self.text = "; ".join(filter(None, (self.text, message)))[:_LONGEST]
        # Python prints a warning by itself only while no handler at all would get it.
        if logging.lastResort and not logging.getLogger("comboqa").hasHandlers():
            logging.lastResort.handle(record)


@contextmanager
def noting_warnings(source: str) -> Iterator[Warned]:
    logger, warned = logging.getLogger("comboqa.sources"), Warned(source)
    logger.addHandler(warned)
    try:
        yield warned
    finally:
        logger.removeHandler(warned)
