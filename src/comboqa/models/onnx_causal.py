"""An int8 causal model that writes many sequences at once.

A step costs about the same for one sequence as for a dozen, since it must read every weight either way. So
sequences sit in slots, and a slot that falls free is given to the next prompt.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from comboqa.models.kinds import Floats
from comboqa.models.runtime import Session, open_session
from comboqa.models.writing import Job, Writing
from comboqa.parallel import thread_count

_MOST_SLOTS = 48
_CACHE_BYTES = 400 * 2**20


class OnnxCausal:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "causal.onnx", thread_count(), spin=True)
        self._shared_start = lru_cache(maxsize=2)(self._read_start)

    def write(self, writings: Sequence[Writing]) -> Iterator[int]:
        if not writings:
            return
        capacity = max(len(writing.job.prompt) + writing.job.max_tokens for writing in writings)
        slots = _Slots(self._session, len(writings), capacity)
        waiting = deque(range(len(writings)))
        active: list[int] = []
        while waiting or active:
            read: tuple[tuple[int, ...], Floats] | None = None
            while waiting and len(active) < slots.count:
                slot, job = len(active), writings[waiting[0]].job
                if read and read[0] == job.prompt:
                    slots.copy(slot - 1, slot)
                else:
                    read = job.prompt, self._read(slots, slot, job)
                active.append(waiting.popleft())
                writings[active[-1]].advance(read[1])
            yield from _retire(slots, active, writings)
            if active:
                steps = slots.run(0, [writings[position].tokens[-1:] for position in active])
                for position, logits in zip(active, steps, strict=True):
                    writings[position].advance(logits)
                yield from _retire(slots, active, writings)

    def _read(self, slots: "_Slots", slot: int, job: Job) -> Floats:
        """Put a prompt in a slot, and return the logits that follow it."""
        slots.lengths[slot] = job.shared
        if job.shared:
            slots.cache[:, slot, :, : job.shared] = self._shared_start(job.prompt[: job.shared])
        logits: Floats = slots.run(slot, [job.prompt[job.shared :]])[0]
        return logits

    def _read_start(self, tokens: tuple[int, ...]) -> Floats:
        slots = _Slots(self._session, 1, len(tokens))
        slots.run(0, [tokens])
        return slots.cache[:, 0]


def _retire(slots: "_Slots", active: list[int], writings: Sequence[Writing]) -> Iterator[int]:
    """Yield the finished sequences, and move the last ones into their slots so that no gap is left."""
    for slot in reversed(range(len(active))):
        if writings[active[slot]].done:
            yield active[slot]
            last = active.pop()
            if slot < len(active):
                active[slot] = last
                slots.copy(len(active), slot)


class _Slots:
    """The keys and values of several sequences, in buffers that the graph updates in place."""

    def __init__(self, session: Session, wanted: int, capacity: int) -> None:
        self._session = session
        pasts = [value for value in session.get_inputs() if value.name.startswith("past_")]
        presents = [value for value in session.get_outputs() if value.name != "logits"]
        self._names = [(past.name, present.name) for past, present in zip(pasts, presents, strict=True)]
        _, heads, _, width = pasts[0].shape
        affordable = _CACHE_BYTES // (len(pasts) * heads * capacity * width * 4)
        self.count: int = max(1, min(wanted, affordable, _MOST_SLOTS))
        self.cache = np.zeros((len(pasts), self.count, heads, capacity, width), np.float32)
        self.lengths = np.zeros(self.count, np.int32)

    def copy(self, origin: int, target: int) -> None:
        length = self.lengths[target] = self.lengths[origin]
        for buffer in self.cache:
            buffer[target, :, :length] = buffer[origin, :, :length]

    def run(self, first: int, tokens: ArrayLike) -> Floats:
        """Append a row of tokens to each slot from `first` on, and return the logits that follow each."""
        rows = np.array(tokens, np.int64)
        chosen = slice(first, first + len(rows))
        self.lengths[chosen] += rows.shape[1]
        lengths = self.lengths[chosen]
        inputs = {"tokens": rows, "last_positions": lengths - 1, "longest": np.array(lengths.max())}
        binding = self._session.io_binding()
        for name, value in inputs.items():
            binding.bind_cpu_input(name, value)
        binding.bind_output("logits")
        for (past, present), buffer in zip(self._names, self.cache[:, chosen], strict=True):
            place = ("cpu", 0, np.float32, buffer.shape, buffer.ctypes.data)
            binding.bind_input(past, *place)
            binding.bind_output(present, *place)
        self._session.run_with_iobinding(binding)
        logits: Floats = binding.get_outputs()[0].numpy().copy()
        return logits
