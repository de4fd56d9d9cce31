"""A stock causal model in float, on a GPU."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from comboqa.models.writing import Writing

_BATCH_TOKENS = 16_384


class TorchCausal:
    def __init__(self, model: Any, device: str) -> None:
        self._model, self._device = model.to(device), device
        # transformers renamed this argument within version 5.
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"

    def write(self, writings: Sequence[Writing]) -> Iterator[int]:
        longest = max((len(writing.job.prompt) + writing.job.max_tokens for writing in writings), default=1)
        size = max(1, _BATCH_TOKENS // longest)
        for start in range(0, len(writings), size):
            batch = writings[start : start + size]
            self._write_together(batch)
            yield from range(start, start + len(batch))

    def _write_together(self, writings: Sequence[Writing]) -> None:
        prompts = [torch.tensor(writing.job.prompt, device=self._device) for writing in writings]
        tokens = torch.nn.utils.rnn.pad_sequence(
            prompts, batch_first=True, padding_value=-1, padding_side="left"
        )
        mask, tokens = (tokens >= 0).long(), tokens.clamp(min=0)
        cache = {self._cache_argument: DynamicCache(config=self._model.config)}
        while not all(writing.done for writing in writings):
            with torch.inference_mode():
                output = self._model(
                    input_ids=tokens,
                    attention_mask=mask,
                    position_ids=(mask.cumsum(dim=1) - 1).clamp(min=0)[:, -tokens.shape[1] :],
                    use_cache=True,
                    logits_to_keep=1,
                    **cache,
                )
            for writing, logits in zip(writings, output.logits[:, -1].float().cpu().numpy(), strict=True):
                if not writing.done:
                    writing.advance(logits)
            tokens = torch.tensor([writing.tokens[-1:] or [0] for writing in writings], device=self._device)
            mask = torch.cat([mask, torch.ones_like(tokens)], dim=1)
