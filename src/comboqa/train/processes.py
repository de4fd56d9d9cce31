"""The processes that `accelerate launch` started, or this one alone."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

from comboqa.models.load import gpu
from comboqa.parallel import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# One process may index a corpus while the others wait for it.
_LONGEST_WAIT = timedelta(days=7)


@cache
def accelerator() -> Any:
    import torch
    from accelerate import Accelerator, InitProcessGroupKwargs

    # The loop applies bf16 itself, since accelerate allows one precision for the life of a process.
    group = Accelerator(
        cpu=gpu() is None,
        mixed_precision="no",
        kwargs_handlers=[InitProcessGroupKwargs(timeout=_LONGEST_WAIT)],
    )
    if group.num_processes == 1:
        torch.set_num_threads(thread_count())
    elif gpu():
        # Plain "cuda" would put every process's inference on the first card.
        os.environ["COMBOQA_DEVICE"] = str(group.device)
        gpu.cache_clear()
    return group


def device() -> str:
    accelerator()
    return gpu() or "cpu"


def is_main() -> bool:
    return bool(accelerator().is_main_process)


def share(items: Sequence[Item]) -> Sequence[Item]:
    """This process's part of some work."""
    return items[accelerator().process_index :: accelerator().num_processes]


def map_shared(work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
    """Each process works on its share, and all get every result, in order."""
    from accelerate.utils import gather_object

    shares = gather_object([work(share(items))])
    return [shares[position % len(shares)][position // len(shares)] for position in range(len(items))]


@contextmanager
def main_alone() -> Iterator[bool]:
    """Yields whether this is the main process. No process is before or past the block while it runs."""
    accelerator().wait_for_everyone()
    yield is_main()
    accelerator().wait_for_everyone()
