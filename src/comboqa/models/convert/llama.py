"""A Llama-family model as one graph, which serves both for reading a prompt and for writing a token.

Keys and values are updated in place in buffers that the caller owns, and only the last position gets logits.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from scipy.linalg import hadamard

from comboqa.errors import ComboQAError
from comboqa.models.convert.graph import FLOAT, INT64, Graph
from comboqa.models.kinds import Floats
from comboqa.models.writing import context_length

_FAMILIES = ("llama", "mistral", "qwen2")
_MIXED_CHANNELS = 64


def convert_llama(model: Any, target: Path) -> None:
    config = model.config
    if config.model_type not in _FAMILIES or config.hidden_act != "silu":
        raise ComboQAError(
            f"it is a {config.model_type} model, and the embedded runtime runs {', '.join(_FAMILIES)}. "
            "Serve it with Ollama, llama.cpp or vLLM, and pass --llm-url."
        )
    graph = _LlamaGraph(model)
    rows = graph.embed(model.model.embed_tokens)
    for number, layer in enumerate(model.model.layers):
        attended = graph.attend(graph.norm(rows, layer.input_layernorm), layer.self_attn, number)
        rows = graph.op("Add", rows, attended)
        fed = graph.feed_forward(graph.norm(rows, layer.post_attention_layernorm), layer.mlp)
        rows = graph.op("Add", rows, fed)
    last = graph.op("Gather", rows, graph.constant(np.int64(-1)), axis=1)
    graph.output("logits", graph.linear(graph.norm(last, model.model.norm), model.lm_head))
    graph.save(target / "causal.onnx")


def _joined(*tensors: Any) -> Floats:
    return np.concatenate([tensor.detach().numpy() for tensor in tensors])


class _LlamaGraph(Graph):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.config = model.config
        self._last_positions = self.input("last_positions", onnx.TensorProto.INT32, ["batch"])
        self._longest = self.input("longest", onnx.TensorProto.INT32, [])
        positions = torch.arange(context_length(self.config.to_dict()))[None]
        # transformers repeats each angle for the two halves of a head; the operator wants it once.
        tables = model.model.rotary_emb(torch.zeros(1), positions)
        self._rotations = [self.constant(table[0].chunk(2, dim=-1)[0].numpy()) for table in tables]

    def embed(self, layer: Any) -> str:
        table = self.constant(_joined(layer.weight).astype(np.float16))
        rows = self.op("Gather", table, self.input("tokens", INT64, ["batch", "length"]))
        return self.op("Cast", rows, to=FLOAT)

    def norm(self, rows: str, layer: Any) -> str:
        scale = self.constant(_joined(layer.weight))
        return self.op("RMSNormalization", rows, scale, epsilon=self.config.rms_norm_eps)

    def linear(self, rows: str, *layers: Any) -> str:
        """An int8 product, with channels mixed by a Hadamard rotation that the weights undo.

        A few channels of these models are hundreds of times larger than the rest, and would leave the rest no
        precision. The rotation spreads them out, and needs no calibration text.
        """
        weight = _joined(*(layer.weight for layer in layers))
        size = math.gcd(weight.shape[1], _MIXED_CHANNELS)
        rotation = (hadamard(size) / math.sqrt(size)).astype(np.float32)
        mixed = self.op("MatMul", self.reshape(rows, -1, size), self.constant(rotation))
        product = self.int8_product(
            self.op("Reshape", mixed, self.op("Shape", rows)),
            (weight.reshape(-1, size) @ rotation).reshape(weight.shape).T,
        )
        if layers[0].bias is None:
            return product
        return self.op("Add", product, self.constant(_joined(*(layer.bias for layer in layers))))

    def attend(self, rows: str, attention: Any, number: int) -> str:
        shape = ["batch", self.config.num_key_value_heads, "capacity", attention.head_dim]
        past = [self.input(f"past_{kind}{number}", FLOAT, shape) for kind in ("keys", "values")]
        mixed, *present = self.ops(
            "GroupQueryAttention",
            3,
            self.linear(rows, attention.q_proj, attention.k_proj, attention.v_proj),
            "",
            "",
            *past,
            self._last_positions,
            self._longest,
            *self._rotations,
            domain="com.microsoft",
            num_heads=self.config.num_attention_heads,
            kv_num_heads=self.config.num_key_value_heads,
            do_rotary=1,
        )
        # The operator's own outputs, since anything between them and the caller would copy the cache.
        self.proto.output.extend(onnx.helper.make_tensor_value_info(name, FLOAT, shape) for name in present)
        return self.linear(mixed, attention.o_proj)

    def feed_forward(self, rows: str, dense: Any) -> str:
        both = self.linear(rows, dense.gate_proj, dense.up_proj)
        gate, up = self.ops("Split", 2, both, axis=-1, num_outputs=2)
        opened = self.op("QuickGelu", gate, alpha=1.0, domain="com.microsoft")  # SiLU
        return self.linear(self.op("Mul", opened, up), dense.down_proj)
