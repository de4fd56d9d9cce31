"""The field's files of questions, as they were released."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from comboqa.batch import open_questions, parse_question
from comboqa.errors import ComboQAError
from comboqa.evaluate import layouts
from comboqa.evaluate.metrics import exact_match, has_answer, has_pattern, token_f1
from comboqa.records import Question

_ID_KEYS = ("id", "_id", "QuestionId", "question_id", "query_id", "qId", "idx")
_QUESTION_KEYS = ("question", "Question", "RawQuestion", "utterance", "qText", "query", "text")
_ANSWER_KEYS = ("answers", "answer", "Answer", "Parses", "target")
_NESTED_ANSWER_KEYS = ("Value", "Aliases", "value", "aliases", "text", "Answers")
# WebQuestions writes its answers as (list (description "New York") (description Boston)).
_DESCRIPTION = re.compile(r'\(description (?:"((?:[^"\\]|\\.)*)"|([^()\s]+))\)')
_GENERATED_TITLE = "GPT Context"
"""COMBO's files hold generated passages among the `ctxs`, under this title."""


@dataclass(frozen=True, slots=True)
class Example:
    """A question and what counts as answering it."""

    id: str
    """The file's own, or else the record's number, counted from 1."""
    question: Question
    answers: tuple[str, ...]
    """Empty for a search query, or where the answers are withheld."""
    record: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    regex: bool = False
    """Whether the answers are regular expressions, as in CuratedTREC."""
    type: str = ""
    """Questions of one type are also scored apart, as HotpotQA's `bridge` and `comparison` are."""
    source: str = ""
    """The name of the file that holds the answer."""

    def is_right(self, prediction: str) -> bool:
        return (has_pattern if self.regex else exact_match)(prediction, self.answers)

    def f1(self, prediction: str) -> float:
        """A pattern has no words to overlap with, so it gives all or nothing."""
        return float(self.is_right(prediction)) if self.regex else token_f1(prediction, self.answers)

    def is_answered_in(self, text: str) -> bool:
        return (has_pattern if self.regex else has_answer)(text, self.answers)


def read_examples(path: Path) -> Iterator[Example]:
    """Stream the questions of a file in any of the formats that docs/evaluation.md lists."""
    count = 0
    with open_questions(path) as stream:
        for place, record in layouts.records(stream, str(path)):
            if isinstance(record, dict) and set(record) == {"prompt"}:  # GenRead's first line
                continue
            count += 1
            try:
                yield _example(record, count)
            except ComboQAError as error:
                raise ComboQAError(f"{place}: {error}") from None
    if not count:
        raise ComboQAError(
            f'{path} holds no questions. Write lines of {{"question": ..., "answers": [...]}}.'
        )


def _example(record: Any, number: int) -> Example:
    fields = record if isinstance(record, dict) else {}
    contexts, generated = _passages(fields)
    question = {"question": _first(fields, _QUESTION_KEYS), "ctxs": contexts, "generated": generated}
    identifier = _first(fields, _ID_KEYS)
    return Example(
        id=str(number if identifier in (None, "") else identifier),
        question=parse_question(question),
        answers=tuple(dict.fromkeys(answer for answer in _answers(fields) if answer.strip())),
        record=fields,
        regex=fields.get("regex") is True,
        type=_text(fields.get("type")),
        source=_text(fields.get("source")),
    )


def _passages(record: Mapping[str, Any]) -> tuple[Any, Any]:
    """The retrieved and generated passages that come with a question, in the shapes that `ask` takes."""
    contexts, generated = record.get("ctxs"), _first(record, ("generated", "output"))
    if isinstance(record.get("pseudo_doc"), str):
        generated = [record["pseudo_doc"]]
    try:
        if isinstance(record.get("context"), list):  # HotpotQA
            contexts = [{"title": title, "text": "".join(lines)} for title, lines in record["context"]]
        elif "candidate_chains" in record:  # MDR; COMBO reads a chain as one passage
            contexts = [
                {"text": " ".join(f"({hop['title']}) {hop['text']}" for hop in chain)}
                for chain in record["candidate_chains"]
            ]
        elif written := [each["text"] for each in contexts or () if _is_generated(each)]:
            contexts, generated = [each for each in contexts or () if not _is_generated(each)], written
    except (TypeError, ValueError, LookupError):
        raise ComboQAError(
            'the passages have no known shape. Write them as "ctxs": [{"title": "...", "text": "..."}].'
        ) from None
    return contexts, generated


def _is_generated(context: Any) -> bool:
    return isinstance(context, dict) and context.get("title") == _GENERATED_TITLE


def _answers(record: Mapping[str, Any]) -> Iterator[str]:
    for quoted, bare in _DESCRIPTION.findall(_text(record.get("targetValue"))):
        yield bare or re.sub(r"\\(.)", r"\1", quoted)
    for key in _ANSWER_KEYS:
        yield from _strings(record.get(key))


def _strings(value: Any) -> Iterator[str]:
    match value:
        case bool():
            yield "yes" if value else "no"
        case str() | int() | float():
            yield str(value)
        case list():
            for each in value:
                yield from _strings(each)
        case {"AnswerArgument": argument}:  # WebQSP names an entity, and gives a date or number as it is
            yield from _strings(value.get("EntityName") or argument)
        case dict():
            yield from _strings([value.get(key) for key in _NESTED_ANSWER_KEYS])


def _first(record: Mapping[str, Any], keys: Sequence[str]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
