"""Write the question files of docs/results/training.md.

    python benchmarks/training_sets.py DATA FOLDER

The reader's come from four data sets, shuffled together. The retriever's are split by table, so that no test
question is about a table that training saw as a positive.
"""

import argparse
import json
import random
from pathlib import Path
from typing import Any

DEV, TEST = 80, 250


def read(*paths: Path) -> list[Any]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    chance = random.Random(0)

    merged = read(*(options.data / f"merge/{name}.jsonl" for name in ("nq", "triviaqa", "webq", "popqa")))
    chance.shuffle(merged)
    on_tables = read(options.data / "tables/ottqa.jsonl")
    tables = sorted({record["source"] for record in on_tables})
    held_out = set(chance.sample(tables, len(tables) // 2))
    files = {
        "test": merged[:TEST],
        "dev": merged[TEST : TEST + DEV],
        "train": merged[TEST + DEV :],
        "tables-train": [record for record in on_tables if record["source"] not in held_out],
        "tables-test": [record for record in on_tables if record["source"] in held_out],
    }
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, records in files.items():
        (options.folder / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        print(f"{name}.jsonl: {len(records):,} questions")


if __name__ == "__main__":
    main()
