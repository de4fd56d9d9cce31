"""Vectors in .npy files, read a few rows at a time. Nothing is unpickled."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from comboqa.errors import UsageError
from comboqa.models.kinds import Floats

Vectors = NDArray[np.floating[Any]] | str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
"""An array, a .npy file, a folder of them, or several of either in order."""

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Shard:
    name: str
    content: Path | NDArray[Any]

    def open(self) -> NDArray[Any]:
        """Mapped anew for each use, since the pages of a lasting map would count as the process's memory."""
        if not isinstance(self.content, Path):
            return self.content
        try:
            return open_memmap(self.content, mode="r")
        except OSError as error:
            raise UsageError(
                f"{self.name} cannot be opened ({error.strerror}). Give a .npy file, or a folder of them."
            ) from error
        except ValueError as error:
            raise UsageError(
                f"{self.name} is not a whole .npy file of numbers. Save the vectors with numpy.save; "
                "pickles, .npz archives and FAISS indexes are not read."
            ) from error


class VectorTable:
    """The rows of all the shards, one after another."""

    def __init__(self, vectors: Vectors) -> None:
        self._shards = _shards(vectors)
        shapes = [_shape(shard) for shard in self._shards]
        self.name = self._shards[0].name if len(shapes) == 1 else f"the set of {len(shapes):,} vector files"
        *self.starts, self.count = accumulate((rows for rows, _ in shapes), initial=0)
        self.dimensions = shapes[0][1]
        for shard, (_, dimensions) in zip(self._shards, shapes, strict=True):
            if dimensions != self.dimensions:
                raise UsageError(
                    f"The vectors in {shard.name} have {dimensions} dimensions, and those in "
                    f"{self._shards[0].name} have {self.dimensions}. Give the files of one embedder."
                )

    def read(self, start: int, stop: int) -> Floats:
        """These rows, scaled to unit length."""
        pieces = [
            _unit_rows(shard, max(start - first, 0), stop - first)
            for shard, first, end in zip(
                self._shards, self.starts, [*self.starts[1:], self.count], strict=True
            )
            if first < stop and start < end
        ]
        return np.concatenate(pieces)

    def batches(self) -> Iterator[Floats]:
        return (self.read(start, start + _ROWS_AT_ONCE) for start in range(0, self.count, _ROWS_AT_ONCE))


def _shards(vectors: Vectors) -> list[_Shard]:
    if isinstance(vectors, np.ndarray):
        return [_Shard("the array", vectors)]
    given = [vectors] if isinstance(vectors, str | os.PathLike) else vectors
    if not given or not all(isinstance(path, str | os.PathLike) for path in given):
        raise UsageError("The vectors are neither a NumPy array nor paths. Give one array, or .npy files.")
    return [_Shard(str(file), file) for path in given for file in _files(Path(path))]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if file.suffix.lower() == ".npy" and file.name[0] != "."]
    if not files:
        raise UsageError(f"The folder {path} holds no .npy file. Give the folder that holds the vectors.")
    return sorted(files, key=_counting_order)


def _counting_order(file: Path) -> list[int | str]:
    """Puts part-2 before part-10."""
    return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", file.name)]


def _shape(shard: _Shard) -> tuple[int, int]:
    array = shard.open()
    if array.ndim != 2 or array.dtype.kind != "f":
        raise UsageError(
            f"There are {array.dtype} values of shape {array.shape} in {shard.name}. "
            "Give floating-point vectors, one row for each passage."
        )
    return len(array), array.shape[1]


def _unit_rows(shard: _Shard, start: int, stop: int) -> Floats:
    with np.errstate(over="ignore"):
        rows = np.array(shard.open()[start:stop], np.float32, order="C")
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if len(unusable := np.flatnonzero(~np.isfinite(lengths) | (lengths == 0))):
        raise UsageError(
            f"Vector {start + unusable[0] + 1:,} of {shard.name} is all zeros, or holds NaN or infinity. "
            "Embed that passage again."
        )
    rows /= lengths[:, None]
    return rows
