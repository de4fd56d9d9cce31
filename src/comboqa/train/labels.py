"""Files of silver labels: a JSON line for each question that has any."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from comboqa.batch import open_questions, parse_question, read_records
from comboqa.errors import ComboQAError
from comboqa.merge.discriminators import Job
from comboqa.records import Passage, Question
from comboqa.train.silver import Silver

CLASSES: dict[tuple[Job, bool], str] = {
    ("evidentiality", True): "evidential",
    ("evidentiality", False): "non-evidential",
    ("consistency", True): "consistent",
    ("consistency", False): "conflicting",
}
_ADVICE = {
    "evidential": "Removing a passage matters only if no other holds the answer, so try fewer --passages.",
    "non-evidential": "Or draw negatives by chance, with --set mining.random_negatives=true.",
    "consistent": "Or generate more passages a question with --samples, or better ones with --llm.",
    "conflicting": "Or generate more passages a question with --samples.",
}


@dataclass(frozen=True)
class Label:
    """One example for a discriminator. For evidentiality, `generated` is empty."""

    question: str
    retrieved: Passage
    generated: str
    positive: bool


@dataclass(frozen=True)
class Labelled:
    question: Question
    silver: Silver

    def labels(self, job: Job) -> Iterator[Label]:
        text, retrieved, generated = (
            self.question.text,
            self.question.retrieved or (),
            self.question.generated or (),
        )
        if job == "evidentiality":
            for column, positive in self.silver.evidential.items():
                yield Label(text, retrieved[column], "", positive)
        else:
            for (row, column), positive in self.silver.consistent.items():
                yield Label(text, retrieved[column], generated[row], positive)


def labels_of(labelled: Iterable[Labelled], job: Job) -> list[Label]:
    return [label for each in labelled for label in each.labels(job)]


def count_labels(labelled: Sequence[Labelled]) -> dict[str, int]:
    return {
        name: Counter(label.positive for label in labels_of(labelled, job))[positive]
        for (job, positive), name in CLASSES.items()
    }


def check_enough(labelled: Sequence[Labelled], least: int) -> None:
    counts = count_labels(labelled)
    scarcest = min(counts, key=counts.__getitem__)
    if counts[scarcest] < least:
        found = ", ".join(f"{count:,} {name}" for name, count in counts.items())
        raise ComboQAError(
            f"Too few labels to train on: {found}; each class needs {least:,}. Mine more questions, or add "
            f"another data set's labels with --warm-start. {_ADVICE[scarcest]}"
        )


def silver_json(silver: Silver) -> dict[str, Any]:
    return {
        "evidentiality": [{"ctx": column, "label": label} for column, label in silver.evidential.items()],
        "consistency": [
            {"generated": row, "ctx": column, "label": label}
            for (row, column), label in silver.consistent.items()
        ],
    }


def parse_silver(record: Any) -> Silver:
    return Silver(
        {each["ctx"]: each["label"] for each in record["evidentiality"]},
        {(each["generated"], each["ctx"]): each["label"] for each in record["consistency"]},
    )


def write_labels(path: Path, labelled: Iterable[Labelled]) -> None:
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("w", encoding="utf-8") as lines:
        for each in labelled:
            question = each.question
            ctxs = [
                {"title": one.title, "text": one.text, "score": one.score} for one in question.retrieved or ()
            ]
            record = {"question": question.text, "ctxs": ctxs, "generated": question.generated}
            lines.write(json.dumps(record | silver_json(each.silver)) + "\n")
    partial.replace(path)


def read_labels(path: Path) -> list[Labelled]:
    with open_questions(path) as lines:
        return [_labelled(record, place) for place, record in read_records(lines, str(path))]


def _labelled(record: Any, place: str) -> Labelled:
    try:
        question = parse_question(record)
        scored = zip(question.retrieved or (), record["ctxs"], strict=True)
        retrieved = tuple(
            Passage(one.text, one.title, score=float(ctx.get("score", 0))) for one, ctx in scored
        )
        labelled = Labelled(replace(question, retrieved=retrieved), parse_silver(record))
        if all(label.positive in (True, False) for job, _ in CLASSES for label in labelled.labels(job)):
            return labelled
    except (ComboQAError, LookupError, TypeError, ValueError):
        pass
    raise ComboQAError(f"{place} holds no silver labels. Give a file written by `comboqa train mine`.")
