"""What the other stages may ask of a model, whichever runtime runs it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

DEFAULT_EMBEDDER = "intfloat/e5-small-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_READER = "google/flan-t5-base"
DEFAULT_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"


class Embedder(Protocol):
    """Texts to unit vectors, one row a text."""

    @property
    def dimensions(self) -> int: ...

    @property
    def separator(self) -> str:
        """The tokenizer's separator token, which Query2doc puts between query and pseudo-document."""
        ...

    def embed_queries(self, queries: Sequence[str]) -> Floats: ...

    def embed_passages(self, passages: Sequence[str]) -> Floats: ...


class PairScorer(Protocol):
    """A cross-encoder."""

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """The log-odds that each pair belongs together."""
        ...
