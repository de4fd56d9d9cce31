"""Opening source files: gzip, and the limits past which a file is refused."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

from comboqa.errors import UnreadableFileError
from comboqa.sources.encoding import encoding_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MEGABYTE = 1_000_000
MAX_STREAMED_BYTES = 200_000 * MEGABYTE
"""For formats that are read a line or a record at a time."""
MAX_WHOLE_BYTES = 500 * MEGABYTE
"""For formats whose parser takes the whole file."""
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE
"""For the members of a zip container (DOCX, PPTX, XLSX, ODS) together."""
MAX_PACKING_RATIO = 200
"""Real text packs 3 to 50 times. The ratio counts only past `FREELY_UNPACKED_BYTES`."""
FREELY_UNPACKED_BYTES = 100 * MEGABYTE
MAX_NESTING = 200
"""Levels of elements, lists or objects inside one another."""

_BUFFER_BYTES = 1 << 16
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_SUFFIXES = re.compile(r"(\.triples\.tsv|\.[^.]+)?(\.gz)?$", re.IGNORECASE)


def stem(path: Path) -> str:
    """The file's name without `.gz` and without the suffix of its format."""
    return _SUFFIXES.sub("", path.name, count=1) or path.name


def suffix(path: Path) -> str:
    """The suffix of the file's format, in small letters and without `.gz`."""
    found = _SUFFIXES.search(path.name.lower())
    return (found and found[1]) or ""


def password_protected() -> UnreadableFileError:
    return UnreadableFileError("it is password-protected; save a copy without a password")


def cannot_open(error: OSError) -> str:
    return f"it cannot be opened ({error.strerror}); check that it is there and that you may read it"


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFileError(
            f"it holds more than {limit // MEGABYTE:,} MB, the limit for its format; "
            "split it into smaller files"
        )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise UnreadableFileError(
            f"it is nested more than {MAX_NESTING} levels deep; save it in a flatter form"
        )


def check_archive(path: Path) -> None:
    """Refuse a zip container that is locked or unpacks to too much, before any parser unpacks it."""
    with path.open("rb") as stream:
        if stream.read(len(_OLE_SIGNATURE)) == _OLE_SIGNATURE:
            raise UnreadableFileError(
                "it is password-protected, or in the Office 97-2003 format under a newer suffix; "
                "save a copy in the current format without a password"
            )
        with zipfile.ZipFile(stream) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    _check_unpacked(unpacked, path.stat().st_size, MAX_UNPACKED_BYTES)


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Stream the file's content, unpacked if its name ends in `.gz`."""
    with path.open("rb") as stream:
        if path.suffix.lower() != ".gz":
            yield stream
            return
        with io.BufferedReader(_Unpacked(stream, path.stat().st_size), _BUFFER_BYTES) as unpacked:
            yield unpacked


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Stream the file's text, without a byte order mark and with every line ending as "\\n"."""
    with open_bytes(path) as stream:
        encoding = encoding_of(stream)
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding) as text:
        yield text


def read_text(path: Path) -> str:
    """The whole text, for a parser that cannot stream."""
    with open_text(path) as stream:
        pieces, size = [], 0
        while piece := stream.read(MEGABYTE):
            size += len(piece)
            check_size(size, MAX_WHOLE_BYTES)
            pieces.append(piece)
    return "".join(pieces)


def _check_unpacked(unpacked: int, packed: int, limit: int) -> None:
    limit = min(limit, max(FREELY_UNPACKED_BYTES, packed * MAX_PACKING_RATIO))
    if unpacked > limit:
        raise UnreadableFileError(
            f"it unpacks to more than {limit // MEGABYTE:,} MB, the limit for a file of its size; "
            "split it into smaller files"
        )


class _Unpacked(io.RawIOBase):
    """A gzip stream that is counted as it unpacks, since its header does not say how large it is."""

    def __init__(self, packed: BinaryIO, packed_size: int) -> None:
        self._stream = gzip.GzipFile(fileobj=packed)
        self._packed_size = packed_size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        count = self._stream.readinto(buffer)
        _check_unpacked(self._stream.tell(), self._packed_size, MAX_STREAMED_BYTES)
        return count
