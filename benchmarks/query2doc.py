"""Query2doc on SciFact: nDCG@10 by retriever and by the size of the generator, or the time that it adds.

    python benchmarks/query2doc.py DATA [--generator NAME]... [--retriever NAME]... [--limit N]
    python benchmarks/query2doc.py DATA --latency [--generator NAME]... [--llm-url URL]

A generator is one whose pseudo-documents lie in DATA/scifact, or a model that writes as it does for `ask`.
The first run embeds the corpus, into the cache.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter

from comboqa import ComboQA
from comboqa.evaluate.collection import default_index, qrels_of
from comboqa.evaluate.experiment import RETRIEVERS, Experiment
from comboqa.evaluate.results import Row
from comboqa.evaluate.run import evaluate
from comboqa.evaluate.sources import prepare_index
from comboqa.evaluate.tasks import Task, load_tasks
from comboqa.generate.cleaning import as_passage
from comboqa.generate.model import LanguageModel
from comboqa.generate.prompts import ASK
from comboqa.models.kinds import DEFAULT_LLM
from comboqa.records import Scope

GENERATORS = ("HuggingFaceTB/SmolLM2-135M-Instruct", DEFAULT_LLM, "Qwen2.5-7B-Instruct", "gpt-4.1")
METRIC = "nDCG@10"
TIMED_QUERIES = 10


def set_up(plain: Experiment, generator: str, url: str | None) -> tuple[ComboQA, Experiment]:
    released = plain.files[0] / f"pseudo-docs.{generator}.jsonl"
    if released.exists() and not url:
        return ComboQA(default_index(plain)), replace(plain, replay=released)
    return ComboQA(default_index(plain), llm=generator, llm_url=url), replace(plain, prompt="ask")


def with_gain(row: Row) -> str:
    score, gain = f"{row.scores[METRIC].mean:.1f}", row.difference
    return f"{score} ({gain.mean:+z.1f}; {gain.low:+z.1f} to {gain.high:+z.1f})" if gain else score


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def accuracy(plain: Experiment, generators: Sequence[str], url: str | None) -> None:
    print_header("generator", *plain.retrievers)
    for generator in generators:
        rows = evaluate(*set_up(plain, generator, url)).rows
        if generator == generators[0]:
            print_row("none", *(f"{row.scores[METRIC].mean:.1f}" for row in rows[::2]))
        print_row(generator, *map(with_gain, rows[1::2]))


def written_afresh(model: LanguageModel, query: str) -> str:
    """Past the cache of generated texts, which would make a second run free."""
    ((_, completion),) = model.complete(ASK.requests(query, 1, model.embedded))
    return as_passage(completion) or ""


def seconds_for(qa: ComboQA, task: Task) -> tuple[float, float, float]:
    """To search plainly, to write the pseudo-document, and to search again with it."""
    question, retriever, scope = task.example.question, qa.stages.retriever(), Scope(paths=task.paths)
    began = perf_counter()
    retriever.search(question.text, 10, scope)
    searched = perf_counter()
    replayed = question.generated
    expansion = written_afresh(qa.stages.llm, question.text) if replayed is None else " ".join(replayed)
    written = perf_counter()
    retriever.search(question.text, 10, scope, expansion)
    return searched - began, written - searched, perf_counter() - written


def latency(plain: Experiment, generators: Sequence[str], url: str | None) -> None:
    """Median seconds a query, one query at a time, after one that warms the models."""
    print_header("generator", "plain search", "writing", "second search")
    for generator in generators:
        qa, experiment = set_up(replace(plain, limit=(plain.limit or TIMED_QUERIES) + 1), generator, url)
        tasks, _ = prepare_index(qa, experiment, load_tasks(experiment, qrels_of(experiment)))
        _, *timed = [seconds_for(qa, task) for task in tasks]
        first, writing, second = (f"{median(column):.2f}" for column in zip(*timed, strict=True))
        print_row(generator, first, "replayed" if experiment.replay else writing, second)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--generator", action="append")
    parser.add_argument("--llm-url", help="the server that has the generators")
    parser.add_argument("--retriever", action="append", choices=RETRIEVERS)
    parser.add_argument("--limit", type=int, help="only the first N queries")
    parser.add_argument("--latency", action="store_true", help="time the default search")
    options = parser.parse_args()
    retrievers = options.retriever or RETRIEVERS
    plain = Experiment([options.data / "scifact"], options.limit, retrievers=retrievers, measures=[METRIC])
    (latency if options.latency else accuracy)(plain, options.generator or GENERATORS, options.llm_url)


if __name__ == "__main__":
    main()
