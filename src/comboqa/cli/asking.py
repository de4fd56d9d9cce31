"""`ask` and `search`."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, TextIO

from typer import Argument, Option

from comboqa.batch import open_questions, read_questions, unanswered
from comboqa.cli import flags
from comboqa.cli.terminal import console, print_json
from comboqa.errors import UsageError
from comboqa.options import DEFAULT_INDEX, Choices, Method, Options, check_question
from comboqa.progress import progress
from comboqa.records import Answer, Question

logger = logging.getLogger(__name__)


@flags.with_models()
def ask(
    question: Annotated[str | None, Argument(metavar="QUESTION", show_default=False)] = None,
    paths: flags.OptionalPaths = None,
    batch: Annotated[
        Path | None, Option(metavar="FILE", help="Answer each JSON line of FILE; - is standard input.")
    ] = None,
    resume: Annotated[
        Path | None, Option(metavar="FILE", help="Add a batch's answers to FILE, after those that it holds.")
    ] = None,
    index: flags.Index = DEFAULT_INDEX,
    json: flags.Json = False,
    generate: flags.Generate = Options.generate,
    explain: Annotated[bool, Option("--explain", help="Generate always, and show the scored pairs.")] = False,
    allow_model: Annotated[
        bool, Option("--allow-model", help="Accept a confident answer that only the model supports.")
    ] = False,
    kind: flags.Kinds = None,
    method: Annotated[Method, Option(help="checked, or a method of the COMBO paper.")] = Options.method,
    passages: flags.Passages = Options.passages,
    samples: flags.Samples = Options.samples,
    hops: flags.Hops = None,
    ray: flags.Ray = False,
    *,
    models: flags.Models,
) -> None:
    """Answer a question from the PATHs, or from the index."""
    if batch is None:
        check_question(question or "")
        _check_single(question or "", paths or [], resume)
    from comboqa.api import ComboQA

    choices = Choices(
        method=method,
        generate=generate,
        passages=passages,
        samples=samples,
        hops=hops,
        kinds=flags.kinds_of(kind),
        allow_model=allow_model,
        explain=explain,
    )
    qa = ComboQA(index, ray=ray, **models)
    if batch is not None:
        # With --batch there is no question, so the first argument is a path too.
        places = [*map(Path, filter(None, [question])), *(paths or [])]
        _answer_batch(batch, resume, lambda questions: qa.ask_many(questions, *places, **choices))
    elif json:
        _write_record(qa.ask(question or "", *(paths or []), **choices), sys.stdout)
    else:
        from comboqa.cli.answers import show_answer

        show_answer(console(), qa.ask(question or "", *(paths or []), **choices))


def _check_single(question: str, paths: Sequence[Path], resume: Path | None) -> None:
    if resume:
        raise UsageError("--resume goes on with a batch. Give its file of questions as --batch.")
    is_misplaced = " " not in question.strip() or os.path.lexists(question)
    missing = [str(path) for path in paths if not os.path.lexists(path)]
    # A name with a suffix or a folder in it may be a deleted file, which is then dropped from the index.
    if is_misplaced and missing and not Path(missing[0]).suffix and os.sep not in missing[0]:
        raise UsageError(
            f"There is no path {missing[0]!r}. Give the question first, in quotes: "
            'comboqa ask "What is the rent?" PATH'
        )


def _answer_batch(
    batch: Path, resume: Path | None, ask_many: Callable[[Iterator[Question]], Iterator[Answer]]
) -> None:
    total, questions, done = _count_checked(batch), _questions(batch), 0
    if resume:
        with resume.open("a+b") as earlier:
            done, questions = unanswered(questions, earlier)
    answers = ask_many(questions)
    with (
        resume.open("a", encoding="ascii") if resume else nullcontext(sys.stdout) as out,
        progress("Answering", total and total - done, beside_output=not resume) as advance,
    ):
        for answer in answers:
            _write_record(answer, out)
            advance(1)


def _write_record(answer: Answer, out: TextIO) -> None:
    print_json(answer.to_json(), out)
    if answer.generation == "failed":
        logger.warning("%s", answer.notes[0])


def _questions(batch: Path) -> Iterator[Question]:
    if str(batch) == "-":
        yield from read_questions(sys.stdin, "standard input")
    else:
        with open_questions(batch) as lines:
            yield from read_questions(lines, str(batch))


def _count_checked(batch: Path) -> int | None:
    """Reading a file through first finds a bad line before any time is spent. A pipe can be read once."""
    if str(batch) == "-" or batch.is_fifo():
        return None
    return sum(1 for _ in _questions(batch))


@flags.with_models("fact_quota", "reranker", "embedder")
def search(
    query: Annotated[str, Argument(metavar="QUERY")],
    paths: flags.OptionalPaths = None,
    k: Annotated[int, Option("-k", metavar="N", help="How many passages.")] = 10,
    index: flags.Index = DEFAULT_INDEX,
    json: flags.Json = False,
    kind: flags.Kinds = None,
    *,
    models: flags.Models,
) -> None:
    """List the best indexed passages, under the PATHs or all."""
    from comboqa.api import ComboQA

    found = ComboQA(index, **models).search(query, k, paths=paths or [], kinds=flags.kinds_of(kind))
    if json:
        print_json([passage.to_json() for passage in found])
    else:
        from comboqa.cli.answers import show_passages

        show_passages(console(), query, found)
