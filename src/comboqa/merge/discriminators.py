"""COMBO's two trained discriminators, as `comboqa train discriminators` saves them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

from comboqa.errors import UsageError
from comboqa.merge.phrasing import with_question_mark, with_title
from comboqa.models.checkpoint import RECORD, description
from comboqa.models.kinds import PairScorer
from comboqa.models.load import load_cross_encoder
from comboqa.records import Passage
from comboqa.retrieve.rerank import sigmoid

Job = Literal["evidentiality", "consistency"]
JOBS: tuple[Job, ...] = get_args(Job)


@dataclass(frozen=True)
class PairTemplate:
    """The two texts that a cross-encoder is shown. The wording belongs to the checkpoint."""

    first: str
    second: str

    def fill(self, question: str, retrieved: Passage, generated: str = "") -> tuple[str, str]:
        fields = {
            "question": with_question_mark(question),
            "retrieved": with_title(retrieved),
            "generated": generated,
        }
        return self.first.format_map(fields), self.second.format_map(fields)


TEMPLATES: Mapping[Job, PairTemplate] = {
    "evidentiality": PairTemplate("{question}", "{retrieved}"),
    "consistency": PairTemplate("{question} {retrieved}", "{generated}"),
}


@dataclass(frozen=True)
class Discriminator:
    network: PairScorer
    template: PairTemplate

    @classmethod
    def load(cls, folder: Path, job: Job) -> Self:
        """A folder that records no template, as one trained elsewhere, is given the paper's."""
        recorded = description(folder, RECORD).get("template")
        return cls(load_cross_encoder(str(folder)), PairTemplate(**recorded) if recorded else TEMPLATES[job])

    def probabilities(self, question: str, pairs: Sequence[tuple[str, Passage]]) -> list[float]:
        texts = [self.template.fill(question, retrieved, generated) for generated, retrieved in pairs]
        return list(map(sigmoid, self.network.score(texts).tolist()))


@dataclass(frozen=True)
class TrainedScorer:
    """The discriminators come as functions, so that each is loaded only when it has something to score."""

    evidence: Callable[[], Discriminator]
    agreement: Callable[[], Discriminator]

    def evidentiality(self, question: str, retrieved: Sequence[Passage]) -> list[float]:
        pairs = [("", passage) for passage in retrieved]
        return self.evidence().probabilities(question, pairs) if pairs else []

    def consistency(self, question: str, pairs: Sequence[tuple[str, Passage]]) -> list[float]:
        return self.agreement().probabilities(question, pairs) if pairs else []


def check_scorer_folder(folder: Path) -> None:
    if missing := [job for job in JOBS if not (folder / job / "config.json").is_file()]:
        lack = f"it has no model in {missing[0]}/" if folder.is_dir() else "there is no such folder"
        raise UsageError(
            f"{str(folder)!r} is not a choice for scorer: {lack}. "
            "Give agreement, llm, or a folder made by `comboqa train discriminators`."
        )
