"""How a cluster's cores and GPUs are divided among workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_high

Node = Mapping[str, float]
"""Ray's resources of one machine."""

_CORES_A_WORKER = 4
_BYTES_A_WORKER = 3 * 2**30
"""Each has its own copy of the models."""


@dataclass(frozen=True)
class Share:
    """What one worker gets, and how many such workers fit."""

    cores: int
    gpus: int
    workers: int


def share_for_parsing(nodes: Sequence[Node]) -> Share:
    return Share(1, 0, sum(map(_cores, nodes)))


def share_for_models(nodes: Sequence[Node], use_gpus: bool) -> Share:
    """If there are GPUs, only they work: they run the float models, whose results differ a little from
    int8's, and no result may depend on which worker was free."""
    nodes = [node for node in nodes if _cores(node)]
    if use_gpus and (with_gpus := [node for node in nodes if node.get("GPU", 0) >= 1]):
        cores = max(1, min(_cores(node) // int(node["GPU"]) for node in with_gpus))
        return Share(cores, 1, sum(min(int(node["GPU"]), _cores(node)) for node in with_gpus))
    # A cluster that scales up from nothing has no node to go by.
    cores = median_high([_cores(node) // _workers_on(node) for node in nodes] or [_CORES_A_WORKER])
    return Share(cores, 0, sum(_cores(node) // cores for node in nodes))


def _cores(node: Node) -> int:
    return int(node.get("CPU", 0))


def _workers_on(node: Node) -> int:
    return max(1, min(_cores(node) // _CORES_A_WORKER, int(node.get("memory", 0)) // _BYTES_A_WORKER))
