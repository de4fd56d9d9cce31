"""Test collections for search: BEIR folders, TREC judgements and MS MARCO's passages."""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from comboqa.batch import open_questions, read_records
from comboqa.cache import cache_folder
from comboqa.errors import ComboQAError, UsageError
from comboqa.evaluate.datasets import read_examples
from comboqa.evaluate.experiment import Experiment, beir_file
from comboqa.evaluate.journal import digest
from comboqa.options import DEFAULT_INDEX

Qrels = dict[str, dict[str, int]]
"""For each query, the grade of each judged document."""

_MOST_EXAMPLES = 10_000


def queries_file(given: Path) -> Path:
    return beir_file(given, "queries.jsonl") if given.is_dir() else given


def qrels_of(experiment: Experiment) -> Qrels:
    folder = experiment.files[0]
    if experiment.qrels:
        return read_qrels(experiment.qrels)
    return read_qrels(beir_file(folder, f"qrels/{experiment.split}.tsv")) if folder.is_dir() else {}


def corpus_of(experiment: Experiment) -> Path | None:
    folder = experiment.files[0]
    return experiment.corpus or (beir_file(folder, "corpus.jsonl") if folder.is_dir() else None)


def default_index(experiment: Experiment) -> str:
    """A corpus gets an index to itself, since any other text in it would change BM25's statistics."""
    corpus = corpus_of(experiment)
    return str(_kept_for(corpus) / "index") if corpus else DEFAULT_INDEX


def read_qrels(path: Path) -> Qrels:
    """TREC's and MS MARCO's four columns, or BEIR's three under their header."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Give judgements as --qrels, or choose another --split.")
    qrels: Qrels = defaultdict(dict)
    with open_questions(path) as lines:
        for number, line in enumerate(lines, 1):
            cells = line.strip().split("\t") if line.strip().count("\t") == 2 else line.split()
            if len(cells) in (3, 4) and cells[-1].removeprefix("-").isdecimal():
                qrels[cells[0]][cells[-2]] = int(cells[-1])
            elif cells and not (number == 1 and len(cells) == 3):
                raise ComboQAError(
                    f"{path}, line {number}: expected a judgement, as `QUERY 0 DOCUMENT GRADE` "
                    "or `QUERY DOCUMENT GRADE` with a whole number for the grade."
                )
    if not qrels:
        raise ComboQAError(f"{path} holds no judgements. Write lines of `QUERY 0 DOCUMENT GRADE`.")
    return dict(qrels)


def indexable(corpus: Path) -> Path:
    """The corpus in a form from which the index keeps ids: BEIR's and DPR's as they are.

    MS MARCO's has no header and looks like any table of two columns, so a copy is made in DPR's form.
    """
    if not corpus.is_file():
        raise UsageError(f"There is no corpus file {corpus}. For folders and documents, use --path.")
    with open_questions(corpus) as lines:
        first = lines.readline()
    if first.lstrip().startswith("{") or first.rstrip("\n") == "id\ttext\ttitle":
        return corpus
    copy, state = _kept_for(corpus) / "passages.tsv", corpus.stat()
    if not copy.exists() or copy.stat().st_mtime_ns != state.st_mtime_ns:
        copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = copy.with_suffix(".draft")
        with open_questions(corpus) as lines, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerow(("id", "text", "title"))
            writer.writerows(_marco_rows(lines, corpus))
        os.utime(draft, ns=(state.st_atime_ns, state.st_mtime_ns))
        draft.replace(copy)
    return copy


def prompt_examples(path: Path) -> list[tuple[str, str]]:
    """Queries with a relevant passage, from a training file or from a BEIR folder's training split."""
    pairs = list(islice(_beir_pairs(path) if path.is_dir() else _training_pairs(path), _MOST_EXAMPLES))
    if not pairs:
        raise ComboQAError(
            f'{path} has no query with a relevant passage. Write lines of {{"query": ..., "passage": ...}}, '
            "or give a DPR training file."
        )
    return pairs


def _training_pairs(path: Path) -> Iterator[tuple[str, str]]:
    for example in read_examples(path):
        match example.record:
            case (
                {"positive_ctxs": [{"text": str(text)}, *_]}
                | {"positive_passages": [{"text": str(text)}, *_]}
                | {"passage": str(text)}
            ) if text.strip():
                yield example.question.text, text


def _beir_pairs(folder: Path) -> Iterator[tuple[str, str]]:
    qrels = read_qrels(beir_file(folder, "qrels/train.tsv"))
    asking: dict[str, list[str]] = defaultdict(list)
    for example in read_examples(queries_file(folder)):
        relevant = [document for document, grade in qrels.get(example.id, {}).items() if grade > 0]
        if relevant:
            asking[relevant[0]].append(example.question.text)
    corpus = beir_file(folder, "corpus.jsonl")
    with open_questions(corpus) as lines:
        for _, entry in read_records(lines, str(corpus)):
            match entry:
                case {"_id": document, "text": str(text)}:
                    yield from ((query, text) for query in asking.get(str(document), ()))


def _marco_rows(lines: Iterable[str], corpus: Path) -> Iterator[tuple[str, str, str]]:
    for number, line in enumerate(lines, 1):
        identifier, tab, text = line.rstrip("\n").partition("\t")
        if tab and len(identifier.split()) == 1:
            yield identifier, text, ""
        elif line.strip():
            shape = json.dumps({"_id": "...", "title": "...", "text": "..."})
            raise ComboQAError(
                f"{corpus}, line {number}: expected an id, a tab and a passage (MS MARCO), {shape} (BEIR), "
                "or DPR's header of id, text and title. For other documents, use --path."
            )


def _kept_for(corpus: Path) -> Path:
    return cache_folder() / "corpora" / digest(str(corpus.resolve()))
