"""The default retriever: hybrid search proposes, the cross-encoder decides, and facts take their share."""

from collections.abc import Sequence
from dataclasses import replace

from comboqa.index.store import Store
from comboqa.models.kinds import Embedder, PairScorer
from comboqa.records import Passage, Scope
from comboqa.retrieve.fusion import reciprocal_rank_fusion, split_copies, unscored
from comboqa.retrieve.graph import FactRetriever
from comboqa.retrieve.hybrid import HybridRetriever
from comboqa.retrieve.quota import check_quota, interleave
from comboqa.retrieve.remembering import RememberingEmbedder, RememberingScorer
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.rows import MAX_SCORED_ROWS, focus_rows

_TITLES_PER_TEXT = 3
"""The cross-encoder is shown one text under at most this many titles."""
_DEEPEST = 1_000
"""How far down the first stage is read when copies fill its top."""


def pool_size(k: int) -> int:
    """How many passages the cross-encoder reads to choose `k`. This is the main cost of a search."""
    return 10 + k + k // 2


class Search:
    """Every `score` is the cross-encoder's log-odds for the plain query.

    An expansion adds candidates and takes none away, so it displaces a passage only with a better one.
    """

    def __init__(
        self, store: Store, embedder: Embedder, scorer: PairScorer, quota: float | None = None
    ) -> None:
        check_quota(quota)
        self._store = store
        self._scorer = RememberingScorer(scorer)
        self._first_stage = HybridRetriever(store, RememberingEmbedder(embedder))
        self._facts = FactRetriever(store, self._first_stage, self._scorer)
        self._quota = quota

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        kinds = self._store.kinds(scope)
        others: list[Passage] = []
        if other_kinds := tuple(sorted(kinds - {"fact"})):
            others = self._others(query, k, replace(scope, kinds=other_kinds), expansion)
        if "fact" not in kinds:
            return others
        facts = self._facts.search(query, k, scope, expansion)
        return interleave(others, facts, k, self._quota)

    def _others(self, query: str, k: int, scope: Scope, expansion: str) -> list[Passage]:
        size, rows = pool_size(k), max(MAX_SCORED_ROWS, k + k // 2)
        plain, copies = self._candidates(query, size, scope, "")
        judged = self._judge(query, plain, rows)
        if expansion.strip():
            expanded, _ = self._candidates(query, size, scope, expansion)
            known = {*plain, *copies}
            added = [each for each in expanded if each not in known][: size // 2]
            judged += self._judge(query, added, rows // 2)
        if len(judged) < k:
            judged += self._judge(query, copies[: k - len(judged)], k - len(judged))
        return _best(judged, k)

    def _candidates(
        self, query: str, size: int, scope: Scope, expansion: str
    ) -> tuple[list[Passage], list[Passage]]:
        """The pool, and the copies kept out of it.

        Neither ranking is longer than the pool, so a name that only keywords can find is sure of its place.
        """
        depth = size
        while True:
            rankings = self._first_stage.rankings(query, depth, scope, expansion)
            split = [split_copies(ranking, _TITLES_PER_TEXT) for ranking in rankings]
            crowded = any(len(new) + len(rest) == depth and len(new) <= size // 2 for new, rest in split)
            if not crowded or depth >= _DEEPEST:
                break
            depth = min(depth * 4, _DEEPEST)
        fused = reciprocal_rank_fusion(new[:size] for new, _ in split)
        ranked = dict.fromkeys(map(unscored, [*fused, *(copy for _, rest in split for copy in rest)]))
        new, copies = split_copies(ranked, _TITLES_PER_TEXT)
        return new[:size], copies

    def _judge(self, query: str, pool: Sequence[Passage], rows: int) -> list[Passage]:
        judged = rerank(query, [passage for passage in pool if not _has_rows(passage)], self._scorer)
        tables = [passage for passage in pool if _has_rows(passage)]
        return judged + (focus_rows(query, tables, self._scorer, rows) if tables else [])


def _has_rows(passage: Passage) -> bool:
    return passage.kind == "table" and bool(passage.parts)


def _best(judged: Sequence[Passage], k: int) -> list[Passage]:
    """A second copy of a text is returned only when there are not `k` different ones."""
    new, copies = split_copies(_by_score(judged))
    return _by_score((new + copies)[:k])


def _by_score(passages: Sequence[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: -passage.score)
