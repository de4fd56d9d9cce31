"""The questions that both sides are asked."""

import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from .worker import Task

_MERGE_SETS = ("nq", "triviaqa", "webq", "popqa")
COMBO_PASSAGES = 10


class Example(NamedTuple):
    task: Task
    answers: list[str]


def read_lines(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def write_lines(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def open_questions(data: Path) -> list[Example]:
    return _examples(read_lines(data / "open/nq-test.jsonl"))


def with_passages(data: Path) -> list[Example]:
    return _examples(_merged(data), "ctxs")


def with_ten_and_ten(data: Path) -> list[Example]:
    """A question has 2 or 3 generated texts of its own. The rest were written for other questions.

    No text stands twice on a question's list, where one side might skip the copy.
    """
    records, chosen = _merged(data), []
    written = sorted({text for record in records for text in record["generated"] if text.strip()})
    for record in records:
        borrowed = random.Random(record["question"]).sample(written, COMBO_PASSAGES)
        generated = list(dict.fromkeys(filter(str.strip, record["generated"] + borrowed)))
        if len({passage["text"].strip() for passage in record["ctxs"]} - {""}) == COMBO_PASSAGES:
            chosen.append(record | {"generated": generated[:COMBO_PASSAGES]})
    return _examples(chosen, "ctxs", "generated")


def _merged(data: Path) -> list[dict[str, Any]]:
    """The four sets in turn, so that any first part holds as much of each."""
    sets = [read_lines(data / f"merge/{name}.jsonl") for name in _MERGE_SETS]
    return [record for four in zip(*sets, strict=False) for record in four]


def _examples(records: Iterable[dict[str, Any]], *fields: str) -> list[Example]:
    distinct = {record["question"]: record for record in records}
    return [
        Example({name: record[name] for name in ("question", *fields)}, record["answers"])
        for record in distinct.values()
    ]
