"""A dense retriever's loss: contrastive as in DPR, with a teacher's scores distilled in if there is one."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object
from torch.nn.functional import cross_entropy, kl_div, normalize

from comboqa.models.checkpoint import embedding_prefixes, pools_first_token
from comboqa.retrieve.query2doc import dense_query
from comboqa.train.negatives import Query
from comboqa.train.network import Trainee
from comboqa.train.processes import accelerator, device
from comboqa.train.settings import RetrieverTraining

_HIDDEN = -1e4
_DEV_NEGATIVES = 7


class _Gathered(torch.autograd.Function):  # type: ignore[misc]
    """Every process's passages are negatives for every query, and learn from all of them."""

    @staticmethod
    def forward(context: Any, vectors: Any) -> Any:
        return accelerator().gather(vectors)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        group = accelerator()
        return group.reduce(gradient.contiguous(), "sum").chunk(group.num_processes)[group.process_index]


class EmbeddingObjective:
    """One encoder serves queries and passages, since an index has one embedder."""

    figure = "MRR"

    def __init__(self, settings: RetrieverTraining) -> None:
        self.trainee, self._settings = Trainee(settings, "embedding"), settings
        source = self.trainee.source
        self._query_prefix, self._passage_prefix = embedding_prefixes(source, settings.model)
        self._pooling = settings.pooling or ("cls" if pools_first_token(source) else "mean")
        self._query_tokenizer = self.trainee.tokenizer(settings.query_tokens)
        self._passage_tokenizer = self.trainee.tokenizer(settings.passage_tokens)
        self._separator = self._query_tokenizer.encode("").tokens[-1]

    def loss(self, visits: list[tuple[Query, Random]]) -> Any:
        queries = [query for query, _ in visits]
        drawn = [self._draw(query, chance) for query, chance in visits]
        texts = [
            (query.positives[0], *query.negatives)[n]
            for query, row in zip(queries, drawn, strict=True)
            for n in row
        ]
        first = accelerator().process_index * len(texts)
        vectors, texts = _Gathered.apply(self._passages(texts)), gather_object(texts)
        own = first + torch.arange(len(queries) * len(drawn[0]), device=device()).view(len(queries), -1)
        asked = self._queries(queries)
        # Dividing by the temperature magnifies rounding, so this one product is in float.
        with torch.autocast(asked.device.type, enabled=False):
            scores = asked @ vectors.T / self._settings.temperature

        # A question's positives are never its negatives, though another question may have brought them.
        false = torch.tensor(
            [[text in query.positives for text in texts] for query in queries], device=device()
        )
        false = false.scatter(1, own[:, :1], False)
        scores = scores.masked_fill(false, _HIDDEN)
        contrastive = cross_entropy(scores, own[:, 0])
        if not self._settings.teacher:
            return contrastive
        taught = [[query.teacher[n] for n in row] for query, row in zip(queries, drawn, strict=True)]
        teacher = torch.tensor(taught, device=device()).masked_fill(false.gather(1, own), _HIDDEN)
        distilled = kl_div(scores.gather(1, own).log_softmax(1), teacher.softmax(1), reduction="batchmean")
        return distilled + self._settings.contrastive_weight * contrastive

    def predict(self, lessons: Sequence[Query]) -> list[Any]:
        """For each query its vector, then its candidates' vectors."""
        return [
            torch.cat([self._queries([query]), self._passages(_candidates(query))]).cpu().numpy()
            for query in lessons
        ]

    def judge(self, lessons: Sequence[Query], predictions: list[Any]) -> float:
        """As in DPR, each query is ranked against the passages of the whole dev set."""
        pool = {
            text: vector
            for query, rows in zip(lessons, predictions, strict=True)
            for text, vector in zip(_candidates(query), rows[1:], strict=True)
        }
        place, vectors = {text: n for n, text in enumerate(pool)}, np.stack(list(pool.values()))
        total = 0.0
        for query, rows in zip(lessons, predictions, strict=True):
            scores = vectors @ rows[0]
            best = max(scores[place[text]] for text in query.positives if text in place)
            total += 1 / int((scores >= best).sum())
        return total / len(lessons)

    def save(self, folder: Path) -> None:
        """A sentence-transformers folder, which records the pooling and the prefixes."""
        from sentence_transformers import SentenceTransformer
        from sentence_transformers.sentence_transformer.modules import Normalize, Pooling, Transformer

        with TemporaryDirectory(dir=folder) as plain:
            self.trainee.save(Path(plain))
            pooling = Pooling(self.trainee.model.config.hidden_size, self._pooling)
            prompts = {"query": self._query_prefix, "document": self._passage_prefix}
            modules = [Transformer(plain), pooling, Normalize()]
            whole = SentenceTransformer(modules=modules, prompts=prompts, device="cpu")
            whole.save(str(folder), create_model_card=False)

    def _draw(self, query: Query, chance: Random) -> list[int]:
        """0 is the positive. It also fills the places of missing negatives, and is hidden there."""
        wanted, numbers = self._settings.negatives, range(1, len(query.negatives) + 1)
        chosen = chance.sample(numbers, min(wanted, len(numbers)))
        return [0, *chosen, *[0] * (wanted - len(chosen))]

    def _queries(self, queries: Sequence[Query]) -> Any:
        texts = [dense_query(each.question.text, each.pseudo_document, self._separator) for each in queries]
        return self._embed(self._query_tokenizer.encode_batch([self._query_prefix + text for text in texts]))

    def _passages(self, texts: Sequence[str]) -> Any:
        return self._embed(
            self._passage_tokenizer.encode_batch([self._passage_prefix + text for text in texts])
        )

    def _embed(self, sequences: Sequence[Any]) -> Any:
        states = [rows.float() for rows in self.trainee.encode(sequences)]
        return normalize(
            torch.stack([rows[0] if self._pooling == "cls" else rows.mean(0) for rows in states])
        )


def _candidates(query: Query) -> list[str]:
    return [query.positives[0], *query.negatives[:_DEV_NEGATIVES]]
