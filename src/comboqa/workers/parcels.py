"""What passes between a worker and the process that it works for: results, warnings and errors."""

import logging
import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from io import BytesIO
from itertools import chain
from logging.handlers import QueueHandler
from queue import SimpleQueue
from socket import gethostname
from typing import Any

from comboqa.errors import ComboQAError, GenerationError, UsageError

PARCEL_BYTES = 4 * 2**20


@dataclass(frozen=True)
class _Failure:
    error: Exception


class _End:
    """Follows an item's last result."""


def work(release: str, stage: bytes, item: bytes) -> Iterator[bytes]:
    """On a worker: run a pickled stage on a pickled item, and give its results a few megabytes at a time."""
    parcel = BytesIO()
    with _warnings() as warnings:
        for numbered in enumerate(_results(release, stage, item)):
            while not warnings.empty():
                pickle.dump(warnings.get(), parcel)
            pickle.dump(numbered, parcel)
            if parcel.tell() >= PARCEL_BYTES:
                yield parcel.getvalue()
                parcel = BytesIO()
    yield parcel.getvalue()


def unpack(parcels: Iterable[bytes]) -> Iterator[Any]:
    """The results. Warnings are logged and errors raised, as if the stage had run here.

    When a worker is lost, Ray keeps the parcels that it sent and takes the rest from another, whose
    parcels may be cut at other places. The results' numbers show that.
    """
    expected = 0
    for entry in chain.from_iterable(map(_entries, parcels)):
        match entry:
            case logging.LogRecord():
                logging.getLogger(entry.name).handle(entry)
            case _, _Failure(error):
                raise error
            case number, _ if number > expected:
                raise ComboQAError("Some results were lost along with a Ray worker. Run this again.")
            case number, _End() if number == expected:
                expected = 0
            case number, result if number == expected:
                expected += 1
                yield result


def _entries(parcel: bytes) -> Iterator[Any]:
    stream = BytesIO(parcel)
    while stream.tell() < len(parcel):
        yield pickle.load(stream)


def _results(release: str, stage: bytes, item: bytes) -> Iterator[object]:
    try:
        if version("comboqa") != release:
            raise ComboQAError(
                f"The Ray worker on {gethostname()} has comboqa {version('comboqa')}, not {release}. "
                "Install the same release on every node."
            )
        yield from pickle.loads(stage)(pickle.loads(item))
        yield _End()
    except ComboQAError as error:
        # The kinds beneath these have constructors of their own, which unpickling cannot call.
        kind = next(each for each in (UsageError, GenerationError, ComboQAError) if isinstance(error, each))
        yield _Failure(kind(str(error)))
    except OSError as error:
        yield _Failure(ComboQAError(f"The Ray worker on {gethostname()} failed: {error}"))


@contextmanager
def _warnings() -> Iterator["SimpleQueue[logging.LogRecord]"]:
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger, handler = logging.getLogger("comboqa"), QueueHandler(records)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield records
    finally:
        logger.removeHandler(handler)
