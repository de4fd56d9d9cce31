"""T5 in int8, on the CPU. `convert/t5.py` describes the three graphs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from comboqa.models.kinds import Floats, Tokens, View, Written
from comboqa.models.runtime import Session, map_on_cores, open_session
from comboqa.parallel import thread_count

Integers = NDArray[np.int64]

_HIDDEN = np.float32(-1e9)


@dataclass(frozen=True)
class _Shape:
    buckets: int
    max_distance: int
    heads: int
    width: int
    start: int
    end: int


def distance_buckets(distances: Integers, buckets: int, max_distance: int) -> Integers:
    """T5's buckets of distance: exact for the nearer half, logarithmic beyond."""
    exact = buckets // 2
    scaled = np.log(np.maximum(distances, 1) / exact) / np.log(max_distance / exact) * (buckets - exact)
    far = np.minimum(exact + (scaled + 1e-9).astype(np.int64), buckets - 1)
    return np.where(distances < exact, distances, far)


class OnnxT5:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._shape = _Shape(
            buckets=config["relative_attention_num_buckets"],
            max_distance=config.get("relative_attention_max_distance", 128),
            heads=config["num_heads"],
            width=config["d_kv"],
            start=config.get("decoder_start_token_id", 0),
            end=config["eos_token_id"],
        )
        self._encoder = open_session(folder / "encoder.onnx", threads=1)
        self._memory = open_session(folder / "memory.onnx", thread_count())
        self._decoder = open_session(folder / "decoder.onnx", thread_count())

    def encode(self, units: Sequence[Tokens]) -> list[Floats]:
        return map_on_cores(self._encode_one, units)

    def _encode_one(self, unit: Tokens) -> Floats:
        positions, half = np.arange(len(unit)), self._shape.buckets // 2
        ahead = positions[None, :] - positions[:, None]
        buckets = distance_buckets(positions, half, self._shape.max_distance)[abs(ahead)] + half * (ahead > 0)
        states: Floats = self._encoder.run(None, {"tokens": np.array(unit, np.int64), "buckets": buckets})[0]
        return states

    def decoder(self, states: Sequence[Floats]) -> "OnnxDecoder":
        names = [output.name for output in self._memory.get_outputs()]
        memory = dict(zip(names, self._memory.run(None, {"states": np.concatenate(states)}), strict=True))
        return OnnxDecoder(self._decoder, self._shape, memory, [len(rows) for rows in states])


class OnnxDecoder:
    def __init__(
        self, session: Session, shape: _Shape, memory: dict[str, Floats], lengths: list[int]
    ) -> None:
        self._session, self._shape, self._memory = session, shape, memory
        self._unit_of_state = np.repeat(np.arange(len(lengths)), lengths)

    def generate(self, views: Sequence[View], max_tokens: int, avoid: int | None = None) -> list[Written]:
        run = _Run(self._session, self._shape, self._memory, self._masks(views))
        written: list[list[int]] = [[] for _ in views]
        totals, avoided = np.zeros((2, len(views)))
        active = np.arange(len(views))
        tokens = np.full(len(views), self._shape.start)
        for position in range(max_tokens):
            log_probabilities = run.step(tokens, active, np.full(len(active), position))
            if position == 0 and avoid is not None:
                avoided = np.exp(log_probabilities[:, avoid])
                log_probabilities[:, avoid] = _HIDDEN
            tokens = log_probabilities.argmax(axis=1)
            totals[active] += log_probabilities[np.arange(len(active)), tokens]
            for reading, token in zip(active, tokens, strict=True):
                written[reading].append(int(token))
            unfinished = tokens != self._shape.end
            active, tokens = active[unfinished], tokens[unfinished]
            if not len(active):
                break
        return list(map(Written, written, totals.tolist(), avoided.tolist()))

    def score(self, views: Sequence[View], targets: Sequence[Tokens]) -> list[float]:
        run = _Run(self._session, self._shape, self._memory, self._masks(views))
        owners = np.repeat(np.arange(len(targets)), [len(target) for target in targets])
        positions = np.concatenate([np.arange(len(target)) for target in targets])
        expected = np.concatenate([np.array(target) for target in targets])
        tokens = np.where(positions == 0, self._shape.start, np.roll(expected, 1))
        chosen = run.step(tokens, owners, positions)[np.arange(len(expected)), expected]
        return list(np.bincount(owners, chosen).tolist())

    def _masks(self, views: Sequence[View]) -> Floats:
        """Added to attention scores. A unit that a view holds twice weighs twice, as if encoded twice."""
        units = self._unit_of_state[-1] + 1
        copies = np.stack([np.bincount(view, minlength=units) for view in views])
        masks = np.where(copies > 0, np.log(np.maximum(copies, 1)), _HIDDEN).astype(np.float32)
        return masks[:, self._unit_of_state]


class _Run:
    """The tokens that the decoder has seen so far, for several readings at once."""

    def __init__(self, session: Session, shape: _Shape, memory: dict[str, Floats], masks: Floats) -> None:
        self._session, self._shape, self._memory, self._masks = session, shape, memory, masks
        self._owners = self._positions = np.zeros(0, np.int64)
        no_values = np.zeros((shape.heads, 0, shape.width), np.float32)
        self._past = {
            f"past_{output.name}": no_values.mT if output.name.startswith("keys") else no_values
            for output in session.get_outputs()[:-1]
        }

    def step(self, tokens: Integers, owners: Integers, positions: Integers) -> Floats:
        """The log-probabilities of what follows each token. `owners` says whose reading each belongs to."""
        self._owners = np.concatenate([self._owners, owners])
        self._positions = np.concatenate([self._positions, positions])
        behind = positions[:, None] - self._positions[None, :]
        visible = (owners[:, None] == self._owners[None, :]) & (behind >= 0)
        feed = {
            "tokens": tokens,
            "buckets": distance_buckets(np.maximum(behind, 0), self._shape.buckets, self._shape.max_distance),
            "own_mask": np.where(visible, np.float32(0), _HIDDEN),
            "memory_mask": self._masks[owners],
        }
        outputs: list[Floats] = self._session.run(None, feed | self._past | self._memory)
        self._past = dict(zip(self._past, outputs[:-1], strict=True))
        return outputs[-1]
