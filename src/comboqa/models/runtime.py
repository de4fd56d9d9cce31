"""ONNX Runtime sessions, and the threads that run them."""

from collections.abc import Callable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeAlias, TypeVar

import onnxruntime

from comboqa.parallel import thread_count

Item = TypeVar("Item", bound=Sized)
Result = TypeVar("Result")
Session: TypeAlias = onnxruntime.InferenceSession


def open_session(path: Path, threads: int, *, spin: bool = False) -> Session:
    """Threads that `spin` between operators are quicker with the cores to themselves, else twice as slow."""
    # For Windows, whose tracing ignores the variable that this package sets.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Input lengths differ from run to run, so a plan of memory for one is of no use to the next.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
    # Idle threads would otherwise spin on cores that the next model needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # That fused kernel is slower than the two operators that it replaces.
    unwanted = ["SkipLayerNormFusion"]
    return Session(path, options, providers=["CPUExecutionProvider"], disabled_optimizers=unwanted)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="comboqa-model")


def map_on_cores(run: Callable[[Item], Result], sequences: Sequence[Item]) -> list[Result]:
    """Run each sequence alone on a core: no padding, and no result depends on its neighbours."""
    # Longest first, so that the cores finish together.
    order = sorted(range(len(sequences)), key=lambda position: -len(sequences[position]))
    futures = {position: _pool().submit(run, sequences[position]) for position in order}
    try:
        return [futures[position].result() for position in range(len(sequences))]
    finally:
        for future in futures.values():
            future.cancel()
