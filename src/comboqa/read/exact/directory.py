"""Which tables a question may be about, going by their titles and headers alone."""

from collections import defaultdict
from collections.abc import Iterable

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import roles_in
from comboqa.read.exact.english.words import header_keys, keys, root
from comboqa.records import Passage

Place = tuple[str, str]
"""A file, and the table's place in it."""

_TRIED = 12
_TITLE_WEIGHT, _SYNONYM_WEIGHT = 1.5, 0.5


class Directory:
    def __init__(self, first_chunks: Iterable[Passage]) -> None:
        self._places: list[Place] = []
        self._title_words: set[str] = set()
        self._by_root: dict[str, dict[Place, float]] = {}
        for chunk in first_chunks:
            place, title = (chunk.source, chunk.table), header_keys(chunk.title)
            names = {name for part in chunk.parts for name, _ in part.fields}
            headers = {word for name in names for word in header_keys(name)}
            self._places.append(place)
            self._title_words.update(title)
            for words, weight in ((headers | known.subjects_implied(headers), 1.0), (title, _TITLE_WEIGHT)):
                for word in words:
                    self._by_root.setdefault(root(word), {})[place] = weight

    def places(self, question: str) -> list[Place]:
        """The tables whose title or header shares most with the question. No row needs to resemble it."""
        if len(self._places) == 1:
            return self._places
        scores: dict[Place, float] = defaultdict(float)
        for word in set(keys(question)) - known.FILLERS:
            best: dict[Place, float] = defaultdict(float)
            for spelling in known.kin(word) | known.ATTRIBUTES.get(word, frozenset()):
                for place, weight in self._by_root.get(root(spelling), {}).items():
                    best[place] = max(best[place], weight * (1 if spelling == word else _SYNONYM_WEIGHT))
            for place, weight in best.items():
                scores[place] += weight
        return sorted(scores, key=lambda place: (-scores[place], place))[:_TRIED]

    def is_pointed_into(self, question: str) -> bool:
        """Whether the question speaks of "the table", or has a word of some table's title."""
        return "table" in roles_in(question) or not self._title_words.isdisjoint(keys(question))
