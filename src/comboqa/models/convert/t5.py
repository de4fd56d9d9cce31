"""T5 as three graphs, cut where Fusion-in-Decoder needs them cut.

`encoder` reads one unit. `memory` turns the states of any number of units into cross-attention keys and
values, once. `decoder` takes a flat list of tokens, whose masks say which earlier tokens and which units each
may see, so that one run serves many readings without padding.
"""

from pathlib import Path
from typing import Any

import numpy as np

from comboqa.models.convert.graph import FLOAT, INT64, Graph
from comboqa.models.kinds import Floats

_ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "relu": ("Relu", {}),
    "gelu": ("Gelu", {}),
    "gelu_new": ("FastGelu", {"domain": "com.microsoft"}),
}


def convert_t5(model: Any, target: Path) -> None:
    _encoder(model).save(target / "encoder.onnx")
    _memory(model).save(target / "memory.onnx")
    _decoder(model).save(target / "decoder.onnx")


def _weight(*layers: Any) -> Floats:
    return np.concatenate([layer.weight.detach().numpy() for layer in layers])


class _T5Graph(Graph):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.config = model.config

    def embed(self, stack: Any) -> str:
        return self.op(
            "Gather", self.constant(_weight(stack.embed_tokens)), self.input("tokens", INT64, ["n"])
        )

    def position_bias(self, stack: Any) -> str:
        table = _weight(stack.block[0].layer[0].SelfAttention.relative_attention_bias).T
        return self.op("Gather", self.constant(table), self.input("buckets", INT64, ["n", "seen"]), axis=1)

    def norm(self, rows: str, layer: Any) -> str:
        scale = self.constant(_weight(layer))
        return self.op("RMSNormalization", rows, scale, epsilon=self.config.layer_norm_epsilon)

    def linear(self, rows: str, *layers: Any) -> str:
        return self.int8_product(rows, _weight(*layers).T)

    def heads(self, rows: str, layer: Any, order: tuple[int, int, int] = (1, 0, 2)) -> str:
        """A projection, as (head, token, width) unless `order` says otherwise."""
        split = self.reshape(self.linear(rows, layer), -1, self.config.num_heads, self.config.d_kv)
        return self.op("Transpose", split, perm=order)

    def keys(self, rows: str, layer: Any) -> str:
        return self.heads(rows, layer, order=(1, 2, 0))

    def attend(self, rows: str, keys: str, values: str, bias: str, attention: Any) -> str:
        scores = self.op("Add", self.op("MatMul", self.heads(rows, attention.q), keys), bias)
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=(1, 0, 2))
        return self.linear(self.reshape(mixed, 0, -1), attention.o)

    def feed_forward(self, rows: str, layer: Any) -> str:
        dense, normed = layer.DenseReluDense, self.norm(rows, layer.layer_norm)
        operator, attributes = _ACTIVATIONS[self.config.dense_act_fn]
        if self.config.is_gated_act:
            gate = self.op(operator, self.linear(normed, dense.wi_0), **attributes)
            inner = self.op("Mul", gate, self.linear(normed, dense.wi_1))
        else:
            inner = self.op(operator, self.linear(normed, dense.wi), **attributes)
        return self.op("Add", rows, self.linear(inner, dense.wo))


def _encoder(model: Any) -> Graph:
    graph = _T5Graph(model)
    rows, bias = graph.embed(model.encoder), graph.position_bias(model.encoder)
    for block in model.encoder.block:
        own, dense = block.layer
        attention, normed = own.SelfAttention, graph.norm(rows, own.layer_norm)
        keys, values = graph.keys(normed, attention.k), graph.heads(normed, attention.v)
        rows = graph.op("Add", rows, graph.attend(normed, keys, values, bias, attention))
        rows = graph.feed_forward(rows, dense)
    graph.output("states", graph.norm(rows, model.encoder.final_layer_norm))
    return graph


def _memory(model: Any) -> Graph:
    graph = _T5Graph(model)
    states = graph.input("states", FLOAT, ["length", model.config.d_model])
    for number, block in enumerate(model.decoder.block):
        attention = block.layer[1].EncDecAttention
        graph.output(f"memory_keys{number}", graph.keys(states, attention.k))
        graph.output(f"memory_values{number}", graph.heads(states, attention.v))
    return graph


def _decoder(model: Any) -> Graph:
    graph = _T5Graph(model)
    heads, width = model.config.num_heads, model.config.d_kv
    rows = graph.embed(model.decoder)
    bias = graph.op("Add", graph.position_bias(model.decoder), graph.input("own_mask", FLOAT, ["n", "seen"]))
    memory_mask = graph.input("memory_mask", FLOAT, ["n", "length"])
    for number, block in enumerate(model.decoder.block):
        own, cross, dense = block.layer
        attention, normed = own.SelfAttention, graph.norm(rows, own.layer_norm)
        past_keys = graph.input(f"past_keys{number}", FLOAT, [heads, width, "past"])
        past_values = graph.input(f"past_values{number}", FLOAT, [heads, "past", width])
        keys = graph.op("Concat", past_keys, graph.keys(normed, attention.k), axis=2)
        values = graph.op("Concat", past_values, graph.heads(normed, attention.v), axis=1)
        graph.output(f"keys{number}", keys)
        graph.output(f"values{number}", values)
        rows = graph.op("Add", rows, graph.attend(normed, keys, values, bias, attention))

        keys = graph.input(f"memory_keys{number}", FLOAT, [heads, width, "length"])
        values = graph.input(f"memory_values{number}", FLOAT, [heads, "length", width])
        normed = graph.norm(rows, cross.layer_norm)
        rows = graph.op("Add", rows, graph.attend(normed, keys, values, memory_mask, cross.EncDecAttention))
        rows = graph.feed_forward(rows, dense)

    head = _weight(model.lm_head).T
    if getattr(model.config, "scale_decoder_outputs", False):
        head *= model.config.d_model**-0.5
    logits = graph.int8_product(graph.norm(rows, model.decoder.final_layer_norm), head)
    graph.output("log_probabilities", graph.op("LogSoftmax", logits))
    return graph
