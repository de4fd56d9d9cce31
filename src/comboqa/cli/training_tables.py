"""What the `train` commands print."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from comboqa.cli.terminal import console, print_json, printable

Report = Mapping[str, Any]


def show(report: Report, lines: Callable[[Report], Iterable[str]], json: bool) -> None:
    """Of several processes, one prints."""
    from comboqa.train.processes import is_main

    if is_main() and json:
        print_json(report)
    elif is_main():
        console().print("\n".join(map(printable, lines(report))), soft_wrap=True)


def trained(summary: Report, folder: Path) -> Iterator[str]:
    yield f"{folder}: trained to step {summary['steps']:,} on {summary['examples']:,} examples."
    if dev := summary.get("dev"):
        yield (
            f"Dev {dev['figure']} on {dev['examples']:,}: {_percent(dev['before'])} before, "
            f"{_percent(dev['after'])} at step {dev['step']:,}, whose weights are kept."
        )
        if dev["after"] <= dev["before"]:
            yield "Training did not help. Try more questions, or a lower learning rate."


def labels(counts: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    classes = list(next(iter(counts.values())))
    return _table(["", *classes], [[name, *(f"{n:,}" for n in row.values())] for name, row in counts.items()])


def discriminators(report: Report, folder: Path) -> Iterator[str]:
    for job, summary in report["training"].items():
        yield from trained(summary, folder / job)
    if report["scorers"]:
        yield from ("", "On the dev labels:", *_scorers(report["scorers"]))


def results(report: Report) -> Iterator[str]:
    yield from ("Silver labels:", *labels(report["labels"]), "")
    yield from ("Scorers on the test labels:", *_scorers(report["scorers"]), "")
    yield f"Exact match on {report['questions']['test']:,} test questions:"
    rows = [[method, *map(_percent, row.values())] for method, row in report["exact_match"].items()]
    yield from _table(["method", "before", "after"], rows)


def _scorers(scorers: Report) -> Iterator[str]:
    figures = ("precision", "recall", "macro_f1")
    rows = [
        [f"{job}, {name}", f"{scorer[job]['labels']:,}", *(_percent(scorer[job][each]) for each in figures)]
        for job in ("evidentiality", "consistency")
        for name, scorer in scorers.items()
    ]
    yield from _table(["", "labels", "precision", "recall", "macro-F1"], rows)
    accuracies = [f"{_percent(each['three_class']['accuracy'])} {name}" for name, each in scorers.items()]
    pairs = scorers["trained"]["three_class"]
    yield (
        f"Three-class accuracy on {pairs['labels']:,} pairs: {', '.join(accuracies)}, "
        f"{_percent(pairs['majority'])} for the commonest class."
    )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    for name, *cells in (header, *rows):
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"
