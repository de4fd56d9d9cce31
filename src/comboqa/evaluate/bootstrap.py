"""How far a mean over questions can be trusted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

RESAMPLES = 2_000
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean in points out of 100, with its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(values: Values) -> Estimate:
    """The percentile bootstrap over questions. Of two methods' differences, it is the paired one."""
    chance, count = np.random.default_rng(0), len(values)
    step = max(1, _DRAWS_AT_ONCE // count)
    means = [
        values[chance.integers(count, size=(min(step, RESAMPLES - done), count))].mean(axis=1)
        for done in range(0, RESAMPLES, step)
    ]
    low, high = np.percentile(np.concatenate(means), [2.5, 97.5])
    return Estimate(points(values.mean()), points(low), points(high))


def points(share: float | np.floating) -> float:
    return round(100 * float(share), 3)
