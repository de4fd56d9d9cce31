"""A softmax over options and "none of them", fitted by penalised maximum likelihood.

With one option a problem, this is logistic regression.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Problem:
    options: Sequence[Mapping[str, float]]
    right: Sequence[bool]
    """With no right option, "none of them" is right."""
    weight: float = 1.0


def fit_softmax(problems: Sequence[Problem], penalty: float, prior: Mapping[str, float]) -> dict[str, float]:
    """The weight of each feature. The penalty draws it to its prior, or to nought if it has none."""
    problems = [problem for problem in problems if problem.options]
    options = [option for problem in problems for option in problem.options]
    names = sorted({name for option in options for name in option} | set(prior))
    features = np.array([[option.get(name, 0.0) for name in names] for option in options])
    features = features.reshape(len(options), len(names))
    owners = np.repeat(np.arange(len(problems)), [len(problem.options) for problem in problems])
    right = np.array([each for problem in problems for each in problem.right], bool)
    none_right = np.array([not any(problem.right) for problem in problems])
    importance = np.array([problem.weight for problem in problems])
    start = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: Vector) -> tuple[float, Vector]:
        odds = np.exp(np.clip(features @ weights, -50, 50))
        all_odds = 1 + np.bincount(owners, odds, len(problems))
        right_odds = none_right + np.bincount(owners, odds * right, len(problems))
        slopes = importance[owners] * odds * (1 / all_odds[owners] - right / right_odds[owners])
        drift = weights - start
        value = importance @ np.log(all_odds / right_odds) + penalty * drift @ drift / 2
        return float(value), features.T @ slopes + penalty * drift

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}
