"""An embedder that takes no time, for tests that index many times over."""

import re
import zlib

import numpy as np


class HashingEmbedder:
    """A bag of hashed words. It keeps what it was asked to embed."""

    dimensions = 64
    separator = "[SEP]"

    def __init__(self):
        self.queries = []
        self.passages = []

    def embed_queries(self, queries):
        self.queries += queries
        return np.stack([self._vector(query) for query in queries])

    def embed_passages(self, passages):
        self.passages += passages
        return np.stack([self._vector(passage) for passage in passages])

    def _vector(self, text):
        vector = np.full(self.dimensions, 0.01, dtype=np.float32)
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vector / np.linalg.norm(vector)
