"""The verdict: two small linear models. One chooses among candidate answers, the other says how sure."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from comboqa.errors import ComboQAError
from comboqa.merge.aliases import same_answer
from comboqa.read.evidence import Evidence
from comboqa.read.features import Candidate, candidates
from comboqa.read.fit import Features, may_be_halfway
from comboqa.retrieve.rerank import sigmoid

Weights = Mapping[str, float]

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("verdict.json")


@dataclass(frozen=True)
class Slate:
    """A question's candidates, from the sources alone and with the language model heard."""

    of_sources: Sequence[Candidate]
    of_all: Sequence[Candidate] | None = None

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        return cls(candidates(evidence.of_sources()), candidates(evidence) if evidence.generated else None)


@dataclass(frozen=True)
class Weighing:
    best: Candidate | None
    confidence: float
    chances: Mapping[str, float]
    signs: Features
    """What the confidence was computed from."""


@dataclass(frozen=True)
class Verdict:
    choice: Weights
    """Of a softmax over the candidates and "none of them", whose score is nought."""
    confidence: Weights
    """Of a logistic regression on whether the chosen candidate is right."""
    sources_from: float
    """From this chance for the sources' own choice, an answer that only the model gives is ruled out."""
    answer_from: float
    settled_from: float
    fitted_with: Mapping[str, str]

    @classmethod
    def load(cls, path: str | Path | None = None) -> Self:
        try:
            fields = json.loads(Path(path or SHIPPED).read_bytes())
            if fields.pop("format") != FORMAT_VERSION:
                raise ComboQAError(f"The verdict {path} is from a newer ComboQA. Upgrade, or fit it again.")
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise ComboQAError(
                f"Could not read the verdict {path}. Give a file that `comboqa train verdict` wrote."
            ) from error

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n")

    def settles(self, evidence: Evidence) -> bool:
        """Whether the sources leave no doubt that a second hop or the language model could remove."""
        alone = self.weigh(Slate.of(evidence.of_sources()))
        return alone.confidence >= self.settled_from and not may_be_halfway(alone.signs)

    def weigh(self, slate: Slate, allow_model: bool = False) -> Weighing:
        """The sources are weighed first. The surer they are, the less the model may change."""
        alone = self._choose(slate.of_sources, slate.of_sources)
        if slate.of_all is None:
            return alone
        stated = [each for each in slate.of_all if each.passages]
        # A model whose samples disagree is guessing.
        eligible = [each for each in slate.of_all if each.passages or each.claimed >= 0.5] or slate.of_all
        if alone.best and alone.best.passages:
            if alone.confidence >= self.answer_from:
                spellings = [each for each in stated if same_answer(each.text, alone.best.text)]
                heard = self._choose(slate.of_all, spellings)
                # A model that never saw the sources can confirm them, but its dissent is no evidence.
                return heard if heard.confidence >= alone.confidence else alone
            if alone.signs["chance"] >= self.sources_from and not allow_model:
                eligible = stated
        return self._choose(slate.of_all, eligible)

    def _choose(self, found: Sequence[Candidate], eligible: Sequence[Candidate]) -> Weighing:
        if not eligible:
            return Weighing(None, 0.0, {}, {})
        odds = np.exp([score(self.choice, each.features) for each in found])
        chances: dict[str, float] = {}
        for each, chance in zip(found, (odds / (1 + odds.sum())).tolist(), strict=True):
            chances[each.text] = chances.get(each.text, 0.0) + chance
        best = max(eligible, key=lambda each: (chances[each.text], score(self.choice, each.features)))
        support = sum(chance for text, chance in chances.items() if same_answer(text, best.text))
        signs = best.features | {
            "chance": support,
            "log chance": math.log(support + 1e-3),
            "rivals": sum(chances.values()) - support,
        }
        return Weighing(best, sigmoid(score(self.confidence, signs)), chances, signs)


def score(weights: Weights, features: Features) -> float:
    return float(sum(weights.get(name, 0.0) * value for name, value in features.items()))
