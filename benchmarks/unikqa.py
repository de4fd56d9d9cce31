"""UniK-QA's experiments on text, tables and a graph in one index.

    python benchmarks/unikqa.py DATA WORK sources|quota|headers

sources   the five combinations of sources, on a mix of NQ, OTT-QA and WebQSP questions
quota     the share of places for facts, tuned on other questions from the same sets
headers   OTT-QA recall@20, with the header in every chunk of a table and only in the first

WORK is a folder for the mix, the indexes and the report.
"""

import argparse
import csv
import json
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from comboqa import ComboQA
from comboqa.cli.evaluation import show_table
from comboqa.cli.main import run
from comboqa.evaluate.datasets import Example, read_examples
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.search_scores import score_search
from comboqa.evaluate.searching import Searcher
from comboqa.evaluate.tables import tables_of
from comboqa.evaluate.tasks import load_tasks
from comboqa.evaluate.variants import Run, Variant
from comboqa.records import Scope

TABLES, GRAPH = "tables/ottqa", "graph/freebase.triples.tsv"
SPLITS = {"test": slice(0, 50), "dev": slice(50, 80)}
"""Of each set's questions, after a seeded shuffle."""
POOLED = 10
"""Wikipedia passages kept for each question."""


def questions_by_type(data: Path) -> dict[str, list[Example]]:
    text = read_examples(data / "open/nq-test.jsonl")
    sets = {
        "text": [each for each in text if each.record["gold_in_corpus"]],
        "table": list(read_examples(data / "tables/ottqa.jsonl")),
        # Graph retrieval was developed on the even lines.
        "graph": list(read_examples(data / "webqsp.jsonl"))[1::2],
    }
    return {name: random.Random(0).sample(examples, len(examples)) for name, examples in sets.items()}


def write_mix(data: Path, work: Path) -> None:
    asked = []
    for split, part in SPLITS.items():
        records = [
            {"question": each.question.text, "answers": each.answers, "type": name}
            for name, examples in questions_by_type(data).items()
            for each in examples[part]
        ]
        (work / f"{split}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        asked += [each["question"] for each in records]
    write_pooled_text(data, work, asked)


def write_pooled_text(data: Path, work: Path, questions: Sequence[str]) -> None:
    """Table and graph questions get their best passages too, so that text alone has its full chance."""
    wikipedia = ComboQA(work / "wikipedia-index")
    wikipedia.index(data / "open/passages.tsv", embed=False)
    pool = {
        passage.id: (passage.id, passage.text, passage.title)
        for question in questions
        for passage in wikipedia.stages.store().keyword_search(question, POOLED, Scope())
    }
    with (work / "wikipedia.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(
            [("id", "text", "title"), *sorted(pool.values())]
        )


def on_the_mix(data: Path, work: Path, *command: str | Path) -> int:
    if not (work / "wikipedia.tsv").exists():
        write_mix(data, work)
    paths = (f"--path={path}" for path in (work / "wikipedia.tsv", data / TABLES, data / GRAPH))
    return run([*map(str, command), f"--index={work / 'mix-index'}", *paths])


def sources(data: Path, work: Path) -> int:
    options = ("--by-kind", "--method=retrieved", "--generate=never", f"--out={work / 'sources'}")
    return on_the_mix(data, work, "eval", work / "test.jsonl", *options)


def quota(data: Path, work: Path) -> int:
    return on_the_mix(data, work, "train", "quota", work / "dev.jsonl")


def headers(data: Path, work: Path) -> int:
    tasks, rankings = load_tasks(Experiment([data / "tables/ottqa.jsonl"]), {}), {}
    for layout, baseline in (("headerless", ""), ("paper", "headerless")):
        qa = ComboQA(work / f"{layout}-index")
        qa.index(data / TABLES, tables=layout)
        runs = [
            Run(Variant(name, (), 20, name=f"{name}, {layout}", against=f"{name}, {baseline}"))
            for name in ("keyword", "dense", "hybrid")
        ]
        searcher = Searcher(qa.stages, qa.stages.generator, drop_own_id=False)
        rankings.update(zip(runs, searcher.rank(tasks, runs), strict=True))
    for table in tables_of(score_search(tasks, rankings, {}, {})):
        show_table(table)
    return 0


def main() -> None:
    experiments = {each.__name__: each for each in (sources, quota, headers)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("experiment", choices=experiments)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    sys.exit(experiments[options.experiment](options.data, options.work))


if __name__ == "__main__":
    main()
