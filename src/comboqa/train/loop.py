"""The one training loop: accumulation, several processes, checkpoints, and the best weights on dev."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Generic, Protocol, TypeVar

import torch

from comboqa.errors import ComboQAError
from comboqa.progress import progress
from comboqa.train.network import Trainee
from comboqa.train.output import CHECKPOINT, Summary
from comboqa.train.processes import accelerator, device, is_main, map_shared, share
from comboqa.train.schedule import Schedule
from comboqa.train.settings import Training

logger = logging.getLogger(__name__)

_BF16_INSTRUCTIONS = ("avx512_bf16", "amx_bf16", "bf16")

Lesson = TypeVar("Lesson")
Predict = Callable[[Sequence[Lesson]], list[Any]]


class Objective(Protocol[Lesson]):
    """What sets one trainer apart from the others."""

    @property
    def trainee(self) -> Trainee: ...

    @property
    def figure(self) -> str:
        """The name of what `judge` gives."""
        ...

    def loss(self, visits: list[tuple[Lesson, Random]]) -> Any:
        """The mean over the visits. Whatever is drawn for a lesson is drawn from the generator beside it."""
        ...

    def predict(self, lessons: Sequence[Lesson]) -> list[Any]: ...

    def judge(self, lessons: Sequence[Lesson], predictions: list[Any]) -> float:
        """Higher is better."""
        ...


def fit(
    objective: Objective[Lesson],
    train: Sequence[Lesson],
    dev: Sequence[Lesson],
    settings: Training,
    work: Path,
    predict_before: Predict[Lesson] | None = None,
) -> Summary:
    """Train, or go on from the checkpoint in `work`. The model is left with the weights to keep.

    `predict_before` is for a starting model that is used otherwise than the trained one will be.
    """
    run = _Run(objective, train, dev, settings, work / CHECKPOINT)
    try:
        return run.complete(predict_before or objective.predict)
    except torch.OutOfMemoryError:
        raise ComboQAError(
            "Training ran out of memory. Run the command again with a smaller micro_batch or with "
            "gradient_checkpointing=true, and it goes on from its last checkpoint."
        ) from None


def precision(bf16: bool) -> Any:
    """On a CPU with no instructions for it, bf16 is many times slower than float, and is left off."""
    kind = torch.device(device()).type
    is_fast = kind != "cpu" or any(map(torch.cpu.get_capabilities().get, _BF16_INSTRUCTIONS))
    return torch.autocast(kind, torch.bfloat16, enabled=bf16 and is_fast)


class _Loss(torch.nn.Module):  # type: ignore[misc]
    """Distributed training needs all of a pass's calls to the model inside one call to a module."""

    def __init__(self, objective: Objective[Any], bf16: bool) -> None:
        super().__init__()
        self.model, self._loss, self._bf16 = objective.trainee.model, objective.loss, bf16

    def forward(self, visits: list[tuple[Any, Random]]) -> Any:
        with precision(self._bf16):
            return self._loss(visits)


@dataclass
class _State:
    step: int = 0
    losses: list[float] = field(default_factory=list)
    """Since the last pause."""
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Any] = field(default_factory=dict)


