"""Questions put through the pipeline under each method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, cast

from comboqa.api import ComboQA
from comboqa.case import Case
from comboqa.errors import GenerationError
from comboqa.evaluate.datasets import Example
from comboqa.evaluate.experiment import Experiment
from comboqa.evaluate.sharing import sharing
from comboqa.evaluate.tasks import Task
from comboqa.evaluate.variants import Run, Variant
from comboqa.generate.prompts import Prompt
from comboqa.generate.sampling import PromptedGenerator
from comboqa.merge.aliases import find_answer
from comboqa.merge.arrange import ABLATIONS, Arrangement
from comboqa.merge.phrasing import with_title
from comboqa.options import Method, Options
from comboqa.parallel import side_by_side
from comboqa.pipeline import Pipeline
from comboqa.read.conclusion import take_reading
from comboqa.records import Answer, Scope
from comboqa.workers import GROUP

_UNITS_HELD = 1_000
"""Each keeps its encoder states, about half a megabyte, until its group is done."""


class Prediction(TypedDict):
    said: dict[str, Any]
    """The record that `ask --json` prints."""
    supplier: str
    """The kind of passage that states the best guess; else `model` or `none`."""
    retrieved_has_answer: list[bool]
    generated_has_answer: list[bool]


def options_of(variant: Variant, experiment: Experiment) -> Options:
    method = cast(Method, "combo" if variant.method in ABLATIONS else variant.method)
    return replace(experiment.options(), method=method, passages=variant.passages, kinds=variant.kinds)


def group_size(runs: Sequence[Run]) -> int:
    return max(1, min(GROUP, _UNITS_HELD // sum(run.variant.passages for run in runs)))


def predict(
    qa: ComboQA, prompt: Prompt, experiment: Experiment, tasks: Sequence[Task], runs: Sequence[Run]
) -> Iterator[list[Prediction]]:
    """For each run, a prediction for each task. The tasks have the same paths."""
    stages = sharing(qa.stages, PromptedGenerator(qa.stages.llm, prompt))
    questions = [task.example.question for task in tasks]
    for run in runs:
        options, scope = options_of(run.variant, experiment), Scope(run.variant.kinds, tasks[0].paths)
        qa.prepare(questions, options, scope)
        pipeline = Pipeline(stages, options, scope)
        cases = pipeline.gather(questions)
        for case in cases:
            if case.generation == "failed":
                cause = case.notes[0].removeprefix("Not cross-checked. ")
                raise GenerationError(f"Stopped, since scores without generated text would mislead. {cause}")
        answers = side_by_side(partial(_decide, pipeline, run, experiment.max_pairs), cases)
        yield list(map(_prediction, [task.example for task in tasks], cases, answers))


def _decide(pipeline: Pipeline, run: Run, max_pairs: int | None, case: Case) -> Answer:
    method = run.variant.method
    if method == "checked" or (method not in ABLATIONS and not run.seed and not max_pairs):
        return pipeline.decide(case)
    units = case.inquiry.units(cast(Arrangement, method), run.seed, max_pairs)
    answer, _ = take_reading(case.inquiry, units, allow_model=False)
    return replace(answer, generation=case.generation)


def _prediction(example: Example, case: Case, answer: Answer) -> Prediction:
    retrieved, generated, guess = case.inquiry.retrieved, case.inquiry.generated, answer.best_guess
    suppliers = [
        *(citation.kind for citation in answer.citations),
        *(passage.kind for passage in retrieved if find_answer(guess, with_title(passage))),
        *("model" for text in generated if find_answer(guess, text)),
        "none",
    ]
    return Prediction(
        said=answer.to_json(),
        supplier=suppliers[0],
        retrieved_has_answer=[example.is_answered_in(passage.text) for passage in retrieved],
        generated_has_answer=[example.is_answered_in(text) for text in generated],
    )
