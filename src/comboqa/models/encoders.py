"""The jobs that encoders do, whichever runtime runs them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from comboqa.models.checkpoint import description, embedding_prefixes, open_tokenizer, pools_first_token
from comboqa.models.kinds import Extraction, Floats

_MAX_TOKENS = 512
# Bounds the token states held at once.
_TEXTS_AT_ONCE = 256
_SPANS_KEPT = 5
_SPAN_TOKENS = 30


class Network(Protocol):
    def run(self, sequences: Sequence[Encoding]) -> list[Floats]:
        """The output for each sequence: a row a token, or a classifier's logits."""
        ...


def _truncating_tokenizer(folder: Path) -> Tokenizer:
    limits = (
        description(folder, "sentence_bert_config.json").get("max_seq_length"),
        description(folder, "config.json").get("max_position_embeddings"),
        _MAX_TOKENS,
    )
    tokenizer = open_tokenizer(folder)
    tokenizer.enable_truncation(min(filter(None, limits)))
    return tokenizer


class TextEmbedder:
    def __init__(self, network: Network, folder: Path, name: str) -> None:
        self._network, self._tokenizer = network, _truncating_tokenizer(folder)
        self._first_token = pools_first_token(folder)
        self._query_prefix, self._passage_prefix = embedding_prefixes(folder, name)
        self.dimensions: int = description(folder, "config.json")["hidden_size"]
        self.separator: str = self._tokenizer.encode("").tokens[-1]

    def embed_queries(self, queries: Sequence[str]) -> Floats:
        return self._embed([self._query_prefix + query for query in queries])

    def embed_passages(self, passages: Sequence[str]) -> Floats:
        return self._embed([self._passage_prefix + passage for passage in passages])

    def _embed(self, texts: list[str]) -> Floats:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            sequences = self._tokenizer.encode_batch_fast(texts[start : start + _TEXTS_AT_ONCE])
            for position, states in enumerate(self._network.run(sequences), start):
                vectors[position] = states[0] if self._first_token else states.mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class CrossEncoder:
    def __init__(self, network: Network, folder: Path) -> None:
        self._network, self._tokenizer = network, _truncating_tokenizer(folder)

    def score(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        logits = self._network.run(self._tokenizer.encode_batch_fast(list(pairs)))
        # A classifier has two outputs, the negative class first; a reranker has one.
        return np.array([row[1] - row[0] if len(row) > 1 else row[0] for row in logits], np.float32)


class SpanExtractor:
    """A model in the style of SQuAD 2: it points at the answer, or at the first token when there is none."""

    def __init__(self, network: Network, folder: Path) -> None:
        self._network, self._tokenizer = network, _truncating_tokenizer(folder)

    def extract(self, question: str, texts: Sequence[str]) -> list[Extraction]:
        sequences = self._tokenizer.encode_batch([(question, text) for text in texts])
        return list(map(_extraction, texts, sequences, self._network.run(sequences)))


def _extraction(text: str, sequence: Encoding, logits: Floats) -> Extraction:
    inside = [position for position, part in enumerate(sequence.sequence_ids) if part == 1]
    if not inside:
        return Extraction((), -20.0)
    allowed = np.tril(np.triu(np.ones((len(inside), len(inside)), bool)), _SPAN_TOKENS)
    scores = np.where(allowed, logits[inside, :1] + logits[inside, 1], -np.inf)
    weights = np.exp(scores - scores.max())
    offsets = sequence.offsets[inside[0] :]
    spans = []
    for flat in np.argsort(-weights, axis=None, kind="stable")[:_SPANS_KEPT]:
        first, last = divmod(int(flat), len(inside))
        if weights[first, last] and (span := text[offsets[first][0] : offsets[last][1]].strip()):
            spans.append((span, float(weights[first, last] / weights.sum())))
    return Extraction(tuple(spans), float(scores.max() - logits[0].sum()))
