"""Fitting the verdict on questions with known answers."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from comboqa.evaluate.metrics import exact_match, token_f1
from comboqa.read.features import Candidate
from comboqa.read.verdict import Slate, Verdict, Weighing
from comboqa.train.verdict_regression import Problem, fit_softmax

RIGHT_F1 = 0.5
_FOLDS = 5
_BINS = 10


@dataclass(frozen=True)
class Lesson:
    slate: Slate
    answers: Sequence[str]
    """Empty if the sources do not hold the answer."""
    group: str
    """Lessons of one group are held out together."""
    choice_weight: float = 1.0
    confidence_weight: float = 1.0

    def is_right(self, weighing: Weighing) -> bool:
        return weighing.best is not None and token_f1(weighing.best.text, self.answers) >= RIGHT_F1


def fit_verdict(
    lessons: Sequence[Lesson], start: Verdict, penalty: float, judges: Mapping[str, str]
) -> Verdict:
    """`penalty` holds each weight near that of `start`, whose thresholds are kept.

    A lesson with generated text counts twice, with and without it, since the sources are weighed alone first.
    """
    choices = [
        Problem([each.features for each in found], _rightness(found, lesson.answers), lesson.choice_weight)
        for lesson in lessons
        for found in (lesson.slate.of_sources, lesson.slate.of_all)
        if found
    ]
    chooser = replace(start, choice=fit_softmax(choices, penalty, start.choice), fitted_with=dict(judges))
    outcomes = [
        Problem([weighing.signs], [lesson.is_right(weighing)], lesson.confidence_weight)
        for lesson in lessons
        for found in (lesson.slate.of_sources, lesson.slate.of_all)
        if found and (weighing := chooser.weigh(Slate(found))).best
    ]
    return replace(chooser, confidence=fit_softmax(outcomes, penalty, start.confidence))


def held_out_verdicts(
    lessons: Sequence[Lesson], start: Verdict, penalty: float, judges: Mapping[str, str]
) -> list[Verdict]:
    """For each lesson, a verdict that was fitted without its group."""
    folds = [zlib.crc32(lesson.group.encode()) % _FOLDS for lesson in lessons]
    fitted = {
        held: fit_verdict(
            [lesson for lesson, fold in zip(lessons, folds, strict=True) if fold != held],
            start,
            penalty,
            judges,
        )
        for held in set(folds)
    }
    return [fitted[fold] for fold in folds]


def measure(lessons: Sequence[Lesson], verdicts: Sequence[Verdict]) -> dict[str, float | None]:
    """Shares from 0 to 1, each lesson judged by its own verdict. None where there is nothing to count."""
    weighings = [verdict.weigh(lesson.slate) for lesson, verdict in zip(lessons, verdicts, strict=True)]
    right = np.array([lesson.is_right(each) for lesson, each in zip(lessons, weighings, strict=True)])
    covered = np.array([bool(lesson.answers) for lesson in lessons])
    answered = np.array(
        [
            bool(each.best and each.best.passages) and each.confidence >= verdict.answer_from
            for each, verdict in zip(weighings, verdicts, strict=True)
        ]
    )
    shares = {
        "best guesses right": right[covered],
        "covered answered": answered[covered],
        "uncovered answered": answered[~covered],
        "answers right": right[answered],
    }
    error = calibration_error([each.confidence for each in weighings], right.tolist())
    return {name: float(each.mean()) if each.size else None for name, each in shares.items()} | {
        "calibration error": error
    }


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(np.multiply(confidences, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(confidences))


def _rightness(found: Sequence[Candidate], answers: Sequence[str]) -> list[bool]:
    """The exact answers or, failing those, the nearly exact."""
    exact = [exact_match(each.text, answers) for each in found]
    return exact if any(exact) else [token_f1(each.text, answers) >= 0.8 for each in found]
