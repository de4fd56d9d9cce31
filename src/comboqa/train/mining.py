"""Mine silver labels from a file's worth of questions."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from comboqa.errors import UsageError
from comboqa.evaluate.datasets import Example
from comboqa.parallel import side_by_side
from comboqa.read.fid import FidReader
from comboqa.read.reader import Reader
from comboqa.records import Unit
from comboqa.stages import Lazy
from comboqa.train.inputs import Inputs
from comboqa.train.journal import Journal
from comboqa.train.labels import Labelled, parse_silver, silver_json, write_labels
from comboqa.train.output import model_identity
from comboqa.train.processes import main_alone
from comboqa.train.settings import MiningSettings
from comboqa.train.silver import Silver, mine, with_random_negative


def mine_example(reader: Reader, example: Example) -> Silver:
    """One session serves every variant: each passage is encoded once, and only the decoder's view varies."""
    question, session = example.question, reader.open(example.question.text)

    def judge(views: Sequence[Sequence[Unit]]) -> list[bool]:
        return [example.is_right(reading.answer) for reading in session.read(views)]

    return mine(question.retrieved or (), question.generated or (), judge)


def mine_labels(
    gathered: Sequence[Example],
    reader_name: str,
    settings: MiningSettings,
    journal: Journal,
    loaded: Callable[[], Reader] | None = None,
) -> list[Labelled]:
    """The questions that got any label. `loaded` gives that reader, if the caller has it already."""
    reader = loaded or Lazy(lambda: FidReader.load(reader_name))

    def work(examples: Sequence[Example]) -> list[Any]:
        return list(map(silver_json, side_by_side(partial(mine_example, reader()), examples)))

    found = journal.map("Mining labels", model_identity(reader_name), work, gathered)
    labelled = []
    for example, silver in zip(gathered, map(parse_silver, found), strict=True):
        question = example.question
        if settings.random_negatives:
            silver = with_random_negative(silver, len(question.retrieved or ()), Random(question.text))
        if silver.evidential or silver.consistent:
            labelled.append(Labelled(question, silver))
    return labelled


def mine_to_file(
    examples: Sequence[Example], inputs: Inputs, settings: MiningSettings, out: Path
) -> list[Labelled]:
    """The journal stays beside the labels, so that mining a longer file costs only its new questions."""
    folder, qa = out.with_name(f"{out.name}.journal"), inputs.qa
    if out.exists() and not folder.is_dir():
        raise UsageError(f"{out} exists, and was not written by mining. Give another name, or delete it.")
    if (reader := qa.stages.setup.judges()["reader"]) == "llm":
        raise UsageError("Mining needs a T5 reader, not the language model. Give one as --reader.")
    journal = Journal(folder, qa.workers)
    gathered = inputs.gather(examples, journal)
    labelled = mine_labels(gathered, reader, settings, journal, lambda: qa.stages.reader())
    with main_alone() as main:
        if main:
            write_labels(out, labelled)
    return labelled
