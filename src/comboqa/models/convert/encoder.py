"""Any transformers encoder as an int8 graph that reads one unpadded sequence."""

from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper

from comboqa.models.convert.graph import OPSET, Graph
from comboqa.models.converted import Task
from comboqa.models.torch_encoder import TaskHead


def convert_encoder(model: Any, task: Task, target: Path) -> None:
    model.set_attn_implementation("eager")
    tokens = torch.full((1, 16), 100)
    length = {1: torch.export.Dim.DYNAMIC}
    exported = torch.onnx.export(
        TaskHead(model, task).eval(),
        (tokens, torch.zeros_like(tokens)),
        input_names=["tokens", "segments"],
        dynamic_shapes=(length, length),
        opset_version=OPSET,
        verbose=False,
    )
    _quantised(exported.model_proto.graph).save(target / "encoder.onnx")


def _quantised(original: onnx.GraphProto) -> Graph:
    """The same graph, with every product by a weight matrix done in int8."""
    graph = Graph()
    graph.proto.input.extend(original.input)
    graph.proto.output.extend(original.output)
    graph.proto.value_info.extend(original.value_info)
    matrices = {tensor.name: tensor for tensor in original.initializer if len(tensor.dims) == 2}
    for node in original.node:
        if node.op_type == "MatMul" and node.input[1] in matrices:
            graph.int8_product(node.input[0], numpy_helper.to_array(matrices[node.input[1]]))
            graph.proto.node[-1].output[0] = node.output[0]
        else:
            graph.proto.node.append(node)
    used = {name for node in graph.proto.node for name in node.input}
    graph.proto.initializer.extend(tensor for tensor in original.initializer if tensor.name in used)
    return graph
