"""Encoders in float, on a GPU."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Encoding
from torch.nn.utils.rnn import pad_sequence

from comboqa.models.converted import Task
from comboqa.models.kinds import Floats

_BATCH = 64


class TaskHead(torch.nn.Module):  # type: ignore[misc]
    """A transformers encoder that returns the one tensor that its task needs."""

    def __init__(self, model: Any, task: Task) -> None:
        super().__init__()
        self.model, self.task = model, task

    def forward(self, tokens: Any, segments: Any, mask: Any = None) -> Any:
        has_segments = getattr(self.model.config, "type_vocab_size", 0) > 1
        extra = {"token_type_ids": segments} if has_segments else {}
        output = self.model(input_ids=tokens, attention_mask=mask, **extra)
        if self.task == "extraction":
            return torch.stack([output.start_logits, output.end_logits], dim=-1)
        return output.logits if self.task == "classification" else output.last_hidden_state


class TorchEncoder:
    def __init__(self, model: Any, task: Task, device: str) -> None:
        self._head, self._device = TaskHead(model, task).to(device), device

    def run(self, sequences: Sequence[Encoding]) -> list[Floats]:
        outputs: dict[int, Floats] = {}
        # Neighbours in length share a batch, so that little of it is padding.
        order = sorted(range(len(sequences)), key=lambda position: len(sequences[position]))
        for start in range(0, len(order), _BATCH):
            positions = order[start : start + _BATCH]
            batch = [sequences[position] for position in positions]
            tokens, mask = padded([sequence.ids for sequence in batch], self._device)
            segments, _ = padded([sequence.type_ids for sequence in batch], self._device)
            with torch.inference_mode():
                results = self._head(tokens, segments, mask).cpu().numpy()
            for position, sequence, result in zip(positions, batch, results, strict=True):
                outputs[position] = result[: len(sequence)] if result.ndim == 2 else result
        return [outputs[position] for position in range(len(sequences))]


def padded(rows: Sequence[Any], device: str) -> tuple[Any, Any]:
    """Rows of unequal length as one tensor, and the mask of what is not padding."""
    values = pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)
    mask = pad_sequence([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True)
    return values.to(device), mask.to(device)
