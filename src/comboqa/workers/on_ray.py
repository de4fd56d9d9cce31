"""Stages mapped by Ray Data.

Its tasks do the work, not its actors: the task of a lost node goes to any other, where an actor's would
wait for room to start the actor again. Ray keeps a task's process, and with it the models, for the next.
"""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

from comboqa.errors import ComboQAError
from comboqa.workers import cluster, parcels
from comboqa.workers.mapping import Item, Result, groups
from comboqa.workers.shares import Share, share_for_models, share_for_parsing

logger = logging.getLogger(__name__)

_ITEMS_A_WORKER = 16
"""A data set cannot be fed from an iterator, so items go in rounds. Workers idle only at the end of one."""
_RETRIES = 3
_HANDED_ON = ("COMBOQA_LLM_TIMEOUT",)
"""Ray logs what is handed on, so no secret may be."""


class RayWorkers:
    """Ray is neither imported nor started until there is work for it."""

    def __init__(self) -> None:
        if not find_spec("ray"):
            raise ComboQAError(
                '--ray needs Ray, which is not installed. Run `pip install ".[ray]"` in the ComboQA folder.'
            )

    def map(
        self, stage: Callable[[Item], Iterable[Result]], items: Iterable[Item], *, models: bool = True
    ) -> Iterator[Result]:
        rest = iter(items)
        for first in rest:
            # Asked for each round, since nodes come and go.
            share = _share(models)
            for some in groups(chain([first], islice(rest, _width(share) - 1)), _width(share)):
                yield from parcels.unpack(_run(stage, some, share))

    def width(self) -> int:
        return _width(_share(models=True))


def _width(share: Share) -> int:
    return _ITEMS_A_WORKER * max(share.workers, 1)


def _share(models: bool) -> Share:
    cluster.connect()
    import ray

    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    use_gpus = (os.environ.get("COMBOQA_DEVICE") or "cuda").startswith("cuda")
    share = share_for_models(nodes, use_gpus) if models else share_for_parsing(nodes)
    if not share.workers:
        logger.warning("The Ray cluster has no node with a CPU. Waiting for one.")
    return share


def _run(stage: object, items: Sequence[object], share: Share) -> Iterator[bytes]:
    from ray.exceptions import RayError

    try:
        done = _dataset(stage, items, share)
        for block in done.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            yield from block["parcel"].to_pylist()
    except RayError as error:
        raise ComboQAError(
            f"A Ray worker failed: {cluster.brief(error)}. Check that every node has comboqa installed "
            "and 3 GB of memory to spare, then run this again."
        ) from error


def _dataset(stage: object, items: Sequence[object], share: Share) -> Any:
    import ray.data
    from ray.cloudpickle import dumps

    device = os.environ.get("COMBOQA_DEVICE") or "cpu"
    environment = {name: os.environ[name] for name in _HANDED_ON if name in os.environ} | {
        "COMBOQA_THREADS": str(share.cores),
        # A worker sees only the GPU that it was given.
        "COMBOQA_DEVICE": "" if share.gpus or device.startswith("cuda") else device,
        "OPENBLAS_NUM_THREADS": "1",
    }
    dataset = ray.data.from_items(list(map(dumps, items)), override_num_blocks=len(items))
    dataset.context.execution_options.preserve_order = True
    dataset.context.target_max_block_size = parcels.PARCEL_BYTES
    dataset.context.enable_progress_bars = False
    with warnings.catch_warnings():
        # `max_retries` has no successor yet, and without it an item that crashes workers is tried for ever.
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        return dataset.map_batches(
            _task,
            fn_args=(version("comboqa"), dumps(stage)),
            batch_size=1,
            batch_format="pyarrow",
            num_cpus=share.cores,
            num_gpus=share.gpus,
            # By default a process that had a GPU ends with its task.
            max_calls=0,
            max_retries=_RETRIES,
            runtime_env={"env_vars": environment},
        )


def _task(block: Any, release: str, stage: bytes) -> Iterator[Any]:
    import pyarrow as pa

    for item in block["item"].to_pylist():
        for parcel in parcels.work(release, stage, item):
            yield pa.table({"parcel": pa.array([parcel], pa.large_binary())})
