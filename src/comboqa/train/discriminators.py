"""Train COMBO's evidentiality and consistency discriminators on silver labels."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch

from comboqa.merge.discriminators import JOBS, TEMPLATES, Job
from comboqa.options import DEFAULT_INDEX
from comboqa.stages import Setup, Stages
from comboqa.train.config import Config
from comboqa.train.inputs import apart, inquiry
from comboqa.train.journal import digest
from comboqa.train.judging import binary_figures, judge_scorer
from comboqa.train.labels import Label, Labelled, check_enough, labels_of
from comboqa.train.loop import fit
from comboqa.train.network import Trainee
from comboqa.train.output import Output, Summary, check_vacant
from comboqa.train.processes import device
from comboqa.train.settings import DiscriminatorTraining

logger = logging.getLogger(__name__)

_MAX_TOKENS = 512
_PREDICTED_AT_ONCE = 32
_WARM = "warm-start"


class DiscriminatorObjective:
    figure = "macro-F1"

    def __init__(self, job: Job, settings: DiscriminatorTraining, train: Sequence[Label]) -> None:
        self.trainee, self._template = Trainee(settings, "classification"), TEMPLATES[job]
        self._tokenizer = self.trainee.tokenizer(_MAX_TOKENS)
        # Both classes weigh the same in all, however rare one is.
        counts = Counter(label.positive for label in train)
        self._weights = {positive: len(train) / (2 * count) for positive, count in counts.items()}

    def loss(self, visits: list[tuple[Label, Random]]) -> Any:
        labels = [label for label, _ in visits]
        wanted = torch.tensor([float(label.positive) for label in labels], device=device())
        weights = torch.tensor([self._weights[label.positive] for label in labels], device=device())
        return torch.nn.functional.binary_cross_entropy_with_logits(self._log_odds(labels), wanted, weights)

    def predict(self, lessons: Sequence[Label]) -> list[bool]:
        batches = (lessons[at : at + _PREDICTED_AT_ONCE] for at in range(0, len(lessons), _PREDICTED_AT_ONCE))
        return [said for batch in batches for said in (self._log_odds(batch) > 0).tolist()]

    def judge(self, lessons: Sequence[Label], predictions: list[bool]) -> float:
        outcomes = [(label.positive, said) for label, said in zip(lessons, predictions, strict=True)]
        return binary_figures(outcomes)["macro_f1"]

    def _log_odds(self, labels: Sequence[Label]) -> Any:
        texts = [self._template.fill(each.question, each.retrieved, each.generated) for each in labels]
        logits = torch.stack(self.trainee.encode(self._tokenizer.encode_batch(texts))).float()
        # A classifier has two outputs, the negative class first; a reranker has one.
        return logits[:, 1] - logits[:, 0] if logits.shape[1] > 1 else logits[:, 0]


def train_discriminators(
    train: Sequence[Labelled], dev: Sequence[Labelled], warm: Sequence[Labelled], config: Config, out: Path
) -> dict[Job, Summary]:
    """With `warm`, each learns from those labels first, as the paper's do for WebQuestions."""
    train, warm = apart(train, dev), apart(warm, dev)
    check_enough([*warm, *train], config.mining.min_labels)
    check_vacant(out, [*JOBS, _WARM])
    summaries = {}
    for job in JOBS:
        settings, own, held = config.discriminator(job), labels_of(train, job), labels_of(dev, job)
        if dev and len({label.positive for label in held}) < 2:
            # They would favour the checkpoint that always says the same.
            logger.warning("The dev labels for %s lack a class, so the last weights are kept.", job)
            held = []
        first = labels_of(warm, job)
        if first and own:
            _train(job, first, held, settings, out / _WARM / job)
            settings = settings.model_copy(update={"model": str(out / _WARM / job)})
        summaries[job] = _train(job, own or first, held, settings, out / job)
    return summaries


def _train(
    job: Job, train: Sequence[Label], dev: Sequence[Label], settings: DiscriminatorTraining, out: Path
) -> Summary:
    output = Output(out, [job, digest(train), digest(dev), settings.identity()])
    if output.summary:
        return output.summary
    logger.info("Training the %s discriminator on %s labels.", job, f"{len(train):,}")
    objective = DiscriminatorObjective(job, settings, train)
    summary = fit(objective, train, dev, settings, output.work)
    described = {"template": asdict(TEMPLATES[job])}
    return output.finish(objective.trainee.save, described, settings.model_dump(), summary)


def compare_scorers(labelled: Sequence[Labelled], trained: Path) -> dict[str, Any]:
    """The default scorer's figures, and the trained one's as `--scorer` loads it."""

    def figures(scorer: str | None) -> dict[str, Any]:
        stages = Stages(DEFAULT_INDEX, Setup(scorer=scorer))
        return judge_scorer(
            labelled, lambda question: inquiry(stages, question).scores(evidential_only=False)
        )

    return {"default": figures(None), "trained": figures(str(trained))}
