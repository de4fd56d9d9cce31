"""How near the reader's encoder comes to this CPU's int8 matrix rate.

    python benchmarks/matrix_rate.py

The rate is that of ONNX Runtime's integer product alone, in the encoder's widest shape, with weights that
stay in cache. Both figures count only the products with weight matrices.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx

from comboqa.models.checkpoint import description
from comboqa.models.convert.graph import Graph
from comboqa.models.converted import converted_folder
from comboqa.models.kinds import DEFAULT_READER
from comboqa.models.onnx_t5 import OnnxT5
from comboqa.models.runtime import map_on_cores, open_session
from comboqa.parallel import thread_count

TOKENS = 192
ROUNDS = 7


def least_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(ROUNDS))


def matrix_rate(inner: int, outer: int, chance: np.random.Generator) -> float:
    """Operations a second, on all cores."""
    graph = Graph()
    rows = graph.input("rows", onnx.TensorProto.UINT8, [TOKENS, inner])
    weights = graph.constant(chance.integers(-127, 128, (inner, outer), np.int8))
    product = graph.op("MatMulInteger", rows, weights)
    graph.proto.output.append(onnx.helper.make_tensor_value_info(product, onnx.TensorProto.INT32, None))
    with tempfile.TemporaryDirectory() as folder:
        graph.save(Path(folder, "product.onnx"))
        session = open_session(Path(folder, "product.onnx"), threads=1)
    given, repeats = [chance.integers(0, 256, (TOKENS, inner), np.uint8)] * thread_count(), 100

    def multiply(rows: np.ndarray) -> None:
        for _ in range(repeats):
            session.run(None, {"rows": rows})

    seconds = least_seconds(lambda: map_on_cores(multiply, given))
    return 2 * TOKENS * inner * outer * repeats * len(given) / seconds


def main() -> None:
    chance, folder = np.random.default_rng(0), converted_folder(DEFAULT_READER, "seq2seq")
    config, network = description(folder, "config.json"), OnnxT5(folder)
    width, attended = config["d_model"], config["num_heads"] * config["d_kv"]
    per_token = 2 * config["num_layers"] * width * (4 * attended + 3 * config["d_ff"])
    units = chance.integers(100, 30_000, (2 * thread_count(), TOKENS)).tolist()
    tokens_a_second = len(units) * TOKENS / least_seconds(lambda: network.encode(units))
    reached, limit = tokens_a_second * per_token, matrix_rate(width, config["d_ff"], chance)
    print(f"int8 matrix rate on {thread_count()} cores: {limit / 1e9:,.0f} GOP/s")
    print(
        f"encoder, units of {TOKENS} tokens: {tokens_a_second:,.0f} tokens/s, "
        f"{reached / 1e9:,.0f} GOP/s, {reached / limit:.0%} of that rate"
    )


if __name__ == "__main__":
    main()
