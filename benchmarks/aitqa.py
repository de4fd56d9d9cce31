"""AIT-QA with each question's table given: labelled rows against UniK-QA's linearisation.

    python benchmarks/aitqa.py DATA [--layout rows|paper] [--half tuning|held-out] [--out FILE]

The tables are taken in order of name. Every other one was used to tune how rows are worded and chosen.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from comboqa import ComboQA
from comboqa.evaluate.metrics import exact_match
from comboqa.options import Options
from comboqa.passages.tables import Layout

HALVES = ("tuning", "held-out")
# With one passage and no verdict, the best guess is what the reader makes of the top row or chunk.
SETTINGS = {
    "top passage": Options(method="retrieved", generate="never", passages=1),
    "best guess": Options(generate="never"),
}

Record = dict[str, Any]


def questions_by_table(data: Path, halves: list[str]) -> dict[str, list[Record]]:
    with (data / "tables/aitqa.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    half = {name: HALVES[at % 2] for at, name in enumerate(sorted({each["source"] for each in records}))}
    tables = defaultdict(list)
    for record in records:
        if half[record["source"]] in halves:
            tables[record["source"]].append(record | {"half": half[record["source"]]})
    return tables


def answered(folder: Path, tables: dict[str, list[Record]], layout: Layout) -> list[Record]:
    results = []
    with TemporaryDirectory() as scratch:
        qa = ComboQA(Path(scratch, "index"))
        qa.index(*(folder / name for name in tables), tables=layout)
        for setting, options in SETTINGS.items():
            for name, records in tables.items():
                answers = qa.answers(
                    [each["question"] for each in records], options, qa.scope([folder / name])
                )
                for record, answer in zip(records, answers, strict=True):
                    is_right = bool(exact_match(answer.best_guess, record["answers"]))
                    run = {"layout": layout, "setting": setting, "right": is_right}
                    results.append(record | answer.to_json() | run)
    return results


def percent(flags: list[bool]) -> str:
    return f"{100 * sum(flags) / len(flags):.1f}" if flags else "-"


def report(results: list[Record]) -> None:
    print("| layout | questions | EM, top passage | EM, best guess | answered | right when answered |")
    print("| --- " * 6 + "|")
    for layout in dict.fromkeys(each["layout"] for each in results):
        for half in (*HALVES, "all"):
            own = [each for each in results if each["layout"] == layout and half in (each["half"], "all")]
            top, best = ([each for each in own if each["setting"] == setting] for setting in SETTINGS)
            figures = [
                percent([each["right"] for each in top]),
                percent([each["right"] for each in best]),
                percent([each["answer"] is not None for each in best]),
                percent([each["right"] for each in best if each["answer"] is not None]),
            ]
            if own:
                print(f"| {layout} | {half} ({len(best)}) | {' | '.join(figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--layout", choices=("rows", "paper"), action="append")
    parser.add_argument("--half", choices=HALVES, action="append")
    parser.add_argument("--out", type=Path, help="write every answer here, as JSON Lines")
    options = parser.parse_args()
    tables = questions_by_table(options.data, options.half or list(HALVES))
    layouts: list[Layout] = options.layout or ["rows", "paper"]
    results = [each for layout in layouts for each in answered(options.data / "tables/aitqa", tables, layout)]
    if options.out:
        options.out.write_text("".join(f"{json.dumps(each)}\n" for each in results), encoding="utf-8")
    report(results)


if __name__ == "__main__":
    main()
