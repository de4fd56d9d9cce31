"""Precision and coverage on WikiTableQuestions, with each question's table given.

    python benchmarks/wtq.py DATA                 the whole product, on the tables kept for reporting
    python benchmarks/wtq.py DATA --calculator    the calculator alone, which needs no model
    python benchmarks/wtq.py DATA --calculator --save src/comboqa/read/exact/precision.json

DATA holds tables/wtq.jsonl and tables/wtq/. In order of file name, every other table is for development.
"""

import argparse
import json
import math
import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from comboqa import ComboQA
from comboqa.index.store import Store
from comboqa.options import Options, When
from comboqa.read.exact import TableCalculator
from comboqa.read.exact.doubts import doubt_about
from comboqa.records import Scope

HALVES = ("development", "held-out")

Record = dict[str, Any]

_NUMBER = re.compile(r"[$€£]?([-+]?\d+(?:,\d{3})*(?:\.\d+)?)(?: ?%| [a-z]+\d?)?")
_TRAILING_REMARK = re.compile(r"(?<=.)(?: \([^)]*\)|\[[^\]]*\]|[•♦†‡*#+])+$")
_TYPOGRAPHY = str.maketrans("‘’´`“”‐‑‒–—−", "''''\"\"------")


def normalized(text: str) -> str:
    """After the data set's scorer: without accents, footnote marks, a remark in brackets or outer quotes."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = " ".join(plain.translate(_TYPOGRAPHY).lower().split())
    return _TRAILING_REMARK.sub("", plain).strip().strip('"').removesuffix(".")


def same(given: str, gold: str) -> bool:
    given, gold = normalized(given), normalized(gold)
    numbers = [
        float(found[1].replace(",", "")) for each in (given, gold) if (found := _NUMBER.fullmatch(each))
    ]
    return given == gold or (len(numbers) == 2 and math.isclose(*numbers, abs_tol=1e-6))


def is_right(given: str, gold: Sequence[str]) -> bool:
    """A list must have all the gold items and no others, in any order."""
    if same(given, ", ".join(gold)):
        return True
    items, wanted = given.split(", "), ", ".join(gold).split(", ")
    return len(items) == len(wanted) and all(any(same(item, each) for item in items) for each in wanted)


def questions_by_table(data: Path, half: str, sample: int | None) -> dict[Path, list[Record]]:
    with (data / "tables/wtq.jsonl").open(encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    names = sorted({each["source"] for each in records})[HALVES.index(half) :: 2]
    records = [each for each in records if each["source"] in names]
    tables = defaultdict(list)
    for record in random.Random(0).sample(records, sample) if sample else records:
        tables[data / "tables/wtq" / record["source"]].append(record)
    return tables


def through_product(qa: ComboQA, records: list[Record], scope: Scope, generate: When) -> Iterator[Record]:
    answers = qa.answers([each["question"] for each in records], Options(generate=generate), scope)
    for record, answer in zip(records, answers, strict=True):
        is_computed = any("of the table's" in citation.quote for citation in answer.citations)
        yield record | {"given": answer.answer, "by": "calculator" if is_computed else "reader"}


def through_calculator(store: Store, records: list[Record], scope: Scope) -> Iterator[Record]:
    calculator = TableCalculator(store)
    for record in records:
        retrieved = store.keyword_search(record["question"], Options.passages, scope)
        tried = calculator.attempt(record["question"], retrieved, scope)
        if tried and tried.plan and tried.result:
            field = "guess" if doubt_about(tried) else "given"
            yield record | {field: tried.result.text, "by": tried.plan.kind, "plan": str(tried.plan)}
        else:
            yield record


def tally(results: Sequence[Record], field: str = "given") -> dict[str, int]:
    given = [each for each in results if each.get(field) is not None]
    return {"answered": len(given), "right": sum(is_right(each[field], each["answers"]) for each in given)}


def report(counts: dict[str, dict[str, int]], questions: int) -> None:
    print(f"| by | answered, of {questions:,} | right when answered |\n| --- | --- | --- |")
    for name, each in counts.items():
        answered, right = each["answered"], each["right"]
        print(
            f"| {name} | {answered} ({answered / questions:.1%}) | {right} ({right / max(answered, 1):.1%}) |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--sample", type=int, help="so many of the half's questions, drawn with a fixed seed")
    parser.add_argument("--calculator", action="store_true", help="leave out the reader")
    parser.add_argument("--generate", choices=get_args(When), default="never")
    parser.add_argument("--out", type=Path, help="write every answer here, as JSON Lines")
    parser.add_argument("--save", type=Path, help="write the counts that the confidence is taken from")
    options = parser.parse_args()
    tables = questions_by_table(options.data, options.half, options.sample)
    results: list[Record] = []
    with TemporaryDirectory() as scratch:
        qa = ComboQA(Path(scratch, "index"))
        qa.index(*tables, embed=not options.calculator)
        for path, records in tables.items():
            if options.calculator:
                results += through_calculator(qa.stages.store(), records, qa.scope([path]))
            else:
                results += through_product(qa, records, qa.scope([path]), options.generate)
    names = sorted({each["by"] for each in results if each.get("given") is not None})
    counts = {name: tally([each for each in results if each.get("by") == name]) for name in names}
    totals = {"answers": tally(results)} | (
        {"guesses": tally(results, "guess")} if options.calculator else {}
    )
    if options.out:
        options.out.write_text("".join(f"{json.dumps(each)}\n" for each in results), encoding="utf-8")
    if options.save:
        options.save.write_text(f"{json.dumps(totals, indent=2)}\n", encoding="utf-8")
    report(counts | totals, len(results))


if __name__ == "__main__":
    main()