class _Run(Generic[Lesson]):
    def __init__(
        self,
        objective: Objective[Lesson],
        train: Sequence[Lesson],
        dev: Sequence[Lesson],
        settings: Training,
        checkpoint: Path,
    ) -> None:
        self._objective, self._train, self._dev = objective, train, dev
        self._settings, self._checkpoint = settings, checkpoint
        self._schedule = Schedule.plan(settings, len(train), accelerator().num_processes)
        self._model = objective.trainee.model
        self._weights = {name: each for name, each in self._model.named_parameters() if each.requires_grad}
        matrices = [each for each in self._weights.values() if each.ndim > 1]
        others = [each for each in self._weights.values() if each.ndim <= 1]
        self._optimizer = torch.optim.AdamW(
            [{"params": matrices}, {"params": others, "weight_decay": 0.0}],
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self._state = self._resumed() if checkpoint.is_file() else _State()
        self._loss = accelerator().prepare_model(_Loss(objective, settings.bf16), device_placement=False)

    def complete(self, predict_before: Predict[Lesson]) -> Summary:
        state, schedule = self._state, self._schedule
        if self._dev and not state.history:
            state.history.append({"step": 0, "dev": self._dev_figure(predict_before)})
        saved_at = time.monotonic()
        with progress("Training", schedule.steps) as advance:
            advance(state.step)
            for step in range(state.step, schedule.steps):
                state.losses.append(self._update(step))
                state.step = step + 1
                if schedule.pauses_after(step):
                    self._pause()
                if is_main() and time.monotonic() - saved_at >= 60 * self._settings.checkpoint_minutes:
                    self._save()
                    saved_at = time.monotonic()
                advance(1)
        self._model.load_state_dict(state.best_weights, strict=False)
        self._model.eval()
        accelerator().free_memory()
        return self._summary()

    def _update(self, step: int) -> float:
        schedule, seed, group = self._schedule, self._settings.seed, accelerator()
        self._model.train()
        torch.manual_seed(Random(f"{seed} {step} {group.process_index}").getrandbits(63))
        visits = [
            (self._train[schedule.example(visit)], Random(f"{seed} {visit}"))
            for visit in share(schedule.visits(step))
        ]
        size, total = self._settings.micro_batch or len(visits), torch.zeros((), device=device())
        for start in range(0, len(visits), size):
            part = visits[start : start + size]
            with group.no_sync(self._loss) if start + size < len(visits) else nullcontext():
                loss = self._loss(part) * len(part) / len(visits)
                loss.backward()
            total += loss.detach()
        if not math.isfinite(torch.nn.utils.clip_grad_norm_(self._weights.values(), self._settings.clip)):
            raise ComboQAError(f"Training diverged at step {step + 1}. Lower the learning rate.")
        for parameters in self._optimizer.param_groups:
            parameters["lr"] = schedule.rate(step)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(group.reduce(total, "mean"))

    def _pause(self) -> None:
        state = self._state
        entry = {"step": state.step, "loss": sum(state.losses) / len(state.losses)}
        report = f"Step {state.step:,} of {self._schedule.steps:,}: loss {entry['loss']:.3f}"
        if self._dev:
            entry["dev"] = self._dev_figure(self._objective.predict)
            report += f", dev {self._objective.figure} {100 * entry['dev']:.1f}"
            if not state.best or entry["dev"] >= state.best["dev"]:
                state.best, state.best_weights = entry, _copied(self._weights)
        state.history.append(entry)
        state.losses.clear()
        logger.info("%s", report)

    def _dev_figure(self, predict: Predict[Lesson]) -> float:
        self._model.eval()
        with torch.no_grad(), precision(self._settings.bf16):
            return self._objective.judge(self._dev, map_shared(predict, self._dev))

    def _summary(self) -> Summary:
        state = self._state
        summary: Summary = {"examples": len(self._train), "steps": state.step, "history": state.history}
        if self._dev:
            summary["dev"] = {
                "figure": self._objective.figure,
                "examples": len(self._dev),
                "before": state.history[0]["dev"],
                "after": state.best["dev"],
                "step": state.best["step"],
            }
        return summary

    def _save(self) -> None:
        saved = {
            "weights": {name: each.detach() for name, each in self._weights.items()},
            "optimizer": self._optimizer.state_dict(),
            "state": vars(self._state),
        }
        self._checkpoint.parent.mkdir(parents=True, exist_ok=True)
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(saved, partial)
        partial.replace(self._checkpoint)

    def _resumed(self) -> _State:
        saved = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        self._model.load_state_dict(saved["weights"], strict=False)
        self._optimizer.load_state_dict(saved["optimizer"])
        logger.info("Resuming after step %s.", f"{saved['state']['step']:,}")
        return _State(**saved["state"])


def _copied(weights: dict[str, Any]) -> dict[str, Any]:
    return {name: each.detach().to("cpu", copy=True) for name, each in weights.items()}
