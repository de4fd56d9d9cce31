"""Files of questions, one JSON record a line."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from comboqa.errors import ComboQAError, UnreadableFileError, UsageError
from comboqa.options import check_question
from comboqa.records import Passage, Question
from comboqa.sources.files import open_text


@contextmanager
def open_questions(path: Path) -> Iterator[TextIO]:
    """The text of a question file, gzipped or not. A file that cannot be read is named with the cause."""
    if not path.exists() or path.is_dir():
        raise UsageError(f"There is no file {path}. Give a file of questions.")
    try:
        # Telling the encoding reads ahead, which a pipe does not allow.
        with open_text(path) if path.is_file() else path.open(encoding="utf-8-sig") as lines:
            yield lines
    except (UnreadableFileError, UnicodeError, EOFError) as error:
        raise ComboQAError(f"Could not read {path}: {error}.") from None


def read_questions(lines: Iterable[str], name: str) -> Iterator[Question]:
    for place, record in read_records(lines, name):
        try:
            yield parse_question(record)
        except ComboQAError as error:
            raise ComboQAError(f"{place}: {error}") from None


def read_records(lines: Iterable[str], name: str) -> Iterator[tuple[str, Any]]:
    """Each record with its place, from JSON Lines or from the one array that DPR and FiD write."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if number == 1 and line.lstrip().startswith("[") and not line.lstrip()[1:].lstrip()[:1].isalnum():
            records = _parsed("".join(chain([line], (rest for _, rest in numbered))), name, number)
            yield from ((f"{name}, record {count}", record) for count, record in enumerate(records, 1))
        elif line.strip():
            yield f"{name}, line {number}", _parsed(line.rstrip(), name, number)


def unanswered(questions: Iterator[Question], answers: BinaryIO) -> tuple[int, Iterator[Question]]:
    """How many of the questions a stopped run has answered in the file, and the rest of them.

    A last line that the interruption cut short is erased.
    """
    answers.seek(0)
    count = size = 0
    for line in answers:
        question = next(questions, None)
        start = b'{"question": %b, "answer": ' % json.dumps(question and question.text).encode()
        if question is None or line[: len(start)] != start[: len(line)] or _is_other_record(line):
            raise UsageError(
                f"{answers.name}, line {count + 1} is not the answer to question {count + 1} of this batch. "
                "Give a new file, or that of a stopped run of the same batch."
            )
        if not line.endswith(b"\n"):
            answers.truncate(size)
            return count, chain([question], questions)
        count, size = count + 1, size + len(line)
    return count, questions


def _is_other_record(line: bytes) -> bool:
    """A question with its gold answer starts just as ours does. Only the last line may be unfinished."""
    try:
        return "best_guess" not in json.loads(line)
    except (ValueError, RecursionError):
        return line.endswith(b"\n")


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place, cause = first_line + error.lineno - 1, f"{error.msg} at column {error.colno}"
    except (RecursionError, ValueError):
        place, cause = first_line, "nested too deeply, or a number is too long"
    raise ComboQAError(
        f'{name}, line {place}: not valid JSON ({cause}). Write each line as {{"question": "..."}}.'
    )


def parse_question(record: Any) -> Question:
    """`question`, `ctxs` and `generated`. No other field is read."""
    if not isinstance(record, dict) or not isinstance(record.get("question"), str):
        raise ComboQAError('the record has no question. Write it as {"question": "..."}.')
    check_question(record["question"])
    contexts, generated = record.get("ctxs"), record.get("generated")
    if contexts is not None and not (isinstance(contexts, list) and all(map(_is_context, contexts))):
        raise ComboQAError('"ctxs" must be a list of {"title": "...", "text": "..."}; the title is optional.')
    if generated is not None and not (
        isinstance(generated, list) and all(isinstance(t, str) for t in generated)
    ):
        raise ComboQAError('"generated" must be a list of strings.')
    return Question(
        record["question"],
        None if contexts is None else tuple(_passage(each, n) for n, each in enumerate(contexts, 1)),
        None if generated is None else tuple(map(_encodable, generated)),
    )


def _is_context(context: Any) -> bool:
    return (
        isinstance(context, dict)
        and isinstance(context.get("text"), str)
        and isinstance(context.get("title"), str | None)
    )


def _passage(context: dict[str, Any], number: int) -> Passage:
    title, location = _encodable(context.get("title") or ""), f"passage {number}"
    return Passage(_encodable(context["text"]), title, source=title or location, location=location)


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, as when a text was cut inside an emoji; tokenizers cannot."""
    return text.encode(errors="replace").decode()
