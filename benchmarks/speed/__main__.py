"""Runs ComboQA and its peers in turn, on the same cores, and prints speed and accuracy together.

python -m benchmarks.speed DATA                              every row that is not yet measured
python -m benchmarks.speed DATA warm=30 combo                these rows again, one at another size
python -m benchmarks.speed DATA warm --score warm=400        time the usual number, and score 400
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from .answering import CONTESTS, process
from .commands import commands, indexed_notes
from .figures import Result
from .indexing import indexing
from .report import Report
from .wide import matrix, wide
from .workspace import HERE, PRODUCT, ROOT, Workspace, fingerprint

# Questions, but for `indexing` abstracts, for `commands` files, and for `wide` runs of each operation.
SIZES = {
    "warm": 100,
    "default": 15,
    "batch": 120,
    "process": 3,
    "combo": 20,
    "indexing": 801,
    "commands": 10_000,
    "wide": 3,
    "matrix": 1,
}
_OTHERS: dict[str, Callable[[Workspace, int], Result]] = {
    row.__name__: row for row in (process, indexing, commands, wide, matrix)
}


def _sized(text: str) -> tuple[str, int]:
    row, _, size = text.partition("=")
    if row not in SIZES or (size and not (size.isdecimal() and int(size))):
        raise argparse.ArgumentTypeError(f"give ROW or ROW=SIZE, not {text!r}. The rows: {', '.join(SIZES)}")
    return row, int(size or SIZES[row])


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add, usual = parser.add_argument, " ".join(f"{row}={size}" for row, size in SIZES.items())
    add("data", type=Path, metavar="DATA")
    add("rows", nargs="*", type=_sized, metavar="ROW[=SIZE]", help=usual)
    add("--score", nargs="+", default=[], type=_sized, metavar="ROW=N", help="score more than are timed")
    add("--prepare", action="store_true", help="time nothing: make the indexes and the peer's answers")
    add("--work", type=Path, default=ROOT / "build/speed", help="holds the indexes and results.json")
    add("--peer", type=Path, help="the virtual environment to install the peers in; by default WORK/peer")
    options = parser.parse_intermixed_args()
    if not (options.data / "open/passages.tsv").is_file():
        parser.error(f"{options.data} has no open/passages.tsv; docs/results/speed.md says what DATA holds")
    if not dict(options.score).keys() <= CONTESTS.keys():
        parser.error(f"--score is for the rows {', '.join(CONTESTS)}")
    return options


def main() -> None:
    options = _options()
    work, named, scored = options.work.absolute(), dict(options.rows), dict(options.score)
    work.mkdir(parents=True, exist_ok=True)
    space = Workspace(options.data.absolute(), work, (options.peer or work / "peer").absolute())
    if options.prepare:
        for row, contest in CONTESTS.items():
            contest(space).keep_peer_answers(space, scored.get(row, 0))
        indexed_notes(space, named.get("commands", SIZES["commands"]))
        return
    report = Report(work / "results.json")
    now = {"code": fingerprint([PRODUCT, HERE]), "cores": len(os.sched_getaffinity(0))}

    def is_current(row: str) -> bool:
        return now.items() <= report.conditions(row).items()

    for row, size in (named or SIZES).items():
        count, before = max(size, scored.get(row, 0)), report.conditions(row)
        if not named and is_current(row) and before["size"] >= size and before["scored"] >= count:
            continue
        print(f"Measuring {row}={size}", file=sys.stderr)
        start = time.perf_counter()
        result = (
            CONTESTS[row](space).run(space, size, count) if row in CONTESTS else _OTHERS[row](space, size)
        )
        seconds = round(time.perf_counter() - start)
        report.add(row, now | {"size": size, "scored": count, "seconds": seconds}, result)
        print(f"{report.markdown([row])}\nThat took {seconds} s.\n", file=sys.stderr)
    measured = [row for row in SIZES if report.conditions(row)]
    print(report.markdown(measured))
    if older := [row for row in measured if not is_current(row)]:
        print(f"\nMeasured earlier, on other code or cores: {', '.join(older)}.")


if __name__ == "__main__":
    main()
