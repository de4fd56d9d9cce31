"""What each step of a run does. It depends on the step's number alone, so resuming needs no other state."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from comboqa.train.settings import Training


@dataclass(frozen=True)
class Schedule:
    settings: Training
    examples: int
    batch_size: int
    steps: int

    @classmethod
    def plan(cls, settings: Training, examples: int, processes: int) -> Self:
        """The batch is no larger than the data needs, and every process has an equal share of it."""
        batch_size = math.ceil(min(settings.batch_size, examples) / processes) * processes
        steps = settings.steps or math.ceil(settings.epochs * examples / batch_size)
        return cls(settings, examples, batch_size, steps)

    def visits(self, step: int) -> range:
        """Visits to examples are numbered on through the epochs. Steps count from 0."""
        return range(step * self.batch_size, (step + 1) * self.batch_size)

    def example(self, visit: int) -> int:
        epoch, place = divmod(visit, self.examples)
        return int(_shuffled(self.settings.seed, epoch, self.examples)[place])

    def rate(self, step: int) -> float:
        """It rises in a line, then falls in one."""
        settings = self.settings
        rising = int(settings.warmup * self.steps)
        if step < rising:
            return settings.learning_rate * (step + 1) / (rising + 1)
        fallen = (step - rising) / (self.steps - rising)
        return settings.learning_rate * (1 - fallen * (1 - settings.final_rate))

    def pauses_after(self, step: int) -> bool:
        """Whether to report, and to look at the dev set."""
        every = self.settings.dev_every or math.ceil(self.examples / self.batch_size)
        return (step + 1) % every == 0 or step + 1 == self.steps


@lru_cache(maxsize=2)
def _shuffled(seed: int, epoch: int, examples: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(examples)
