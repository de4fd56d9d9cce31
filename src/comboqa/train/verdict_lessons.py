"""A user's own questions, put through the pipeline so that the verdict can learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from comboqa.api import ComboQA
from comboqa.errors import ComboQAError, GenerationError
from comboqa.evaluate.datasets import Example
from comboqa.options import Options
from comboqa.parallel import side_by_side
from comboqa.pipeline import Pipeline
from comboqa.progress import progress
from comboqa.read.verdict import Slate, Verdict
from comboqa.records import Scope
from comboqa.train.verdict import Lesson, fit_verdict, held_out_verdicts, measure
from comboqa.workers import GROUP, groups

LEAST_ANSWERED = 20
# Holds the weights near the shipped ones, so that dozens of questions adjust them and thousands replace them.
_PENALTY = 10.0


@dataclass(frozen=True)
class Refit:
    verdict: Verdict
    before: dict[str, float | None]
    after: dict[str, float | None]
    """Cross-validated."""


def refit(qa: ComboQA, examples: Sequence[Example], options: Options) -> Refit:
    answered = sum(bool(example.answers) for example in examples)
    if answered < LEAST_ANSWERED:
        raise ComboQAError(
            f"{answered} of the questions have answers, and fitting needs at least {LEAST_ANSWERED}. "
            'Write each as {"question": "...", "answers": ["..."]}.'
        )
    lessons = _lessons(qa, examples, options)
    start, judges = Verdict.load(), qa.stages.setup.judges()
    return Refit(
        fit_verdict(lessons, start, _PENALTY, judges),
        measure(lessons, [start] * len(lessons)),
        measure(lessons, held_out_verdicts(lessons, start, _PENALTY, judges)),
    )


def _lessons(qa: ComboQA, examples: Sequence[Example], options: Options) -> list[Lesson]:
    pipeline, lessons = Pipeline(qa.stages, options, Scope()), []
    with progress("Reading", len(examples)) as advance:
        for group in groups(examples, GROUP):
            questions = [example.question for example in group]
            qa.prepare(questions, options, Scope())
            cases = pipeline.gather(questions)
            if failed := [case for case in cases if case.generation == "failed"]:
                raise GenerationError(f"{failed[0].notes[0]} Try again, or fit with --generate never.")
            for example, evidence in zip(group, side_by_side(pipeline.evidence, cases), strict=True):
                lessons.append(Lesson(Slate.of(evidence), example.answers, example.question.text))
            advance(len(group))
    return lessons
