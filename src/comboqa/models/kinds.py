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


Tokens = Sequence[int]
View = Sequence[int]
"""The positions of the encoded units that a decoder may attend to."""


class Decoder(Protocol):
    """A decoder placed over separately encoded units."""

    def generate(self, views: Sequence[View], max_tokens: int) -> list[tuple[list[int], float]]:
        """For each view, the greedy continuation (with its end token, if reached) and its log-probability."""
        ...

    def score(self, views: Sequence[View], targets: Sequence[Tokens]) -> list[float]:
        """The log-probability of each target under the view at the same position."""
        ...


class EncoderDecoder(Protocol):
    """A T5-family network, with its halves apart so that Fusion-in-Decoder can join them."""

    def encode(self, units: Sequence[Tokens]) -> list[Floats]:
        """The encoder's states for each unit alone, one row a token."""
        ...

    def decoder(self, states: Sequence[Floats]) -> Decoder: ...
