"""Train a Fusion-in-Decoder reader on any method's input."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import regex
import torch
from transformers.modeling_outputs import BaseModelOutput

from comboqa.errors import ComboQAError
from comboqa.evaluate.datasets import Example
from comboqa.evaluate.metrics import has_pattern
from comboqa.models.checkpoint import RECORD, description
from comboqa.models.torch_encoder import padded
from comboqa.models.torch_t5 import TorchT5
from comboqa.options import PaperMethod
from comboqa.read.fid import FidReader
from comboqa.read.reader import Reader
from comboqa.read.template import INSTRUCTION, PAPER, Template
from comboqa.records import Unit
from comboqa.train.inputs import Inputs, apart
from comboqa.train.journal import Journal, digest
from comboqa.train.loop import fit
from comboqa.train.network import Trainee, run_by_length
from comboqa.train.output import Output, Summary
from comboqa.train.processes import device
from comboqa.train.settings import ReaderTraining

logger = logging.getLogger(__name__)

_ANSWER_TOKENS = 32


@dataclass(frozen=True)
class Lesson:
    example: Example
    units: Sequence[Unit]

    def targets(self) -> list[str]:
        """The answers to draw from. Lists of aliases are noisy, so those in the passages are preferred."""
        example = self.example
        if isinstance(target := example.record.get("target"), str) and target.strip():
            return [target]
        text = "\n".join(
            f"{unit.retrieved.text if unit.retrieved else ''}\n{unit.generated or ''}" for unit in self.units
        )
        if example.regex:
            patterns = [pattern for pattern in example.answers if has_pattern(text, [pattern])]
            return [
                match[0] for pattern in patterns if (match := regex.search(pattern, text, regex.I | regex.M))
            ]
        return [answer for answer in example.answers if answer in text] or list(example.answers)

    def answer(self, reader: Reader) -> str:
        return reader.open(self.example.question.text).read([self.units])[0].answer if self.units else ""


class ReaderObjective:
    figure = "exact match"

    def __init__(self, settings: ReaderTraining) -> None:
        self.trainee = Trainee(settings, "seq2seq")
        template = replace(PAPER, passage_tokens=settings.passage_tokens)
        # The reader that `ask` uses builds the input, so training cannot drift from it.
        self.reader = FidReader(TorchT5(self.trainee.model, device()), self.trainee.tokenizer(), template)

    def loss(self, visits: list[tuple[Lesson, Random]]) -> Any:
        model, reader = self.trainee.model, self.reader
        units = [reader.tokens(each.example.question.text, unit) for each, _ in visits for unit in each.units]
        encoded = iter(self._encode(units))
        states, mask = padded(
            [torch.cat([next(encoded) for _ in each.units]) for each, _ in visits], device()
        )
        targets = [reader.tokenizer.encode(chance.choice(each.targets())).ids for each, chance in visits]
        tokens, present = padded([target[:_ANSWER_TOKENS] for target in targets], device())
        logits = model(
            encoder_outputs=BaseModelOutput(last_hidden_state=states),
            attention_mask=mask,
            decoder_input_ids=model.prepare_decoder_input_ids_from_labels(tokens),
            use_cache=False,
        ).logits
        losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten(), reduction="none")
        # Each question counts once, so that the result does not depend on how a batch is split.
        return ((losses.view_as(tokens) * present).sum(dim=1) / present.sum(dim=1)).mean()

    def predict(self, lessons: Sequence[Lesson]) -> list[str]:
        return [lesson.answer(self.reader) for lesson in lessons]

    def predict_before(self, lessons: Sequence[Lesson]) -> list[str]:
        """In the starting model's own wording, as `ask` would use it. A new one would flatter training."""
        recorded = description(self.trainee.source, RECORD).get("template")
        template = Template(**recorded) if recorded else INSTRUCTION
        reader = FidReader(self.reader.network, self.reader.tokenizer, template)
        return [lesson.answer(reader) for lesson in lessons]

    def judge(self, lessons: Sequence[Lesson], predictions: list[str]) -> float:
        return fmean(each.example.is_right(said) for each, said in zip(lessons, predictions, strict=True))

    def _encode(self, units: Sequence[Sequence[int]]) -> list[Any]:
        encoder = self.trainee.model.encoder

        def run(positions: list[int], vectors: Any, mask: Any) -> Any:
            return encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state

        # One look-up serves all units, since each makes a gradient as large as the vocabulary.
        tokens = torch.tensor([token for unit in units for token in unit], device=device())
        return run_by_length(encoder.get_input_embeddings()(tokens).split(list(map(len, units))), run)


def train_reader(
    train: Sequence[Example],
    dev: Sequence[Example],
    inputs: Inputs,
    method: PaperMethod,
    settings: ReaderTraining,
    out: Path,
    journal: Journal | None = None,
) -> Summary:
    """An example that `train` holds five times is up-sampled five times. Its passages are gathered once."""
    train = apart(train, dev)
    questions = digest(train), digest(dev), inputs.identity(method), method
    output = Output(out, [*questions, settings.identity()])
    if output.summary:
        return output.summary
    objective, journal = ReaderObjective(settings), journal or Journal(output.work)
    everything = lessons_of([*train, *dev], inputs, journal, method, settings.seed)
    usable = [lesson for lesson in everything[: len(train)] if lesson.units and lesson.targets()]
    if not usable:
        raise ComboQAError(
            f"No question has passages for the method {method!r}. "
            "Fill `ctxs` and `generated`, or leave them out."
        )
    if len(usable) < len(train):
        logger.warning(
            "Left out %d of %d questions with no passage or no answer in words.",
            len(train) - len(usable),
            len(train),
        )
    logger.info("Training a reader for the method %s on %s questions.", method, f"{len(usable):,}")
    summary = fit(
        objective, usable, everything[len(train) :], settings, output.work, objective.predict_before
    )
    described = {"template": asdict(objective.reader.template), "method": method}
    return output.finish(objective.trainee.save, described, settings.model_dump(), summary)


def lessons_of(
    examples: Sequence[Example], inputs: Inputs, journal: Journal, method: PaperMethod, seed: int
) -> list[Lesson]:
    gathered = inputs.gather(examples, journal, method)
    return list(map(Lesson, gathered, inputs.units(gathered, journal, method, seed)))
