"""A pretrained model made ready to learn, whole or through LoRA, and saved as an ordinary folder."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Encoding, Tokenizer
from transformers import AutoTokenizer

from comboqa.errors import ComboQAError
from comboqa.models import hub
from comboqa.models.converted import Task
from comboqa.models.pretrained import load_pretrained
from comboqa.models.torch_encoder import TaskHead, padded
from comboqa.train.processes import device
from comboqa.train.settings import Training

# The most that padding may add to a sequence's length.
_PADDING = 1.25


class Trainee:
    def __init__(self, settings: Training, task: Task) -> None:
        self.source, self._task = hub.fetch(settings.model), task
        # A new head and LoRA's matrices start at random.
        torch.manual_seed(settings.seed)
        try:
            self.model = load_pretrained(self.source, task, dropout=settings.dropout, to_train=True)
            self._tokenizer = AutoTokenizer.from_pretrained(self.source)
        except (ComboQAError, OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise ComboQAError(f"Could not load the model {settings.model}: {cause}") from error
        if settings.gradient_checkpointing:
            self.model.activation_checkpointing_enable({"use_reentrant": False})
        self._adapted = _with_lora(self.model, task, settings.lora_rank) if settings.lora_rank else None
        if task == "embedding" and getattr(self.model, "pooler", None):
            # It is never used, and distributed training would wait for its gradient.
            self.model.pooler.requires_grad_(False)
        self.model.to(device())

    def tokenizer(self, max_tokens: int | None = None) -> Tokenizer:
        """A copy of the tokenizer, as inference sees it."""
        tokenizer = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        if max_tokens:
            tokenizer.enable_truncation(min(max_tokens, self.model.config.max_position_embeddings))
        else:
            tokenizer.no_truncation()
        return tokenizer

    def encode(self, sequences: Sequence[Encoding]) -> list[Any]:
        """An encoder's output for each sequence: a row a token, or a classifier's logits."""
        head = TaskHead(self.model, self._task)

        def run(positions: list[int], tokens: Any, mask: Any) -> Any:
            segments, _ = padded([sequences[position].type_ids for position in positions], device())
            return head(tokens, segments, mask)

        return run_by_length([sequence.ids for sequence in sequences], run)

    def save(self, folder: Path) -> None:
        """LoRA is merged in, so that loading needs neither peft nor the starting model."""
        (self._adapted.merge_and_unload() if self._adapted else self.model).save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)


def _with_lora(model: Any, task: Task, rank: int) -> Any:
    """It changes the model in place. The wrapper that it returns is needed only to merge."""
    from peft import LoraConfig, get_peft_model

    # Under SEQ_CLS the classifier's head learns in full.
    kind = "SEQ_CLS" if task == "classification" else None
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type=kind)
    return get_peft_model(model, config)


def run_by_length(rows: Sequence[Any], run: Callable[[list[int], Any, Any], Any]) -> list[Any]:
    """The unpadded output for each row. `run` takes the positions, values and mask of rows of like length."""
    outputs = {}
    for positions in _like_lengths([len(row) for row in rows]):
        results = run(positions, *padded([rows[position] for position in positions], device()))
        for position, result in zip(positions, results, strict=True):
            outputs[position] = result[: len(rows[position])] if result.ndim == 2 else result
    return [outputs[position] for position in range(len(rows))]


def _like_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    group: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and lengths[position] > _PADDING * lengths[group[0]]:
            yield group
            group = []
        group.append(position)
    if group:
        yield group
