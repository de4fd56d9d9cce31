"""Training questions with the passages and pairs that `ask` would give the reader for them."""

import logging
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from comboqa.api import ComboQA
from comboqa.case import Case
from comboqa.errors import ComboQAError
from comboqa.evaluate.datasets import Example, read_examples
from comboqa.generate.prompts import ASK, CHAIN, GENREAD
from comboqa.generate.sampling import PromptedGenerator
from comboqa.merge.arrange import arrange
from comboqa.merge.discriminators import JOBS
from comboqa.merge.matching import Scores
from comboqa.options import Options, PaperMethod
from comboqa.parallel import side_by_side
from comboqa.pipeline import Pipeline
from comboqa.read.inquiry import Inquiry
from comboqa.records import Passage, Question, Scope, Unit
from comboqa.stages import Stages
from comboqa.train.journal import Journal
from comboqa.train.output import model_identity
from comboqa.train.settings import InputSettings

logger = logging.getLogger(__name__)


class Asking(Protocol):
    @property
    def question(self) -> Question: ...


Asked = TypeVar("Asked", bound=Asking)


def read_answered(path: Path) -> list[Example]:
    """The file's questions, each of which must have an answer to learn or to be judged by."""
    examples = []
    for number, example in enumerate(read_examples(path), 1):
        if not example.answers:
            raise ComboQAError(
                f"{path}, question {number} has no answer. "
                'Write each as {"question": ..., "answers": [...]}.'
            )
        kept = {"target": example.record.get("target"), "chained": "candidate_chains" in example.record}
        examples.append(replace(example, record=kept))
    return examples


def apart(items: Sequence[Asked], held_out: Iterable[Asking]) -> list[Asked]:
    """The items whose questions are not held out. Figures on questions that a model saw would flatter it."""
    held = {wording(each.question) for each in held_out}
    kept = [each for each in items if wording(each.question) not in held]
    if items and not kept:
        raise ComboQAError("Every question to learn from is also held out. Keep each question in one file.")
    if len(kept) < len(items):
        logger.warning("Left out %d of %d questions as also held out.", len(items) - len(kept), len(items))
    return kept


def wording(question: Question) -> str:
    return " ".join(question.text.casefold().rstrip("?. ").split())


@dataclass(frozen=True)
class Inputs:
    """Retrieves, generates and matches with the models of `qa`."""

    qa: ComboQA
    settings: InputSettings

    def identity(self, method: PaperMethod = "direct") -> tuple[object, ...]:
        """What decides a method's units, besides the questions and the index."""
        setup = self.qa.stages.setup
        scorer = setup.judges()["scorer"]
        scorers = (
            [model_identity(str(Path(scorer, job))) for job in JOBS] if Path(scorer).is_dir() else scorer
        )
        models = (
            setup.llm,
            setup.llm_url,
            setup.judges()["reranker"],
            scorers if method == "combo" else None,
        )
        return self.settings, method == "retrieved", method == "generated", *models

    def gather(
        self, examples: Sequence[Example], journal: Journal, method: PaperMethod = "direct"
    ) -> list[Example]:
        """The examples with the passages that the method needs. Those in a record are used as given."""
        settings = self.settings
        needs: PaperMethod = method if method in ("retrieved", "generated") else "direct"
        # The passages of MDR's files are chains already.
        hops = 1 if any(each.record.get("chained") for each in examples) else settings.hops
        options = Options(needs, passages=settings.passages, samples=settings.samples, hops=hops)
        prompt = CHAIN if settings.hops == 2 else {"ask": ASK, "genread": GENREAD}[settings.prompt]

        def work(questions: Sequence[Question]) -> list[Any]:
            # A copy, so that the caller's own questions keep their prompt.
            stages = copy(self.qa.stages)
            stages.generator = PromptedGenerator(stages.llm, prompt)
            self.qa.prepare(questions, options, Scope())
            return list(map(_gathered, Pipeline(stages, options, Scope()).gather(questions)))

        asked = [self._trimmed(example.question) for example in examples]
        searches = any(question.retrieved is None for question in asked)
        if searches:
            self.qa.share_index(Scope())
        context = self.identity(needs), searches and self.qa.stages.store().location
        found = journal.map("Gathering passages", context, work, asked)
        return [
            replace(each, question=Question(each.question.text, tuple(map(_passage, ctxs)), tuple(generated)))
            for each, (ctxs, generated) in zip(examples, found, strict=True)
        ]

    def units(
        self, gathered: Sequence[Example], journal: Journal, method: PaperMethod, seed: int
    ) -> list[list[Unit]]:
        """What the reader is given for each example."""
        questions = [example.question for example in gathered]
        scored = self._scores(questions, journal) if method == "combo" else {}

        def units(question: Question) -> list[Unit]:
            generated, retrieved = question.generated or (), question.retrieved or ()
            return arrange(method, generated, retrieved, lambda: scored[question], f"{seed} {question.text}")

        return list(map(units, questions))

    def _scores(self, questions: Sequence[Question], journal: Journal) -> dict[Question, Scores]:
        def score(question: Question) -> Any:
            scores = inquiry(self.qa.stages, question).scores()
            return scores.evidentiality.tolist(), scores.consistency.tolist()

        paired = [question for question in questions if question.generated and question.retrieved]
        found = journal.map(
            "Matching", self.identity("combo"), lambda some: side_by_side(score, some), paired
        )
        return {each: Scores(*map(np.array, scores)) for each, scores in zip(paired, found, strict=True)}

    def _trimmed(self, question: Question) -> Question:
        if self.settings.rerank or question.retrieved is None:
            return question
        return replace(question, retrieved=question.retrieved[: self.settings.passages])


def inquiry(stages: Stages, question: Question) -> Inquiry:
    """Work on a question whose passages are gathered."""
    opened = Inquiry(question.text, stages.reader(), stages.scorer)
    opened.retrieved, opened.generated = question.retrieved or (), question.generated or ()
    return opened


def _gathered(case: Case) -> Any:
    if case.generation == "failed":
        raise ComboQAError(f"{' '.join(case.notes)} The work so far is kept: run the same command again.")
    return list(map(_fields, case.inquiry.retrieved)), case.inquiry.generated


def _fields(passage: Passage) -> Any:
    return passage.text, passage.title, passage.score, list(map(_fields, passage.hops))


def _passage(fields: Sequence[Any]) -> Passage:
    text, title, score, hops = fields
    return Passage(text, title, score=score, hops=tuple(map(_passage, hops)))
