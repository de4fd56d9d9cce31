"""COMBO from a file of questions to the results table. Whatever an earlier run finished is skipped."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError
from comboqa.evaluate.datasets import Example
from comboqa.options import PaperMethod
from comboqa.parallel import side_by_side
from comboqa.read.fid import FidReader
from comboqa.stages import Lazy
from comboqa.train.config import Config
from comboqa.train.discriminators import compare_scorers, train_discriminators
from comboqa.train.inputs import Inputs, apart, wording
from comboqa.train.journal import Journal, digest, make_private
from comboqa.train.labels import Labelled, count_labels, write_labels
from comboqa.train.mining import mine_labels
from comboqa.train.output import check_vacant, model_identity
from comboqa.train.processes import main_alone
from comboqa.train.reader import Lesson, lessons_of, train_reader

logger = logging.getLogger(__name__)

_JOURNAL = "journal"


@dataclass(frozen=True)
class Splits:
    train: Sequence[Example]
    dev: Sequence[Example]
    """Chooses among checkpoints."""
    test: Sequence[Example]
    """Chooses nothing."""

    @classmethod
    def of(cls, train: Sequence[Example], dev: Sequence[Example], test: Sequence[Example]) -> Self:
        """A split that is not given takes a tenth of the questions, chosen by their wording."""
        wordings = sorted({wording(each.question) for each in train}, key=lambda text: digest([text]))
        tenth = len(wordings) // 10
        if not tenth and not (dev and test):
            raise ComboQAError(
                f"{len(wordings)} questions are too few to hold any out. Give hundreds, or --dev and --test."
            )
        for_dev, for_test = set(() if dev else wordings[:tenth]), set(() if test else wordings[-tenth:])
        dev = dev or [each for each in train if wording(each.question) in for_dev]
        test = test or [each for each in train if wording(each.question) in for_test]
        held = for_dev | for_test
        train = [each for each in train if wording(each.question) not in held]
        return cls(apart(train, [*dev, *test]), apart(dev, test), test)


class Recipe:
    def __init__(
        self, splits: Splits, config: Config, with_scorer: Callable[[str | None], ComboQA], out: Path
    ) -> None:
        """`with_scorer` opens the index and the models that retrieve and generate, with a scorer's name."""
        self._splits, self._config, self._with_scorer, self._out = splits, config, with_scorer, out
        self._journal = Journal(out / _JOURNAL)
        self._untrained = Inputs(with_scorer(None), config.inputs)

    def run(self, warm: Sequence[Labelled]) -> dict[str, Any]:
        splits, config, scorer = self._splits, self._config, self._out / "scorer"
        check_vacant(self._out, [_JOURNAL])
        make_private(self._out)
        logger.info("Retrieving and generating.")
        gathered = {name: self._untrained.gather(some, self._journal) for name, some in vars(splits).items()}
        miner = self._reader("direct", self._untrained)
        labels = {name: self._mined(name, examples, miner) for name, examples in gathered.items()}
        train_discriminators(labels["train"], labels["dev"], apart(warm, splits.test), config, scorer)
        trained = Inputs(self._with_scorer(str(scorer)), config.inputs)
        readers = {method: self._reader(method, trained) for method in config.recipe.methods}

        logger.info("Evaluating.")
        results = {
            "questions": {name: len(examples) for name, examples in gathered.items()},
            "labels": {name: count_labels(labelled) for name, labelled in labels.items()},
            "scorers": self._scorers(labels["test"], scorer, trained),
            "exact_match": {
                method: {
                    "before": self._exact_match(config.reader(method).model, method, self._untrained),
                    "after": self._exact_match(reader, method, trained),
                }
                for method, reader in readers.items()
            },
        }
        with main_alone() as main:
            if main:
                (self._out / "results.json").write_text(json.dumps(results, indent=2) + "\n")
        return results

    def _reader(self, method: PaperMethod, inputs: Inputs) -> str:
        splits, folder = self._splits, self._out / f"reader-{method}"
        train_reader(
            splits.train, splits.dev, inputs, method, self._config.reader(method), folder, self._journal
        )
        return str(folder)

    def _mined(self, split: str, gathered: Sequence[Example], reader: str) -> list[Labelled]:
        labelled = mine_labels(gathered, reader, self._config.mining, self._journal)
        logger.info(
            "Labels for %s: %s.",
            split,
            ", ".join(f"{n:,} {name}" for name, n in count_labels(labelled).items()),
        )
        with main_alone() as main:
            if main:
                write_labels(self._out / f"labels-{split}.jsonl", labelled)
        return labelled

    def _scorers(self, test: Sequence[Labelled], folder: Path, trained: Inputs) -> Any:
        def work(_: object) -> list[Any]:
            return [compare_scorers(test, folder)]

        return self._journal.map("Judging the scorers", trained.identity("combo"), work, [digest(test)])[0]

    def _exact_match(self, name: str, method: PaperMethod, inputs: Inputs) -> float:
        """Through the loader that `ask` uses, so in int8 on a CPU."""
        lessons = lessons_of(
            self._splits.test, inputs, self._journal, method, self._config.reader(method).seed
        )
        reader = Lazy(lambda: FidReader.load(name))

        def work(some: Sequence[Lesson]) -> list[Any]:
            return side_by_side(lambda lesson: lesson.answer(reader()), some)

        answers = self._journal.map("Answering", model_identity(name), work, lessons)
        return sum(map(Example.is_right, self._splits.test, answers)) / len(lessons)
