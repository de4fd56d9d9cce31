"""What it costs to read each format and cut it into passages: CPU time, peak memory, and how they grow.

    python benchmarks/formats.py [FILE...] [--only nt,csv] [--size N] [--keep FOLDER]

Without FILEs it writes synthetic ones. Each is read in a new process, with no model and no index.
"""

import argparse
import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any, NamedTuple

from format_samples import SAMPLES

SMALL_SIZES = {"triples": 100, "rows": 20, "records": 20}
"""A small file of the other formats has two pages, slides or entities."""


class Cost(NamedTuple):
    seconds: float
    passages: int
    peak_megabytes: float


def read_in_turn(*paths: Path) -> list[Cost]:
    """The first file also pays for importing the readers."""
    costs, start = [], process_time()
    from comboqa.passages.build import passages_of

    for path in paths:
        passages = sum(1 for _ in passages_of(path))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        costs.append(Cost(process_time() - start, passages, peak / 1e6))
        start = process_time()
    return costs


def apart(work: Callable[..., Any], *arguments: object) -> Any:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def write(folder: Path, name: str, sizes: list[int]) -> list[Path]:
    paths = [folder / f"{size}.{name}" for size in sizes]
    for path, size in zip(paths, sizes, strict=True):
        if not path.exists():
            SAMPLES[name].write(path, size)
    return paths


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    names = (*names, "MB", "passages", "CPU seconds", "peak memory, MB")
    print_row(*names)
    print_row(*["---"] * len(names))


def figures(path: Path, cost: Cost) -> list[str]:
    size = f"{path.stat().st_size / 1e6:,.1f}"
    return [size, f"{cost.passages:,}", f"{cost.seconds:.2f}", f"{cost.peak_megabytes:,.0f}"]


def measure_samples(folder: Path, names: list[str], size: int | None) -> None:
    """Growth is the time for the whole file over ten times that for a tenth of it: 1 is linear."""
    print_header("format", "a small file with imports, s", "growth", "a large file")
    for name in names:
        full, unit = size or SAMPLES[name].size, SAMPLES[name].unit
        paths = apart(write, folder, name, [SMALL_SIZES.get(unit, 2), full // 10, full])
        small, tenth, whole = apart(read_in_turn, *paths)
        growth = whole.seconds / tenth.seconds / 10
        print_row(
            name, f"{small.seconds:.2f}", f"{growth:.1f}", f"{full:,} {unit}", *figures(paths[-1], whole)
        )


def measure_files(paths: list[Path]) -> None:
    print_header("file, with imports")
    for path in paths:
        print_row(path.name, *figures(path, *apart(read_in_turn, path)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--only", default=",".join(SAMPLES), help="some of %(default)s")
    parser.add_argument("--size", type=int, help="pages, rows or triples in each large file")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the files here, or reuse them")
    arguments = parser.parse_args()
    names = arguments.only.split(",")
    if unknown := [name for name in names if name not in SAMPLES]:
        parser.error(f"--only was given {unknown[0]}, but takes some of {', '.join(SAMPLES)}")
    if arguments.files:
        measure_files(arguments.files)
        return
    with TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        measure_samples(folder, names, arguments.size)


if __name__ == "__main__":
    main()
