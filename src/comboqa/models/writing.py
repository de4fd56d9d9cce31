"""Choosing a causal model's tokens, whichever runtime computes the logits."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from comboqa.models.kinds import Floats

_LONGEST_CONTEXT = 8192
# Tokens less likely than this share of the best one are never drawn: small models derail on them.
_MIN_P = 0.05
_ALTERNATIVES = 10


def context_length(config: Mapping[str, Any]) -> int:
    """How many tokens a prompt and its reply may hold together."""
    window = config.get("sliding_window") if config.get("use_sliding_window", True) else None
    return int(min(filter(None, (config.get("max_position_embeddings"), window, _LONGEST_CONTEXT))))


@dataclass(frozen=True)
class Job:
    """A prompt to continue."""

    prompt: tuple[int, ...]
    shared: int
    """How many of its first tokens other prompts are likely to start with."""
    max_tokens: int
    temperature: float = 0.0
    sample: int = 0
    scored: bool = False
    """Whether to keep probabilities, which costs a softmax a token."""


class Writing:
    """One continuation under way. Its randomness comes from the job alone, never from the batch."""

    def __init__(self, job: Job, ends: frozenset[int]) -> None:
        self.job, self._ends = job, ends
        self._random = np.random.default_rng([job.sample, *job.prompt])
        self.tokens: list[int] = []
        self.ended = False
        self.log_probability = 0.0
        self.openings: dict[int, float] = {}
        """The likeliest first tokens, with their probabilities."""

    @property
    def done(self) -> bool:
        return self.ended or len(self.tokens) >= self.job.max_tokens

    def advance(self, logits: Floats) -> None:
        token = self._draw(logits) if self.job.temperature else int(logits.argmax())
        if self.job.scored:
            weights = np.exp(logits - logits.max())
            probabilities = weights / weights.sum()
            self.log_probability += math.log(probabilities[token])
            if not self.tokens:
                best = np.argsort(-logits)[:_ALTERNATIVES]
                self.openings = dict(zip(best.tolist(), probabilities[best].tolist(), strict=True))
        if token in self._ends:
            self.ended = True
        else:
            self.tokens.append(token)

    def _draw(self, logits: Floats) -> int:
        peak = logits.max()
        allowed = np.flatnonzero(logits >= peak + self.job.temperature * math.log(_MIN_P))
        bounds = np.cumsum(np.exp((logits[allowed] - peak) / self.job.temperature), dtype=np.float64)
        return int(allowed[np.searchsorted(bounds, self._random.random() * bounds[-1])])


class CausalNetwork(Protocol):
    def write(self, writings: Sequence[Writing]) -> Iterator[int]:
        """Advance each writing until it is done, and yield its position then."""
        ...
