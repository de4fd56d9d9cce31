"""Writing ONNX graphs, with int8 matrix products."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from comboqa.models.kinds import Floats

OPSET = 23
FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64


class Graph:
    """A graph under construction. Values are known by their names."""

    def __init__(self) -> None:
        self.proto = onnx.GraphProto(name="comboqa")
        self._numbers = count()
        self._quantised: dict[str, tuple[str, str]] = {}

    def input(self, name: str, element: int, shape: Sequence[int | str]) -> str:
        self.proto.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self.proto.node.append(helper.make_node("Identity", [value], [name]))
        self.proto.output.append(helper.make_tensor_value_info(name, FLOAT, None))

    def constant(self, value: ArrayLike) -> str:
        name = f"constant{next(self._numbers)}"
        self.proto.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.ops(operator, 1, *inputs, **attributes)[0]

    def ops(self, operator: str, outputs: int, *inputs: str, **attributes: Any) -> list[str]:
        """An operator with several outputs."""
        names = [f"{operator}{next(self._numbers)}" for _ in range(outputs)]
        self.proto.node.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.constant(np.array(shape, np.int64)))

    def int8_product(self, rows: str, weight: Floats) -> str:
        """`rows @ weight`, with a scale for each row of activations and each column of weights.

        One scale for all activations, which is what stock dynamic quantisation uses, halves T5's exact match
        and lets a token's result depend on whatever else is in the batch.
        """
        if rows not in self._quantised:
            peaks = self.op("ReduceMax", self.op("Abs", rows), self.constant(np.array([-1], np.int64)))
            peaks = self.op("Add", peaks, self.constant(np.float32(1e-12)))
            scaled = self.op("Mul", rows, self.op("Reciprocal", peaks))
            self._quantised[rows] = self.op("QuantizeLinear", scaled, *self._step_and_zero()), peaks
        integers, peaks = self._quantised[rows]
        steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / np.float32(127)
        step, zero = self._step_and_zero()
        product = self.op(
            "MatMulIntegerToFloat",
            integers,
            self.constant(np.rint(weight / steps).astype(np.int8)),
            step,
            self.constant(steps),
            zero,
            domain="com.microsoft",
        )
        return self.op("Mul", product, peaks)

    def _step_and_zero(self) -> tuple[str, str]:
        return self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))

    def save(self, path: Path) -> None:
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        model = onnx.ModelProto(ir_version=11, opset_import=opsets)
        model.graph.CopyFrom(self.proto)
        # Weights in a file of their own are mapped rather than parsed, and may pass protobuf's 2 GB.
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")
