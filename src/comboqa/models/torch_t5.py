"""Stock T5 in float, on a GPU. Fusion-in-Decoder needs only its public `encoder_outputs` argument."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from comboqa.models.kinds import Floats, Tokens, View, Written
from comboqa.models.torch_encoder import padded

# Each view has its own keys and values, 200 kB a token in T5-large, and mining asks for a hundred views.
_STATES_AT_ONCE = 32_000


class TorchT5:
    def __init__(self, model: Any, device: str) -> None:
        self._model, self._device = model.to(device), device

    def encode(self, units: Sequence[Tokens]) -> list[Floats]:
        if not units:
            return []
        tokens, mask = padded(units, self._device)
        with torch.inference_mode():
            states = (
                self._model.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state.cpu().numpy()
            )
        return [rows[: len(unit)] for rows, unit in zip(states, units, strict=True)]

    def decoder(self, states: Sequence[Floats]) -> "TorchDecoder":
        return TorchDecoder(self._model, self._device, states)


class TorchDecoder:
    def __init__(self, model: Any, device: str, states: Sequence[Floats]) -> None:
        self._model, self._device, self._states = model, device, states

    def generate(self, views: Sequence[View], max_tokens: int, avoid: int | None = None) -> list[Written]:
        longest = max(sum(len(self._states[unit]) for unit in view) for view in views)
        size = max(_STATES_AT_ONCE // longest, 1)
        batches = (views[start : start + size] for start in range(0, len(views), size))
        return [written for batch in batches for written in self._generate(batch, max_tokens, avoid)]

    def _generate(self, views: Sequence[View], max_tokens: int, avoid: int | None) -> list[Written]:
        with torch.inference_mode():
            output = self._model.generate(
                **self._fused(views),
                max_new_tokens=max_tokens,
                do_sample=False,
                num_beams=1,
                begin_suppress_tokens=None if avoid is None else [avoid],
                output_logits=True,
                return_dict_in_generate=True,
            )
        tokens = output.sequences[:, 1:]
        chosen = _chosen(torch.stack(output.logits, dim=1), tokens)
        end = self._model.config.eos_token_id
        results = []
        for row, log_probabilities, first in zip(tokens.tolist(), chosen, output.logits[0], strict=True):
            length = row.index(end) + 1 if end in row else len(row)
            avoided = 0.0 if avoid is None else float(first.softmax(dim=-1)[avoid])
            results.append(Written(row[:length], float(log_probabilities[:length].sum()), avoided))
        return results

    def score(self, views: Sequence[View], targets: Sequence[Tokens]) -> list[float]:
        labels, mask = padded(targets, self._device)
        with torch.inference_mode():
            logits = self._model(**self._fused(views), labels=labels).logits
        return list((_chosen(logits, labels) * mask).sum(dim=1).tolist())

    def _fused(self, views: Sequence[View]) -> dict[str, Any]:
        joined = [np.concatenate([self._states[unit] for unit in view]) for view in views]
        states, mask = padded(joined, self._device)
        return {"encoder_outputs": BaseModelOutput(last_hidden_state=states), "attention_mask": mask}


def _chosen(logits: Any, tokens: Any) -> Any:
    return logits.log_softmax(dim=-1).gather(-1, tokens[..., None])[..., 0]
