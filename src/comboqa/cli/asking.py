"""`ask` and `search`."""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from comboqa.batch import open_questions, read_questions
from comboqa.cli import flags
from comboqa.cli.terminal import console, print_json
from comboqa.options import DEFAULT_INDEX, Choices, Method, Options, check_question
from comboqa.progress import progress
from comboqa.records import Question

logger = logging.getLogger(__name__)


def ask(
    question: Annotated[str | None, Argument(metavar="QUESTION", show_default=False)] = None,
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
    batch: Annotated[
        Path | None, Option(metavar="FILE", help="Answer each JSON line of FILE; - is standard input.")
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
    fact_quota: flags.FactQuota = None,
    llm: flags.Llm = None,
    llm_url: flags.LlmUrl = None,
    reader: flags.Reader = None,
    reranker: flags.Reranker = None,
    embedder: flags.Embedder = None,
    scorer: flags.Scorer = None,
    verdict: flags.Verdict = None,
) -> None:
    """Answer a question from the PATHs, or from the whole index."""
    if batch is None:
        check_question(question or "")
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
    qa = ComboQA(
        index,
        llm=llm,
        llm_url=llm_url,
        embedder=embedder,
        reranker=reranker,
        reader=reader,
        scorer=scorer,
        verdict=verdict,
        fact_quota=fact_quota,
    )
    paths = paths or []
    if batch is not None:
        total = _count_checked(batch)
        # With --batch there is no question, so the first argument is a path too.
        answers = qa.ask_many(_questions(batch), *filter(None, [question]), *paths, **choices)
        with progress("Answering", total, beside_output=True) as advance:
            for answer in answers:
                print_json(answer.to_json())
                if answer.generation == "failed":
                    logger.warning("%s", answer.notes[0])
                advance(1)
        return
    answer = qa.ask(question or "", *paths, **choices)
    if json:
        print_json(answer.to_json())
        if answer.generation == "failed":
            logger.warning("%s", answer.notes[0])
    else:
        from comboqa.cli.answers import show_answer

        show_answer(console(), answer)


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


def search(
    query: Annotated[str, Argument(metavar="QUERY")],
    paths: Annotated[list[Path] | None, Argument(metavar="[PATH]...", show_default=False)] = None,
    k: Annotated[int, Option("-k", metavar="N", help="How many passages.")] = 10,
    index: flags.Index = DEFAULT_INDEX,
    json: flags.Json = False,
    kind: flags.Kinds = None,
    fact_quota: flags.FactQuota = None,
    reranker: flags.Reranker = None,
    embedder: flags.Embedder = None,
) -> None:
    """List the best passages under the indexed PATHs, or in the whole index."""
    from comboqa.api import ComboQA

    qa = ComboQA(index, embedder=embedder, reranker=reranker, fact_quota=fact_quota)
    found = qa.search(query, k, paths=paths or [], kinds=flags.kinds_of(kind))
    if json:
        print_json([passage.to_json() for passage in found])
    else:
        from comboqa.cli.answers import show_passages

        show_passages(console(), query, found)
