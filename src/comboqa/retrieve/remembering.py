"""Models that remember their recent answers, so that searching again with an expansion repeats no work."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from comboqa.models.kinds import Embedder, Floats, PairScorer

Key = TypeVar("Key", bound=Hashable)

_QUERIES = 256
_PAIRS = 4_096


class _Recent(Generic[Key]):
    """A bounded cache in front of a batch function, which runs outside the lock."""

    def __init__(self, compute: Callable[[Sequence[Key]], Floats], size: int) -> None:
        self._compute = compute
        self._size = size
        self._values: OrderedDict[Key, Any] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, keys: Sequence[Key]) -> Floats:
        with self._lock:
            values = {key: self._values.pop(key) for key in dict.fromkeys(keys) if key in self._values}
            self._values.update(values)
        if missing := [key for key in dict.fromkeys(keys) if key not in values]:
            values.update(zip(missing, self._compute(missing), strict=True))
            with self._lock:
                self._values.update(values)
                while len(self._values) > self._size:
                    self._values.popitem(last=False)
        return np.array([values[key] for key in keys], dtype=np.float32)


class RememberingScorer:
    def __init__(self, scorer: PairScorer) -> None:
        self._scores = _Recent(scorer.score, _PAIRS)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self._scores(pairs)


class RememberingEmbedder:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._queries = _Recent(embedder.embed_queries, _QUERIES)

    @property
    def dimensions(self) -> int:
        return self._embedder.dimensions

    @property
    def separator(self) -> str:
        return self._embedder.separator

    def embed_queries(self, queries: Sequence[str]) -> Floats:
        return self._queries(queries)

    def embed_passages(self, passages: Sequence[str]) -> Floats:
        return self._embedder.embed_passages(passages)
