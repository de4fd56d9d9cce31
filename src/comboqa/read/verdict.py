"""The verdict: a small linear model that chooses among candidate answers and says how sure it is."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from comboqa.errors import ComboQAError
from comboqa.merge.aliases import same_answer
from comboqa.read.evidence import Evidence
from comboqa.read.features import Candidate, Features, candidates

Weights = Mapping[str, float]

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("verdict.json")


@dataclass(frozen=True)
class Weighing:
    best: Candidate | None
    confidence: float
    chances: Mapping[str, float]


@dataclass(frozen=True)
class Verdict:
    choice: Weights
    """Of a softmax over the candidates and "none of them", whose score is nought."""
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
        return self.weigh(evidence).confidence >= self.settled_from

    def weigh(self, evidence: Evidence) -> Weighing:
        found = candidates(evidence)
        if not found:
            return Weighing(None, 0.0, {})
        chances = choice_chances(self.choice, found)
        best = found[int(np.argmax(chances))]
        confidence = sum(
            c for each, c in zip(found, chances, strict=True) if same_answer(each.text, best.text)
        )
        return Weighing(best, confidence, {each.text: c for each, c in zip(found, chances, strict=True)})


def score(weights: Weights, features: Features) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def choice_chances(weights: Weights, found: Sequence[Candidate]) -> list[float]:
    odds = np.exp([score(weights, candidate.features) for candidate in found])
    return list((odds / (1 + odds.sum())).tolist())
