"""What the other stages may ask of a model, whichever runtime runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

DEFAULT_EMBEDDER = "intfloat/e5-small-v2"
DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEFAULT_READER = "google/flan-t5-base"
DEFAULT_EXTRACTOR = "deepset/tinyroberta-squad2"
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


@dataclass(frozen=True)
class Extraction:
    """What an extractive model finds in one text."""

    spans: tuple[tuple[str, float], ...]
    """The likeliest answers, each with its probability given that the text holds one."""
    answerable: float
    """The log-odds that it does."""


class Extractor(Protocol):
    def extract(self, question: str, texts: Sequence[str]) -> list[Extraction]: ...


Tokens = Sequence[int]
View = Sequence[int]
"""The positions of the encoded units that a decoder may attend to."""


@dataclass(frozen=True)
class Written:
    """A greedy continuation."""

    tokens: list[int]
    """With the end token, if it was reached."""
    log_probability: float
    avoided: float
    """The probability of the token that it was not allowed to begin with."""


class Decoder(Protocol):
    """A decoder placed over separately encoded units."""

    def generate(self, views: Sequence[View], max_tokens: int, avoid: int | None = None) -> list[Written]:
        """A continuation for each view, which does not begin with the token `avoid`."""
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
