"""Encoders in int8, on the CPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from comboqa.models.kinds import Floats
from comboqa.models.runtime import map_on_cores, open_session


class OnnxEncoder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "encoder.onnx", threads=1)
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def run(self, sequences: Sequence[Encoding]) -> list[Floats]:
        return map_on_cores(self._run_one, sequences)

    def _run_one(self, sequence: Encoding) -> Floats:
        given = {"tokens": sequence.ids, "segments": sequence.type_ids}
        feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
        output: Floats = self._session.run(None, feed)[0][0]
        return output
